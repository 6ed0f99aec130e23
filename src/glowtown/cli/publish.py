"""`glowtown publish`"""

import contextlib
import sys
from pathlib import Path
from typing import Annotated

import typer

from glowtown.cli import options
from glowtown.cli.progress import download_progress


def publish(
    source: options.Source,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="SITE", help="The folder to write.")],
    serve: Annotated[bool, typer.Option("--serve", help="Then preview it, on this machine only.")] = False,
    port: Annotated[int | None, typer.Option(min=0, max=65535, metavar="N", help="The preview's port.")] = None,
    mods: options.Mods = None,
    legend: options.Legend = None,
    pixel_size: options.PixelSize = None,
    seed: options.Seed = None,
    trust: options.Trust = False,
) -> None:
    """Write a static web site in which the game runs."""
    from glowtown.project.sources import Request, open_source
    from glowtown.publish.preview import open_preview
    from glowtown.publish.site import make_site
    from glowtown.publish.site_folder import published_files, write_site

    published_files(output)  # to refuse the wrong folder before any slow work
    with (
        download_progress() as progress,
        open_source(Request(source, mods or (), seed, legend, pixel_size, progress)) as opened,
    ):
        site, contents = make_site(opened, output, trust, lambda text: print(text, file=sys.stderr))
    options.warn(opened.warnings)
    write_site(output, site)
    for line in contents.summary():
        print(line)
    print(f"Wrote {output}: {sum(map(len, site.values())) / 1e6:.1f} MB. Upload the folder to any static web host.")
    if not serve:
        print("To try it here first, add --serve.")
        return
    with open_preview(output, port) as server, contextlib.suppress(KeyboardInterrupt):
        print(f"Previewing at http://127.0.0.1:{server.server_port}/ until you press Ctrl+C.", flush=True)
        server.serve_forever()
