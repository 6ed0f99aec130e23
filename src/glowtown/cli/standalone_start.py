"""What a stand-alone game's launcher runs. It imports little until the log is open."""

import ctypes
import json
import os
import sys
from pathlib import Path

from glowtown.core.folders import cache_folder


def main() -> None:
    # The game's own folder may be read-only. With this, only the first start has to compile.
    sys.pycache_prefix = str(cache_folder() / "bytecode")
    sys.dont_write_bytecode = False
    from glowtown.hosts.desktop_log import run_logged

    runtime = Path(sys.prefix)
    settings = json.loads((runtime / "game.json").read_bytes())
    os.environ.setdefault("SSL_CERT_FILE", str(runtime / settings["certificates"]))
    os.environ.setdefault("SSL_CERT_DIR", "/etc/ssl/certs")
    if sys.platform == "win32":  # or the taskbar would show it as Python
        ctypes.windll.shell32.SetCurrentProcessExplicitAppUserModelID("Glowtown." + settings["name"].replace(" ", ""))

    def play() -> None:
        from glowtown.cli.standalone import play_build

        play_build(runtime.with_name("game"), settings["name"], [*settings["options"], *sys.argv[1:]])

    run_logged(settings["title"], settings["name"], play)


if __name__ == "__main__":
    main()
