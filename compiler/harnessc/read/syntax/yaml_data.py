"""YAML as plain JSON data, built from the parser's events so that depth and aliases can be bounded."""

import re
from collections.abc import Iterator
from typing import Any

from harnessc.diagnostics import codes, limits
from harnessc.diagnostics.errors import PackError
from harnessc.diagnostics.violations import Place
from harnessc.read.syntax.document import Document, repeated, too_deep
from harnessc_ir import Diagnostic, Location

_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_SLIPS = {  # Faults that cannot be seen, and that the parser may notice only on a later line.
    ":\xa0": "a colon is followed by a no-break space; type a plain one",
    "\n\t": "indent with spaces, not tabs",
}
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]{1,17})?")


def plain_scalar(text: str) -> Any:
    """Only what reads back as written becomes a number, so that `1.10` and `007` stay text."""
    if text in _WORDS or (len(text) <= 5 and text.lower() in _WORDS and (text.istitle() or text.isupper())):
        return _WORDS[text.lower()]
    if _NUMBER.fullmatch(text):
        number = float(text) if "." in text else int(text)
        return number if str(number) == text else text
    return text


def parse_yaml(text: str, start: Location) -> Document:
    """Raises PackError: `invalid-syntax`, or `over-limit` for deep nesting and for aliases that multiply."""
    # Importing the parser costs more than reading most packs' headers, and most headers do not need it.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    builder = _Builder(YAML(typ="safe", pure=True).parse(text), start, budget=2 * len(text) + limits.HEADER_BYTES)
    try:
        return builder.document()
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        location = builder.at(mark) if mark else start.after(text, getattr(error, "position", 0))
        cause = getattr(error, "problem", None) or getattr(error, "reason", "it cannot be parsed")
        hint = next((hint for slip, hint in _SLIPS.items() if slip in text), "")
        raise codes.INVALID_SYNTAX.refusal(location, f"invalid YAML: {cause}", hint) from error
    except PackError:
        raise
    except (ValueError, OverflowError, AssertionError) as error:  # The parser's own checks of escapes and directives.
        raise codes.INVALID_SYNTAX.refusal(start, "invalid YAML: an escape or directive is out of range") from error


class _Builder:
    def __init__(self, events: Iterator[Any], start: Location, budget: int) -> None:
        self.events, self.start = events, start
        self.budget = budget  # Characters of data still allowed, with every alias expanded.
        self.places: dict[Place, Location] = {(): start}
        self.anchors: dict[str, tuple[Any, int, int]] = {}  # The value, its size and its depth.
        self.warnings: list[Diagnostic] = []
        self.deepest = 0

    def at(self, mark: Any) -> Location:
        return Location(self.start.path, self.start.line + mark.line, mark.column + 1)

    def document(self) -> Document:
        documents = [self.value(next(self.events), ()) for event in self.events if _name(event) == "DocumentStart"]
        documents = [data for data in documents if data is not None]
        if len(documents) > 1:
            raise codes.INVALID_SYNTAX.refusal(self.start, "invalid YAML: there is more than one document")
        return Document(documents[0] if documents else None, self.places, tuple(self.warnings))

    def value(self, event: Any, place: Place) -> Any:
        location, before, outer_deepest = self.at(event.start_mark), self.budget, self.deepest
        if _name(event) == "Alias":
            if event.anchor not in self.anchors:
                raise codes.INVALID_SYNTAX.refusal(location, "invalid YAML: a value that starts with '*' needs quotes")
            data, size, depth = self.anchors[event.anchor]
            self.spend(size, len(place) + depth, location)
            return data
        self.deepest = 0
        self.spend(1 + len(getattr(event, "value", "")), len(place), location)
        collection = self.sequence if _name(event) == "SequenceStart" else self.mapping
        data = _scalar(event) if _name(event) == "Scalar" else collection(place)
        if event.anchor:
            self.anchors[event.anchor] = data, before - self.budget, self.deepest - len(place)
        self.deepest = max(self.deepest, outer_deepest)
        return data

    def spend(self, size: int, depth: int, location: Location) -> None:
        self.budget, self.deepest = self.budget - size, max(self.deepest, depth)
        if depth > limits.DEPTH:
            raise too_deep(location)
        if self.budget < 0:
            raise codes.OVER_LIMIT.refusal(location, "YAML aliases expand past the limit for this file")

    def sequence(self, place: Place) -> list[Any]:
        items: list[Any] = []
        while _name(event := next(self.events)) != "SequenceEnd":
            self.places[*place, len(items)] = self.at(event.start_mark)
            items.append(self.value(event, (*place, len(items))))
        return items

    def mapping(self, place: Place) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        data: dict[str, Any] = {}
        while _name(event := next(self.events)) != "MappingEnd":
            location = self.at(event.start_mark)
            if _name(event) != "Scalar":
                raise codes.INVALID_SYNTAX.refusal(location, "invalid YAML: a key must be plain text")
            key = _whole_characters(event.value)
            value = self.value(next(self.events), (*place, key))
            bases = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(base, dict) for base in bases):
                merged = {name: item for base in reversed(bases) for name, item in base.items()}
                continue
            if key in data:
                self.warnings.append(repeated(key, location))
            data[key], self.places[*place, key] = value, location
        return merged | data


def _name(event: Any) -> str:
    return type(event).__name__.removesuffix("Event")


def _scalar(event: Any) -> Any:
    return plain_scalar(event.value) if event.style is None and event.tag is None else _whole_characters(event.value)


def _whole_characters(text: str) -> str:
    """The parser leaves an escaped surrogate pair as two halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16")
