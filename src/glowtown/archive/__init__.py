"""The one door through which the engine reads its data: folders, zips, HTTP(S) and FTP, all read-only.

`locate` turns what a user typed into a `Mount`, and `Overlay` stacks mounts as mods. No path given to a mount can
leave it. Folders and zips need only the standard library; the network back ends load on first use.
"""

from glowtown.archive.address import display_name
from glowtown.archive.mount import Location, Mount
from glowtown.archive.overlay import Overlay
from glowtown.archive.settings import Settings
from glowtown.archive.sources import locate
from glowtown.core.folders import cache_folder

__all__ = ["Location", "Mount", "Overlay", "Settings", "cache_folder", "display_name", "locate"]
