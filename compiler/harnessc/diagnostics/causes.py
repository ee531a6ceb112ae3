"""Which diagnostics have one cause, so that text can tell of them together. It loads none of the compiler."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

Entry = Mapping[str, Any]  # A diagnostic as the JSON output has it.

_PARTICULARS = re.compile(r"(?<!\w)'[^']*'|\([^()]*\)|\d[\d,]*")
_DETAIL = re.compile(r"[:;] ")


def wording(message: str) -> str:
    """The message without the names and numbers that it quotes."""
    return _PARTICULARS.sub("", message)


def is_limit(entry: Entry) -> bool:
    """A warning for one target says what its harness cannot do, and not what is wrong with the source."""
    return entry["severity"] == "warning" and bool(entry["target"])


def cause_of(entry: Entry) -> tuple[str, ...]:
    if entry["severity"] == "error":
        return entry["severity"], entry["code"]
    if is_limit(entry):  # Its help names the loss to accept, so one `accept` entry answers the whole group.
        return entry["severity"], entry["code"], entry["target"], entry["help"]
    return entry["severity"], entry["code"], _DETAIL.split(wording(entry["message"]), 1)[0]


def by_cause(entries: Iterable[Entry]) -> list[list[Entry]]:
    """The source's faults come after the harnesses' limits, and errors last, where the screen still shows them."""
    groups: dict[tuple[str, ...], list[Entry]] = {}
    for entry in entries:
        groups.setdefault(cause_of(entry), []).append(entry)
    return sorted(groups.values(), key=lambda group: _rank(group[0]))


def across_targets(groups: Iterable[list[Entry]]) -> list[tuple[list[Entry], list[str]]]:
    """Each group, with the further targets of which the same is said at the same places."""
    told: dict[object, tuple[list[Entry], list[str]]] = {}
    for number, group in enumerate(groups):
        key = tuple(map(_for_any_target, group)) if is_limit(group[0]) else number
        if key in told:
            told[key][1].append(group[0]["target"])
        else:
            told[key] = group, []
    return list(told.values())


def _for_any_target(entry: Entry) -> tuple[object, ...]:
    said = re.sub(rf"(?i)\b{re.escape(entry['target'])}\b(?: Code| CLI)?", "", f"{entry['message']} {entry['help']}")
    return entry["code"], entry["path"], entry["line"], said


def _rank(entry: Entry) -> tuple[bool, bool, str, str]:
    return entry["severity"] == "error", not is_limit(entry), entry["code"], entry["target"] or ""
