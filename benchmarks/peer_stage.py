"""What Panda3D and Ursina, which is built on it, set up alike: the window, the shader, the cameras and the timing."""

import json
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from panda3d import core
from workload import SIZE, VIEWS, Figures, frame_milliseconds, peak_megabytes, seconds_since_launch, stop_rasterising

_SHADER = (Path(__file__).parent / "peer.glsl").read_text()


def configure() -> None:
    """No window, sound or spare buffers; and a frame ends when its picture is finished."""
    settings = f"""
        load-display p3headlessgl
        win-size {SIZE[0]} {SIZE[1]}
        audio-library-name null
        gl-version 3 3
        gl-finish true
        sync-video false
        color-bits 8 8 8
        depth-bits 24
        model-cache-dir
        notify-level error
    """
    core.load_prc_file_data("", settings)


def shader(*defines: str) -> core.Shader:
    header = "#version 330\n" + "".join(f"#define {name}\n" for name in defines)
    return core.Shader.make(core.Shader.SL_GLSL, f"{header}#define VERTEX\n{_SHADER}", header + _SHADER)


class Stage:
    def __init__(self, folder: Path, root: core.NodePath) -> None:
        """`root` is in Glowtown's axes. Buildings go under `buildings`, to be drawn from near to far."""
        self._folder, self._root = folder, root
        self._settings = json.loads((folder / "stage.json").read_text())
        root.set_shader(shader())
        root.set_shader_inputs(**{name: core.Vec3(*value) for name, value in self._settings["lights"].items()})
        root.set_shader_input("tiles", _texture_array(folder / "tiles.npy"))

        # Hidden pixels then fail the depth test before they are shaded, which is most of a software renderer's work.
        core.CullBinManager.get_global_ptr().add_bin("near first", core.CullBinEnums.BT_front_to_back, 15)
        self.buildings, self.ground = root.attach_new_node("buildings"), root.attach_new_node("ground")
        self.buildings.set_bin("near first", 0)
        card = core.CardMaker("sky")
        card.set_frame((-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0))
        sky = root.attach_new_node(card.generate())
        sky.node().set_bounds(core.OmniBoundingVolume())
        sky.set_shader(shader("SKY"))
        sky.set_two_sided(True)
        sky.set_bin("fixed", 0)
        sky.set_attrib(core.DepthTestAttrib.make(core.RenderAttrib.M_less_equal))
        sky.set_depth_write(False)

    def measure(self, name: str, camera: core.NodePath, window: core.GraphicsOutput, draw: Callable) -> Figures:
        figures = {}
        for view in VIEWS:
            self._look(camera, view)
            draw()
            figures.setdefault("first frame s", seconds_since_launch())
            figures[f"{view} ms"] = frame_milliseconds(draw)
        figures["peak MB"] = peak_megabytes()
        for view in VIEWS:
            self._look(camera, view)
            draw()
            window.save_screenshot(core.Filename.from_os_specific(str(self._folder / f"{name}-{view}.bmp")))
        stop_rasterising()
        self._look(camera, "aerial")
        figures["unrasterised ms"] = frame_milliseconds(draw)
        figures["triangles"] = sum(
            primitive.get_num_faces() * max(found.get_instance_count(), 1)
            for found in self._root.find_all_matches("**/+GeomNode")
            for geom in found.node().get_geoms()
            for primitive in geom.get_primitives()
        )
        return figures

    def _look(self, camera: core.NodePath, name: str) -> None:
        view = self._settings["views"][name]
        top = camera.get_top()
        camera.set_pos(top, top.get_relative_point(self._root, core.Point3(*view["eye"])))
        camera.look_at(top, top.get_relative_point(self._root, core.Point3(*view["target"])))
        lens = core.PerspectiveLens()
        lens.set_fov(*(math.degrees(2 * math.atan(tangent)) for tangent in view["lens"]))
        lens.set_near_far(*view["planes"])
        camera.node().set_lens(lens)
        self._root.set_shader_inputs(haze=core.Vec2(*view["haze"]), lens=core.Vec2(*view["lens"]))


def _texture_array(path: Path) -> core.Texture:
    """From raw pixels, so the peers neither paint nor decode them."""
    pixels = np.load(path, mmap_mode="r")
    layers, height, width, _ = pixels.shape
    texture = core.Texture("tiles")
    texture.setup_2d_texture_array(width, height, layers, core.Texture.T_unsigned_byte, core.Texture.F_rgba8)
    texture.set_ram_image_as(pixels, "RGBA")
    texture.set_minfilter(core.SamplerState.FT_linear_mipmap_nearest)
    texture.set_magfilter(core.SamplerState.FT_linear)
    texture.set_keep_ram_image(False)
    return texture
