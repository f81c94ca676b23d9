"""A stored file of records, which several windows may read and change."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, Generic, Literal, TypeVar, get_args, get_origin

import msgspec

from tetris_core.translation import tr_count
from tetris_ui.profile.disk import Disk
from tetris_ui.profile.store import Store, Stored, data_folder

Content = TypeVar("Content", bound=Stored | None)
_FORMAT = 1


@cache
def _with_format(schema: type[Stored]) -> Any:
    return msgspec.defstruct("File", [("format", Literal[_FORMAT])], bases=(schema,), kw_only=True)


class Table(Generic[Content]):
    """Reads and changes a file under a lock. An unreadable record is left out, but stays in the file."""

    def __init__(self, disk: Disk, name: str, schema: type[Stored], empty: Callable[[], Content]) -> None:
        """`schema` declares the file, and `empty` makes the content while there is none."""
        self._disk = disk
        self._store = Store(data_folder() / name, _FORMAT, disk.report)
        self._schema = schema
        self._empty = empty
        self._unwritten: list[Callable[[Content], Content]] = []
        self._unknown: dict[str, list[Any]] = {}  # by the name of their list
        self._last: tuple[bytes, Any] | None = None  # the file as last read or written, and its content

    def read(self) -> Content:
        """The file's content, with the changes that are still to be written. It must not be altered."""
        stored: Content | None = self._store.read_raw(self._decode)
        if stored is None:
            self._unknown = {}
        content = self._empty() if stored is None else stored
        for edit in self._unwritten:
            content = edit(content)
        return content

    def change(self, edit: Callable[[Content], Content]) -> None:
        """Store what `edit` makes of the latest content. It may be called more than once."""
        self._unwritten.append(edit)
        self._disk.write(self, self._write)

    def change_soon(self, edit: Callable[[Content], Content]) -> None:
        """As `change`, for edits that come many to a second: they are written together, within seconds."""
        self._unwritten.append(edit)
        self._disk.write_later(self, self._write)

    def _write(self) -> None:
        with self._store.locked():
            content = self.read()
            raw = self._encode(content)
            self._store.write_raw(raw)
        self._last = (raw, content)
        self._unwritten.clear()

    def _encode(self, content: Any) -> bytes:
        if not self._unknown:  # msgspec is ten times as fast, but would not write their NaNs back
            file = _with_format(self._schema)(format=_FORMAT, **msgspec.structs.asdict(content))
            with suppress(UnicodeEncodeError):  # nor half of a surrogate pair
                return msgspec.json.format(msgspec.json.encode(file), indent=1) + b"\n"
        data = msgspec.to_builtins(content, str_keys=True)
        for name, records in self._unknown.items():
            data[name] = [*records, *data.get(name, ())]
        return self._store.encode(data)

    def _decode(self, raw: bytes) -> Any:
        """Parse each text once: in one quick go if it is flawless, and else record by record."""
        if self._last is None or self._last[0] != raw:
            try:
                fields = msgspec.structs.asdict(msgspec.json.decode(raw, type=_with_format(self._schema)))
                del fields["format"]
                content = self._schema(**fields)
                self._unknown = {}
            except (msgspec.DecodeError, UnicodeDecodeError):
                content = self._parse(self._store.decode(raw)[0])
            self._last = (raw, content)
        return self._last[1]

    def _parse(self, data: dict[str, Any]) -> Any:
        unknown: dict[str, list[Any]] = {}
        causes = []
        for field in msgspec.structs.fields(self._schema):
            if get_origin(field.type) is list and isinstance(records := data.get(field.name), list):
                (record_type,) = get_args(field.type)
                data[field.name] = []
                for record in records:
                    try:
                        data[field.name].append(msgspec.convert(record, record_type, str_keys=True))
                    except msgspec.ValidationError as error:
                        unknown.setdefault(field.name, []).append(record)
                        causes.append(str(error))
        content = msgspec.convert(data, self._schema)
        if causes and unknown != self._unknown:
            self._disk.report(
                tr_count(
                    "{count:,} record of {path} cannot be read, and is kept as it is: {cause}",
                    "{count:,} records of {path} cannot be read, and are kept as they are: {cause}",
                    len(causes),
                    path=self._store.path,
                    cause=causes[0],
                )
            )
        self._unknown = unknown
        return content
