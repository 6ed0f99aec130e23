"""Runs probes in a child process, since a driver or a library may crash or hang."""

import json
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

_PATIENCE_SECONDS = 90


class Answer(NamedTuple):
    ok: bool
    text: str
    error_type: str = ""


def run_probes(probes: Sequence[str]) -> list[Answer]:
    """They share one child. If a probe ends it, another takes on the rest."""
    answers: list[Answer] = []
    while len(answers) < len(probes):
        command = [sys.executable, "-P", "-m", f"{__package__}.probes", *probes[len(answers) :]]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE_SECONDS)
            output = done.stdout
            ending = f"it crashed, with status {done.returncode}"
        except subprocess.TimeoutExpired as error:
            output = error.stdout or b""
            ending = f"it gave no answer in {_PATIENCE_SECONDS} seconds"
        except OSError as error:
            output = b""
            ending = f"{sys.executable} cannot be started ({error.strerror})"
        # A sitecustomize may have printed first.
        answers += [Answer(*json.loads(line)) for line in output.splitlines() if line.startswith((b"[true", b"[false"))]
        if len(answers) < len(probes):
            answers.append(Answer(False, ending))
    return answers
