"""Unpacks packages of the conda-forge channel into the current folder, each under its own name.

It is run as a script: `conda_client.py RATTLER_FOLDER PINS`, where the pins are JSON, as in pins.toml.
"""

import asyncio
import json
import os
import sys
from importlib import import_module


async def unpack(pins: dict[str, dict[str, str]]) -> None:
    rattler = import_module("rattler")
    download = import_module("rattler.package_streaming").download_and_extract
    client = rattler.Client.default_client()
    channel = rattler.Channel("conda-forge").base_url
    for name, pin in pins.items():
        # An installed Python would have its folder written into it, which breaks its signature on macOS.
        await download(client, channel + pin["file"], name, bytes.fromhex(pin["sha256"]))


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    asyncio.run(unpack(json.loads(sys.argv[2])))
    os._exit(0)  # rattler's threads can crash a Python that is shutting down
