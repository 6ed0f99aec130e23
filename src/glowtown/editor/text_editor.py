"""Opens a file in the maker's own text editor. The system's usual program for a script may run it, so isn't used."""

import os
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from glowtown.core.errors import GlowtownError

_NEED_A_TERMINAL = {"vi", "vim", "nvim", "nano", "pico", "ed", "micro", "joe", "hx", "kak", "mcedit", "editor"}
_CODE_EDITORS = ("code", "codium", "zed", "subl")
_LINUX_EDITORS = ("gnome-text-editor", "gedit", "kate", "xed", "mousepad", "pluma", "geany", "featherpad")
_SPECIAL_TO_CMD = set('&|<>^%!"')


def open_in_text_editor(file: Path) -> str:
    """Returns the program's name. It outlives the level editor."""
    for name, *arguments in _commands():
        program = shutil.which(name)
        # Windows hands a batch file's arguments to its shell.
        if not program or (program.lower().endswith((".cmd", ".bat")) and _SPECIAL_TO_CMD & set(str(file))):
            continue
        quiet = subprocess.DEVNULL
        command = [program, *arguments, str(file.absolute())]
        try:
            process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
        except OSError:
            continue
        threading.Thread(target=process.wait, daemon=True).start()
        return Path(name).stem
    raise GlowtownError(f"{file}: no text editor was found. Set the environment variable VISUAL to yours.")


def _commands() -> Iterator[list[str]]:
    for setting in filter(None, map(os.environ.get, ("VISUAL", "EDITOR"))):
        try:
            words = [setting] if shutil.which(setting) else shlex.split(setting, posix=os.name != "nt")
        except ValueError:
            continue
        if words and Path(words[0]).stem not in _NEED_A_TERMINAL:
            yield [word.strip('"') for word in words]
    yield from ([name] for name in _CODE_EDITORS)
    if sys.platform == "darwin":
        yield ["open", "-t"]
    yield from ([name] for name in (("notepad",) if os.name == "nt" else _LINUX_EDITORS))
