"""Builds the web site: the manual through Zensical, the games through `glowtown publish`, and the download."""

import argparse
import contextlib
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from games import GAMES, share_files
from pages import ROOT, write_pages

from glowtown.publish.archives import write_zip
from glowtown.publish.preview import open_preview

HERE = Path(__file__).resolve().parent
# Naming these keeps whatever else lies in a checkout off the web.
SOURCE = ".gitignore", "*.md", "LICENSE", "pyproject.toml", "benchmarks", "docs", "examples", "scripts", "src", "tests"
MARK = "assets/site.css"
# Both need the site's own address, which isn't known.
UNUSED = "404.html", "sitemap.xml"


def build(output: Path) -> None:
    if output.exists() and not (output / MARK).exists() and (output.is_file() or any(output.iterdir())):
        sys.exit(f"{output} holds something other than this site. Choose a new or empty folder.")
    with tempfile.TemporaryDirectory() as temporary:
        stage, site = Path(temporary), Path(temporary, "site")
        shutil.copy(HERE / "zensical.toml", stage)
        shutil.copytree(HERE / "theme", stage / "theme")
        write_pages(stage / "docs")
        run("zensical", "build", "--strict", folder=stage)
        for game in GAMES:
            run("glowtown", "publish", str(game.source), "-o", str(site / game.folder), folder=stage)
        share_files(site / game.folder for game in GAMES)
        write_source(site / "glowtown.zip")
        for name in UNUSED:
            (site / name).unlink(missing_ok=True)
        (site / ".nojekyll").touch()
        # Hidden files and CNAME may be the host's.
        for old in output.glob("[!.]*"):
            if old.name != "CNAME":
                shutil.rmtree(old) if old.is_dir() else old.unlink()
        shutil.copytree(site, output, dirs_exist_ok=True)


def write_source(path: Path) -> None:
    tops = [top for pattern in SOURCE for top in ROOT.glob(pattern)]
    found = [each for top in tops for each in (top, *top.rglob("*")) if each.is_file() and each.suffix != ".pyc"]
    files = {f"glowtown/{each.relative_to(ROOT).as_posix()}": each.read_bytes() for each in sorted(found)}
    write_zip(path, files.items(), programs={name for name, data in files.items() if data.startswith(b"#!")})


def run(module: str, *arguments: str, folder: Path) -> None:
    done = subprocess.run([sys.executable, "-m", module, *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/site", description=__doc__)
    parser.add_argument("-o", "--output", type=Path, default=ROOT / "out" / "site", help="out/site by default")
    parser.add_argument("--serve", action="store_true", help="then preview it, on this machine only")
    chosen = parser.parse_args()
    build(chosen.output)
    print(f"Wrote {chosen.output}. Upload the folder to any static web host.")
    if chosen.serve:
        with open_preview(chosen.output, None) as server, contextlib.suppress(KeyboardInterrupt):
            print(f"Previewing at http://127.0.0.1:{server.server_port}/ until you press Ctrl+C.", flush=True)
            server.serve_forever()


if __name__ == "__main__":
    main()
