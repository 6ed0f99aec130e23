"""The GLSL sources. A file holds both stages, told apart by VERTEX, and follows `common.glsl`."""

from importlib import resources


def load_shaders(name: str, *defines: str) -> tuple[str, str]:
    """The vertex and the fragment source."""
    folder = resources.files(__name__)
    source = "".join(f"#define {define}\n" for define in defines)
    source += "".join((folder / f"{part}.glsl").read_text("utf-8") for part in ("common", name))
    return f"#define VERTEX\n{source}", source
