"""A device that remembers what was made through it, so that all of it can be freed together."""

from typing import Any, cast

from glowtown.gpu.device import BufferId, Device


class ResourceScope:
    def __init__(self, device: Device) -> None:
        self._device = device
        self._made: set[BufferId] = set()

    @property
    def device(self) -> Device:
        return cast(Device, self)

    def destroy(self, resource: BufferId) -> None:
        self._made.discard(resource)
        self._device.destroy(resource)

    def close(self) -> None:
        for resource in list(self._made):
            self.destroy(resource)

    def __getattr__(self, name: str) -> Any:
        member = getattr(self._device, name)

        def create(*arguments: Any, **options: Any) -> BufferId:
            made: BufferId = member(*arguments, **options)
            self._made.add(made)
            return made

        setattr(self, name, create if name.startswith("create_") else member)
        return getattr(self, name)
