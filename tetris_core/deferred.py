"""Dataclasses that can put off working out some of their fields until one of those is read."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar


class Deferrable:
    """Reading, comparing, copying or pickling one completes it, on whichever thread does that."""

    def defer(self, find_rest: Callable[[], Mapping[str, Any]]) -> None:
        """Say where the fields that are not yet set come from. Two threads may ask at once."""
        vars(self)["_find_rest"] = find_rest

    def complete(self) -> None:
        """Work out any fields that were put off."""
        fields = vars(self)
        if find_rest := fields.get("_find_rest"):
            for name, value in find_rest().items():
                fields.setdefault(name, value)
            fields.pop("_find_rest", None)

    def __getstate__(self) -> dict[str, Any]:
        self.complete()
        return vars(self)


class _DeferredField:
    """Python asks this only for a field that the instance lacks, so a complete one pays nothing."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, instance: Deferrable | None, owner: type) -> Any:
        if instance is None:
            return self
        instance.complete()
        return vars(instance)[self._name]


Kind = TypeVar("Kind", bound=type[Deferrable])


def deferred_fields(*names: str) -> Callable[[Kind], Kind]:
    """Name the fields of a dataclass that may be put off."""

    def mark(kind: Kind) -> Kind:
        for name in names:
            setattr(kind, name, _DeferredField(name))
        return kind

    return mark
