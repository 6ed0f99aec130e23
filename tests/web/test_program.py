"""A published Python program, with a package in pure Python and one in WebAssembly."""

import json

from support import ONE_HOUSE, glowtown_cli, make_project, pixels_of, save_box, save_map

from glowtown.publish.imports import BUILT_IN

PROGRAM = """
    import sys
    from pathlib import Path

    import glowtown
    from rules import SPEED

    def main():
        global crate, found
        game = glowtown.Game("maps/town.png", seed=5)
        import msgpack._cmsgpack, optparse, six

        words = [path.read_text() for path in sorted(Path("data").glob("*.txt"))]
        found = [words, six.__version__, msgpack.unpackb(msgpack._cmsgpack.Packer().pack([1, 2]))]
        crate = game.spawn(Path(__file__).parent / "maps" / "crate.obj", position=(0, 4, -10))
        game.camera.place((0, 5, -16), (0, 5, -10))

        @game.hook
        def on_tick(dt):
            crate.turn(SPEED)
            if game.fog:
                raise RuntimeError("Too thick")

        try:
            glowtown.run(game)
        finally:
            game.close()

    if __name__ == "__main__":
        sys.exit(main())
"""


def test_a_program_plays_with_its_map_modules_files_and_packages(web_root, open_game, tmp_path):
    settings = 'title = "Mine"\nscript = "play.py"\n[python]\npackages = ["six==1.17.0", "msgpack==1.2.4"]'
    files = {"game.toml": settings, "play.py": PROGRAM, "rules.py": "SPEED = 1", "data/a.txt": "Ay", "maps/b.txt": ""}
    make_project(tmp_path, files)
    (tmp_path / "level.json").unlink()
    save_map(tmp_path / "maps", ONE_HOUSE, "town.png")
    save_box(tmp_path / "maps", "crate")
    done = glowtown_cli("publish", tmp_path, "-o", site := web_root / "games" / "program")
    assert (done.returncode, "warning" in done.stderr) == (0, False), done.stderr
    assert "Permission is hereby granted" in (site / "licences" / "packages" / "six.txt").read_text()

    game = open_game("games/program/").settle()
    own = "__import__('__main__')"
    assert game.python(f"{own}.found") == [["Ay"], "1.17.0", [1, 2]]
    assert (game.page.title(), game.python("[game.seed, len(game.city.buildings)]")) == ("Mine", [5, 1])
    game.until(f"{own}.crate.model.state == 'ready' and {own}.crate.forward.x > 0.1")
    red, green, blue = pixels_of(game.settle().picture())[160, 240][:3]
    assert red > 2 * max(int(green), int(blue))
    assert game.python(f"[name for name in {json.dumps(BUILT_IN)} if not __import__(name)]") == []

    game.python("setattr(game, 'fog', 0.1)")
    game.page.wait_for_function("glowtown.error")
    assert game.page.evaluate("glowtown.error").startswith("play.py:22: RuntimeError: Too thick")
