"""Edits to a file that the user also writes. Each splices the text, so the other bytes stay and it can be undone."""

import copy
import posixpath
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from itertools import groupby
from typing import Any, Protocol

from harnessc.write.shared_files.nodes import Key, Keys

_BOM = "\ufeff"
_FORMATS = {".json": "jsonc", ".jsonc": "jsonc", ".toml": "toml", ".yaml": "yaml", ".yml": "yaml"}

# The containers that hold something of ours: None for one that we made, else how the user had written it empty.
Containers = dict[Keys, str | None]
_ONE_STRING = '""'  # In `Containers`: the list was a single string, as a setting may be that takes either.


class Format(Protocol):
    """The text is empty or ends in a line break, and the container at `keys` exists.

    An edit takes all the members that change in one container, so that the text is not parsed again for each.
    """

    def load(self, text: str) -> Any: ...
    def blank(self, text: str, keys: Keys) -> str: ...
    def put(self, text: str, keys: Keys, members: Mapping[Key, Any]) -> str: ...
    def drop(self, text: str, keys: Keys, members: Sequence[Key], blank: str) -> str: ...


class Occupied(Exception):
    """A value of another type is where a container has to be."""


def is_text(path: str) -> bool:
    return posixpath.splitext(path)[1] not in _FORMATS


class SharedFile:
    """Raises ValueError for a file that does not parse."""

    def __init__(self, path: str, content: bytes, containers: Containers | None = None) -> None:
        name = _FORMATS.get(posixpath.splitext(path)[1], "blocks")
        self._format: Format = import_module(f"{__name__}.{name}")
        if b"\0" in content:
            raise ValueError("it is not UTF-8 text")
        text = content.decode("utf-8", "surrogateescape")
        self._bom, text = (_BOM, text[1:]) if text.startswith(_BOM) else ("", text)
        self._newline = "\r\n" if text.count("\r\n") == text.count("\n") > 0 else "\n"
        self._lacks_last_newline = bool(text) and not text.endswith("\n")
        self._text = self._original = text.replace(self._newline, "\n") + "\n" * self._lacks_last_newline
        try:
            self.data: Any = self._format.load(self._text)
        except RecursionError:
            raise ValueError("it nests too deep") from None
        if not isinstance(self.data, dict):
            raise ValueError("its top level is not a mapping")
        self.containers = dict(containers or {})
        self._unwritten: dict[Keys, dict[Key, Any]] = {}  # What `data` has and the text has not yet, by container.
        self._copies: dict[int, Any] = {}  # By identity, the containers in `data` that no alias shares.

    def get(self, keys: Keys) -> Any:
        value = self.data
        for key in keys:
            is_there = key in value if isinstance(value, dict) else isinstance(value, list) and isinstance(key, int)
            value = value[key] if is_there else None
        return value

    def items(self, keys: Keys) -> list[Any]:
        """The list there. A string counts as a list of one, which it becomes when another string is added."""
        value = self.get(keys)
        return value if isinstance(value, list) else [value] if isinstance(value, str) else []

    def has(self, keys: Keys) -> bool:
        container = self.get(keys[:-1])
        return isinstance(container, dict) and keys[-1] in container

    def put(self, keys: Keys, value: Any) -> None:
        """Makes the containers that are missing. An index that is the length of its list appends."""
        depth = next(n for n in reversed(range(len(keys))) if n == 0 or self._exists(keys[:n]))
        parent, key = keys[:depth], keys[depth]
        wanted: Any = [] if isinstance(key, int) else {}
        container = self.get(parent)
        if isinstance(container, str) and isinstance(key, int) and isinstance(value, str):
            self.put(parent, [container])
            self._written()
            container, self.containers[parent] = [container], _ONE_STRING
        if container is None:  # That is how people and programs write "none yet".
            container = self._set(parent, wanted)
        elif not isinstance(container, type(wanted)):
            raise Occupied(f"'{'.'.join(map(str, parent))}' is not a {'list' if isinstance(key, int) else 'mapping'}")
        if not container:
            self.containers.setdefault(parent, self._format.blank(self._written(), parent))
        for n in reversed(range(depth + 1, len(keys))):
            value = [value] if isinstance(keys[n], int) else {keys[n]: value}
            self.containers[keys[:n]] = None
        self._unwritten.setdefault(parent, {})[key] = value
        self._set((*parent, key), copy.deepcopy(value))

    def drop(self, keys: Keys) -> None:
        self._drop(keys[:-1], [keys[-1]])

    def drop_all(self, places: Iterable[Keys]) -> list[Keys]:
        """Also tidies. An index counts as it is now, before any item is gone. Gives the places in order."""
        ordered = sorted(places, key=lambda keys: [(isinstance(key, str), key) for key in keys])
        deepest_first = sorted(ordered, key=len)[::-1]
        for parent, group in groupby(deepest_first, key=lambda keys: keys[:-1]):
            self._drop(parent, [keys[-1] for keys in group])
        self.tidy()
        return ordered

    def _drop(self, parent: Keys, members: Sequence[Key]) -> None:
        """Of a list, the last item comes first."""
        container = self._unshared(parent)
        blank = self.containers.get(parent) if len(container) == len(members) else None
        blank = None if blank == _ONE_STRING else blank
        self._text = self._format.drop(self._written(), parent, members, blank or "")
        for key in members:
            del container[key]

    def tidy(self) -> None:
        """Removes the containers that we made and that are now empty."""
        for keys in sorted(self.containers, key=len, reverse=True):
            if self.containers[keys] == _ONE_STRING:
                if len(items := self.items(keys)) == 1:
                    self.put(keys, items[0])
                if len(items) <= 1:
                    del self.containers[keys]
            elif not self.get(keys):
                if self.containers[keys] is None and keys and self.has(keys):
                    self.drop(keys)
                del self.containers[keys]

    def content(self) -> bytes:
        """Raises ValueError unless the text reads back as exactly the data that the edits should have given."""
        if self._written() != self._original and _substance(self._format.load(self._text)) != _substance(self.data):
            raise ValueError("an edit would change more than our own entries")
        text = self._text.removesuffix("\n") if self._lacks_last_newline else self._text
        return (self._bom + text.replace("\n", self._newline)).encode("utf-8", "surrogateescape")

    def _written(self) -> str:
        """The text with all that was put so far."""
        for parent, members in self._unwritten.items():
            self._text = self._format.put(self._text, parent, members)
        self._unwritten.clear()
        return self._text

    def _exists(self, keys: Keys) -> bool:
        return self.has(keys) or self.get(keys) is not None

    def _unshared(self, keys: Keys) -> Any:
        """An alias in YAML is the same object as its anchor, and an edit is meant for only one of the two."""
        container = self.data
        for key in keys:
            if id(container[key]) not in self._copies:
                container[key] = own = copy.copy(container[key])
                self._copies[id(own)] = own
            container = container[key]
        return container

    def _set(self, keys: Keys, value: Any) -> Any:
        container = self._unshared(keys[:-1])
        if isinstance(container, list) and keys[-1] == len(container):
            container.append(value)
        else:
            container[keys[-1]] = value
        return value


def _substance(value: Any) -> Any:
    """Without empty containers, which TOML and YAML have more than one way to leave."""
    if isinstance(value, dict):
        return {key: inner for key, item in value.items() if (inner := _substance(item))} or None
    if isinstance(value, list):
        return [_substance(item) for item in value] or None
    return None if value is None else repr(value)
