"""Data from a JSON or YAML file, together with where each value was written."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harnessc.diagnostics import codes, limits
from harnessc.diagnostics.errors import PackError
from harnessc.diagnostics.violations import Place, violations
from harnessc.read.installed import InstalledInto
from harnessc.read.tree import Tree, decode
from harnessc_ir import Diagnostic, Location
from harnessc_ir.diagnostics import Cursor

SCHEMAS = Path(__file__).parent.with_name("schemas")
_JSON_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[][{},]|[^][{},:"\s]++')
_JSON_SLIPS = {  # By the character that the parser stopped at.
    **dict.fromkeys("/#", "JSON allows no comments"),
    **dict.fromkeys(",]}", "JSON allows no comma before a closing bracket"),
    **dict.fromkeys("'\u201c\u201d", "JSON takes only straight double quotes"),
    "`": "remove the Markdown fence",
    "\xa0": "this is a no-break space; type a plain one",
}


@dataclass(frozen=True, eq=False)
class Document:
    data: Any
    places: Mapping[Place, Location]
    warnings: tuple[Diagnostic, ...] = ()
    base: Place = ()  # Where `data` lies in the file.

    def locate(self, *place: str | int) -> Location:
        """Where the value is, or else the nearest thing that holds it."""
        place = (*self.base, *place)
        while place not in self.places:
            place = place[:-1]
        return self.places[place]

    def below(self, *place: str | int) -> "Document":
        data = self.data
        for step in place:
            data = data[step]
        return Document(data, self.places, base=(*self.base, *place))

    def wrapped(self, key: str) -> "Document":
        """As if the data stood under a key."""
        depth = len(self.base)
        places = {(key, *place[depth:]): at for place, at in self.places.items() if place[:depth] == self.base}
        return Document({key: self.data}, {(): self.locate(), **places})

    def faults(self, schema: str) -> dict[Place, Diagnostic]:
        found = violations(self.data, SCHEMAS / f"{schema}.json")
        return {place: codes.INVALID_VALUE.at(self.locate(*place), text, help) for place, text, help in found}

    def valid(self, schema: str) -> "Document":
        if faults := self.faults(schema):
            raise PackError(*faults.values())
        return self


def too_deep(location: Location) -> PackError:
    return codes.OVER_LIMIT.refusal(location, f"values nest more than {limits.DEPTH} deep")


def is_comment(key: str) -> bool:
    """JSON has no comments, so people write them under keys such as `_comment`, `$comment` and `//`."""
    return key.startswith(("_", "$", "//")) or key == "comment"


def repeated(key: str, location: Location) -> Diagnostic:
    return codes.DUPLICATE_KEY.at(location, f"'{key}' is written twice, and only the last counts")


def read_json(tree: Tree, path: str) -> Document:
    document = parse_json(tree.tolerant_text(path), path)
    if isinstance(tree, InstalledInto) and (cut := tree.cuts.get(path)):
        whole = parse_json(decode(cut.whole), path)
        document = replace(whole, data=document.data, places={p: whole.places[cut.on_disk(p)] for p in document.places})
    tree.report(*document.warnings)
    return document


def parse_json(text: str, path: str) -> Document:
    try:
        places, warnings = _json_places(text, path)
        data = json.loads(text)
        json.dumps(data, ensure_ascii=False, allow_nan=False).encode()
    except json.JSONDecodeError as error:
        location = Location(path, error.lineno, error.colno)
        cause = error.msg if text.strip() else "the file is empty"
        hint = _JSON_SLIPS.get(text[error.pos : error.pos + 1], "")
        raise codes.INVALID_SYNTAX.refusal(location, f"invalid JSON: {cause}", hint) from error
    except PackError:
        raise
    except ValueError as error:
        message = "invalid JSON: it holds NaN, a number out of range, or half of a surrogate pair"
        raise codes.INVALID_SYNTAX.refusal(Location(path), message) from error
    return Document(data, places, tuple(warnings))


def _json_places(text: str, path: str) -> tuple[dict[Place, Location], list[Diagnostic]]:
    """The standard parser reports no positions, so the tokens are walked once more. Invalid text does no harm."""
    places: dict[Place, Location] = {(): Location(path)}
    warnings: list[Diagnostic] = []
    steps: list[str | int] = []
    cursor, starts_member = Cursor(text, Location(path)), False
    for match in _JSON_TOKEN.finditer(text):
        token = match[0]
        if token in ("]", "}"):
            del steps[-1:]
        elif starts_member and steps:
            steps[-1] = steps[-1] + 1 if isinstance(steps[-1], int) else _key(token)
            location = cursor.at(match.start())
            if tuple(steps) in places and not warnings:
                warnings.append(repeated(str(steps[-1]), location))
            places[tuple(steps)] = location
        if token in ("[", "{"):
            steps.append(-1 if token == "[" else "")
            if len(steps) > limits.DEPTH:
                raise too_deep(Location(path, cursor.at(match.start()).line))
        starts_member = token in ("[", "{", ",")
    return places, warnings


def _key(token: str) -> str:
    try:
        return str(json.loads(token))
    except ValueError:
        return token
