"""What a game's storage answered: noted while recording, and given back in a replay, which has no storage."""

from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any

from glowtown.core.errors import GlowtownError
from glowtown.drivers.replay.file import Line
from glowtown.runtime.storage_backends import StorageBackend


class NotedStorage:
    def __init__(self, storage: StorageBackend, note: Callable[[Line], None]) -> None:
        self._storage = storage
        self._note = note

    def read(self, key: str) -> bytes | None:
        data: bytes | None = self._use("read", key, lambda: self._storage.read(key))
        return data

    def write(self, key: str, data: bytes) -> None:
        self._use("write", key, lambda: self._storage.write(key, data))

    def delete(self, key: str) -> None:
        self._use("delete", key, lambda: self._storage.delete(key))

    def sizes(self) -> dict[str, int]:
        return dict(self._use("sizes", "", self._storage.sizes))

    def describe(self, key: str) -> str:
        return self._storage.describe(key)

    def _use(self, call: str, key: str, action: Callable[[], Any]) -> Any:
        try:
            answer = action()
        except GlowtownError as error:
            self._note(["disk", call, key, None, str(error)])
            raise
        self._note(["disk", call, key, answer.decode("latin-1") if isinstance(answer, bytes) else answer, ""])
        return answer


class RecordedStorage:
    """Whatever the recorded game never asked about is empty."""

    def __init__(self) -> None:
        self._answers = defaultdict[tuple[str, str], deque[tuple[Any, str]]](deque)

    def expect(self, call: str, key: str, answer: Any, error: str) -> None:
        if answer is not None and call == "read":
            answer = str(answer).encode("latin-1")
        elif answer is not None:
            answer = {name: int(size) for name, size in dict(answer).items()}
        self._answers[call, key].append((answer, error))

    def forget(self) -> None:
        self._answers.clear()

    def read(self, key: str) -> bytes | None:
        data: bytes | None = self._take("read", key)
        return data

    def write(self, key: str, data: bytes) -> None:
        self._take("write", key)

    def delete(self, key: str) -> None:
        self._take("delete", key)

    def sizes(self) -> dict[str, int]:
        return self._take("sizes", "") or {}

    def describe(self, key: str) -> str:
        return f"{key}, in the recording"

    def _take(self, call: str, key: str) -> Any:
        answer, error = waiting.popleft() if (waiting := self._answers[call, key]) else (None, "")
        if error:
            raise GlowtownError(str(error))
        return answer
