"""The games that play on the site. Each is published as usual, and then gives up the files that all of them have."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_TEMPLATES = Path(__file__).resolve().parents[2] / "src" / "glowtown" / "data" / "templates"
_NAMING_FILES = "index.html", "service-worker.js"


@dataclass(frozen=True)
class Game:
    template: str
    page: str
    """The name of its page in the manual, and of its folder under play/."""
    picture: str
    language: str

    @property
    def source(self) -> Path:
        return _TEMPLATES / self.template

    @property
    def folder(self) -> str:
        return f"play/{self.page}"

    def facts(self) -> dict[str, str]:
        """For the front page's template."""
        settings = tomllib.loads((self.source / "game.toml").read_text("utf-8"))
        return {
            "title": settings["title"],
            "description": settings["description"],
            "language": self.language,
            "play": f"{self.folder}/index.html",
            "page": f"{self.page}.html",
            "picture": f"pictures/{self.picture}",
        }


GAMES = (
    Game("survival", "last-light", "game.webp", "Lua"),
    Game("defence", "defence", "defence.webp", "Lua"),
    Game("platformer", "platformer", "platformer.webp", "Python"),
)


def share_files(folders: Iterable[Path]) -> None:
    """Moves what sites side by side have in common up a level, so that a visitor downloads Python only once.

    Those files are named by their content, so one name is one file.
    """
    copies = defaultdict(list)
    for folder in folders:
        page = (folder / "index.html").read_text("utf-8")
        for path in (folder / "files").iterdir():
            if path.suffix in (".bin", ".js") and path.name in page:
                copies[path.name].append(folder)
    for name, owners in copies.items():
        for folder in owners if len(owners) > 1 else ():
            (folder.parent / "files").mkdir(exist_ok=True)
            (folder / "files" / name).replace(folder.parent / "files" / name)
            for path in map(folder.joinpath, _NAMING_FILES):
                path.write_text(path.read_text("utf-8").replace(f"files/{name}", f"../files/{name}"), "utf-8")
