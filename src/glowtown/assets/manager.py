"""Loads models in the background. An asset lasts as long as something holds it, and no longer."""

import math
import posixpath
import time
import weakref
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Literal

from glowtown.archive import Mount
from glowtown.assets.requests import Converter, Imported, ModelRequest, clip_path
from glowtown.core.arrays import Floats
from glowtown.core.errors import GlowtownError, suggest
from glowtown.core.jobs import Job, JobRunner
from glowtown.core.watching import FileWatcher, stamp_of
from glowtown.mesh.model import Animation, Model
from glowtown.mesh.retarget import retargeted

NameKind = Literal["animation", "part", "bone", "morph"]

_LOADS_AT_ONCE = 2
_SLICE_SECONDS = 0.003
_WAIT_SECONDS = 0.002
_WATCH_EVERY_SECONDS = 0.25
_WATCHED_AT_ONCE = 25


class ModelFiles:
    """The files that a model was read from. Those on this machine are watched."""

    def __init__(self, mount: Mount) -> None:
        self._mount = mount
        self.paths: list[str] = []
        """In the mount: every file that was found."""
        self.watcher = FileWatcher()

    def read_optional(self, path: str) -> bytes | None:
        """The first file read is the model. Side files that are missing beside it are watched for too."""
        local = self._mount.local_path(path)
        if local is None and self.watcher.files and self.paths:
            relative = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{self.paths[0]}"))
            local = next(iter(self.watcher.files.values())).parent / relative
        if local and str(local) not in self.watcher.files:
            self.watcher.watch(str(local), local, stamp_of(local))
        if (data := self._mount.read_optional(path)) is not None:
            self.paths.append(path)
        return data

    def keep_watching(self, earlier: "ModelFiles") -> None:
        """A program may delete a file before it writes the new one, and then a reload doesn't find it."""
        for name, file in earlier.watcher.files.items():
            if name not in self.watcher.files and not stamp_of(file):
                self.watcher.watch(name, file, None)


class Asset:
    def __init__(self, request: ModelRequest, priority: float, manager: "AssetManager") -> None:
        self.request = request
        self.priority = priority
        self.imported: Imported | None = None
        """A new object after each reload."""
        self.error: str | None = None
        self.progress = 0.0
        self.cancelled = False
        self.files = ModelFiles(request.mount)
        self.is_generated = False
        """Whether it is a built-in shape or was made by a script, and so has no file."""
        self.texture = ""
        """The game's picture that a made model wears."""
        self._manager = manager
        self._warned: set[str] = set()
        self._clip_files: dict[str, Asset] = {}
        self._borrowed: dict[str, tuple[tuple[Imported, Imported], Animation | None]] = {}
        self._jointed: dict[Model, Model] = {}

    @staticmethod
    def generated(request: ModelRequest, manager: "AssetManager", model: Model) -> "Asset":
        asset = Asset(request, 0, manager)
        asset.imported = Imported(model)
        asset.progress = 1.0
        asset.is_generated = True
        return asset

    @property
    def state(self) -> Literal["pending", "ready", "failed"]:
        return "ready" if self.imported else "failed" if self.error else "pending"

    @property
    def manager(self) -> "AssetManager":
        return self._manager

    @property
    def early_bounds(self) -> Floats | None:
        """The box round it, if that is known before it has loaded."""
        return self._manager.converter.bounds_of(self.request)

    def loaded(self) -> Imported | None:
        """Waits for it if it is pending. None if it has failed."""
        if self.state == "pending":
            self.priority = math.inf
            self._manager.wait([self])
        return self.imported

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self._manager.warn(message)

    def names_of(self, kind: NameKind) -> Collection[str]:
        if not self.imported:
            return ()
        model = self.imported.model
        return {"animation": model.animation_names, "morph": model.morph_names}.get(kind, model.node_names)

    def clip_file(self, name: str) -> "Asset | None":
        """The file that an animation's name, "PATH" or "PATH#CLIP", leads to. It stays loaded while this one does."""
        path = "" if name in self.names_of("animation") else clip_path(name)
        if path and path not in self._clip_files and (load := self._manager.clip_loader()):
            self._clip_files[path] = load(path)
        return self._clip_files.get(path)

    def borrowed(self, name: str, wait: bool = False) -> Animation | None:
        """Another file's animation, fitted to this model. None while it loads, and with a warning if it can't be."""
        file = self.clip_file(name)
        if not (file and self.imported and (other := file.loaded() if wait else file.imported)):
            return None
        if name not in self._borrowed or self._borrowed[name][0] != (self.imported, other):
            self._borrowed[name] = (self.imported, other), self._fit(name, file, other.model, self.imported.model)
        return self._borrowed[name][1]

    def drawn(self, model: Model) -> Model:
        """Its loaded model. One of rigid parts is drawn as one piece, until it plays another file's animation."""
        return self._jointed.get(model, model)

    def _fit(self, name: str, file: "Asset", source: Model, target: Model) -> Animation | None:
        if not source.animations:
            self.warn_once(f"{file.request.path} has no animations. Export it again, with them.")
            return None
        # Mixamo's files have an empty take beside the real one.
        longest = max(source.animations, key=lambda each: each.seconds)
        wanted = name.removeprefix(clip_path(name))[1:] or longest.name
        file.warn_of_missing("animation", [wanted])
        if not (clip := next((each for each in source.animations if each.name == wanted), None)):
            return None
        if not (fitted := retargeted(clip, source, target)):
            self.warn_once(f"{self.request.path} can't play {name}, since it has none of its bones. Use the same rig.")
        elif not self.drawn(target).deforms:
            self._jointed = {target: replace(target, is_jointed=True)}
        return fitted

    def lack_of(self, kind: NameKind, name: str) -> str | None:
        """What to tell someone who names something that it doesn't have."""
        if name in (known := self.names_of(kind)) or (kind == "animation" and clip_path(name)):
            return None
        return f'{self.request.path} has no {kind} "{name}". {suggest(name, known)}'

    def warn_of_missing(self, kind: NameKind, names: Iterable[str]) -> None:
        """A name can't be checked when a script gives it, if the model is still loading then."""
        for name in names:
            if lack := self.lack_of(kind, name):
                self.warn_once(lack)


class _Load:
    """It doesn't hold its asset, so that one which nobody wants any more is freed even now."""

    def __init__(self, request: ModelRequest, converter: Converter, jobs: JobRunner) -> None:
        self.files = ModelFiles(request.mount)
        self.progress = 0.0
        self.stopped = False
        self.pending = jobs.submit(self._run(converter.convert(request, self.files.read_optional)))

    def _run(self, job: Job[Imported]) -> Job[Imported | None]:
        while not self.stopped:
            try:
                self.progress = max(self.progress, next(job))
            except StopIteration as finished:
                imported: Imported = finished.value
                return imported
            yield self.progress
        job.close()
        return None


class AssetManager:
    """It belongs to the main thread, where `update` commits what the jobs have done."""

    def __init__(self, converter: Converter, jobs: JobRunner, warn: Callable[[str], None]) -> None:
        self.converter = converter
        self._jobs = jobs
        self.warn = warn
        self.clip_loader: Callable[[], Callable[[str], Asset] | None] = lambda: None
        """A weak reference to what loads a file by its name in the game, for models that play other files' clips."""
        self._assets = weakref.WeakValueDictionary[ModelRequest, Asset]()
        self._queued = weakref.WeakValueDictionary[ModelRequest, Asset]()
        self._running: dict[ModelRequest, _Load] = {}
        self._to_watch: list[ModelRequest] = []
        self._next_watch = 0.0
        self._required: set[Asset] = set()
        self._lender: AssetManager | None = None
        self._is_closed = False

    def borrow_from(self, lender: "AssetManager") -> None:
        """Whatever that one has loaded, from the same files, unchanged since, isn't loaded again."""
        self._lender = lender

    def load(self, request: ModelRequest, priority: float = 0) -> Asset:
        """A higher priority starts sooner. Asking again shares the load, may raise its priority, and retries it."""
        asset = self._assets.get(request)
        if asset is None or asset.state == "failed":
            asset = self._assets[request] = self._queued[request] = asset or Asset(request, priority, self)
            asset.error = None
            asset.cancelled = False
            asset.progress = 0.0
            self._stop(request)
        asset.priority = max(asset.priority, priority)
        if self._is_closed:
            self.cancel(asset)
        return asset

    def cancel(self, asset: Asset) -> None:
        if asset.state == "pending":
            asset.cancelled = True
            cause = "its game was closed before it had loaded" if self._is_closed else "loading was cancelled"
            asset.error = f"{asset.request.mount.describe(asset.request.path)}: {cause}."
            self._queued.pop(asset.request, None)
            self._stop(asset.request)

    def update(self, awaited: Asset | None = None, seconds: float = _SLICE_SECONDS) -> None:
        """`awaited` starts even if its file must first be downloaded. Without threads, jobs run for `seconds`."""
        if self._is_closed or not (self._assets or self._running):
            return
        self._jobs.advance(seconds)
        for request, load in list(self._running.items()):
            if (asset := self._assets.get(request)) is None:
                self._stop(request)
            elif load.pending.done():
                self._commit(asset, self._running.pop(request))
            elif asset.state == "pending":
                asset.progress = min(load.progress, 0.99)
        self._watch()
        if self._lender:
            self._borrow(self._lender)
        for asset in sorted(self._queued.values(), key=lambda asset: -asset.priority):
            if len(self._running) >= _LOADS_AT_ONCE:
                break
            if asset is awaited or self.converter.can_start(asset.request):
                self._running[asset.request] = _Load(asset.request, self.converter, self._jobs)
                del self._queued[asset.request]

    def wait(self, assets: Iterable[Asset]) -> None:
        """Until none of them is pending. A page fetches at once any whose file is still on its way."""
        for asset in list(assets):
            self.update()
            while asset.state == "pending":
                time.sleep(_WAIT_SECONDS)
                self.update(asset)

    def require(self, assets: Collection[Asset]) -> None:
        """Wait, and raise for any that fail instead of warning: for results that would be wrong without them."""
        self._required = set(assets)
        try:
            self.wait(assets)
        finally:
            self._required = set()
        if errors := [asset.error for asset in assets if asset.error]:
            raise GlowtownError("\n".join(dict.fromkeys(errors)))

    def close(self) -> None:
        """Loads that are pending fail, and so do later ones."""
        self._is_closed = True
        for asset in list(self._assets.values()):
            self.cancel(asset)
        for request in list(self._running):
            self._stop(request)
        self.converter.close()

    def _borrow(self, lender: "AssetManager") -> None:
        for request, asset in list(self._queued.items()):
            lent = lender._assets.get(request)
            if not (lent and lent.imported) or asset.imported or lent.files.watcher.changed():
                continue
            # A mod may have put another file in the place of any of them.
            if all(request.mount.local_path(path) == lent.request.mount.local_path(path) for path in lent.files.paths):
                asset.imported = lent.imported
                asset.files = lent.files
                asset.progress = 1.0
                del self._queued[request]

    def _stop(self, request: ModelRequest) -> None:
        if load := self._running.pop(request, None):
            load.stopped = True

    def _commit(self, asset: Asset, load: _Load) -> None:
        load.files.keep_watching(asset.files)
        asset.files = load.files
        try:
            imported = load.pending.result()
        except GlowtownError as error:
            # After a failed reload, the last good model stays.
            asset.error = None if asset.imported else str(error)
            if asset not in self._required:
                asset.warn_once(str(error))
        else:
            asset.imported = imported
            asset.error = None
            asset.progress = 1.0
            for warning in imported.warnings if imported else ():
                asset.warn_once(warning)

    def _watch(self) -> None:
        if not self._to_watch and time.monotonic() >= self._next_watch:
            self._to_watch = list(self._assets)
            self._next_watch = time.monotonic() + _WATCH_EVERY_SECONDS
        batch = self._to_watch[:_WATCHED_AT_ONCE]
        self._to_watch = self._to_watch[_WATCHED_AT_ONCE:]
        for request in batch:
            asset = self._assets.get(request)
            if asset and not asset.cancelled and request not in self._running and asset.files.watcher.changed():
                self._queued[request] = asset
