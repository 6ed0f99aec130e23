"""Export, Pack and Publish. Each runs in a process of its own, so frames never wait for it and it can be cancelled."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

from glowtown.core.jobs import Job, ThreadPerJob
from glowtown.editor.document.records import Notice
from glowtown.editor.document.snapshot import Snapshot


class Task:
    def __init__(self, name: str, snapshot: Snapshot, output: Path) -> None:
        """`name` is one of `task_main.TASKS`. The task closes the snapshot."""
        self.name = name
        self.output = output
        self.status = "Starting"
        self.error: str | None = None
        self.warnings: list[str] = []
        self._cancelled = False
        order = name, snapshot.request.source, *snapshot.request.mods, output
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}.task_main", *map(str, order)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        self._pending = ThreadPerJob().submit(self._follow(snapshot))

    @property
    def done(self) -> bool:
        return self._pending.done()

    def cancel(self) -> None:
        self._cancelled = True
        self._process.terminate()

    def notices(self) -> list[Notice]:
        """Of how it ended."""
        ending = Notice(self.error, "info" if self._cancelled else "error") if self.error else Notice(self.status)
        return [*(Notice(warning, "warning") for warning in self.warnings), ending]

    def _follow(self, snapshot: Snapshot) -> Job[None]:
        stray = ""
        with contextlib.closing(snapshot), self._process as process:
            if process.stdin:
                with contextlib.suppress(OSError), process.stdin:
                    process.stdin.write(json.dumps(snapshot.request.deleted).encode())
            for line in process.stdout or ():
                try:
                    kind, text = json.loads(line)
                except (ValueError, TypeError):
                    stray = line.decode(errors="replace").strip() or stray
                    continue
                if kind == "warning":
                    self.warnings.append(text)
                elif kind == "error":
                    self.error = text
                else:
                    self.status = text
                yield 0.0
        if process.returncode and self._cancelled:
            self.error = f"{self.name} was cancelled."
        elif process.returncode and not self.error:
            self.error = f"{self.name} stopped unexpectedly ({stray or f'status {process.returncode}'})."
