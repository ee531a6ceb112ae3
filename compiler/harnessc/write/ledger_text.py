"""A ledger as text. Format 2 is a list of rows that git can merge; format 1 was one nested object.

Both are read into the nested form, which `ledger.schema.json` describes.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from harnessc.write.claims import PART

VERSION = 2
# Where two branches add rows at one place, git then keeps both.
ATTRIBUTES = (
    b"# Written by harnessc. The rows that two branches add to the ledger all count.\nledger.json merge=union\n"
)
_CONFLICT = re.compile(r"(?ms)^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\n(.*?)^>{7}[^\n]*\n?")

Row = dict[str, Any]


def text_of(rows: Iterable[Row | None]) -> bytes:
    """Git merges two changes only if a line lies between them. Every row ends in a comma, so any mix is JSON.

    None keeps two kinds of row apart, so that removing the last of one never meets adding the first of the next.
    """
    lines = "".join(f"{json.dumps(item)},\n\n" for row in rows for item in _items(row))
    return f'{{"version": {VERSION}, "rows": [\n\n{lines}null]}}\n'.encode()


def _items(row: Row | None) -> Iterator[Row | str | None]:
    """A hash in parts has a line for each, which changes when its paragraph does."""
    if row and row.get("sha256", "").startswith(PART):
        yield row | {"sha256": ""}
        yield from row["sha256"].split(PART)[1:]
    else:
        yield row


def sides_of(text: str) -> list[str]:
    """The text itself, or the two sides of a merge that git left with conflict markers."""
    return [_CONFLICT.sub(side, text) for side in (r"\1", r"\2")] if _CONFLICT.search(text) else [text]


def nested(items: Any) -> dict[str, Any]:
    """From the rows of format 2. Raises LookupError, TypeError or AttributeError for rows that we did not write."""
    data: dict[str, Any] = {"version": 1, "packs": {}, "files": {}, "commands": {}, "made_above": 0}
    data |= {"entries": [], "containers": [], "made": [], "executable": []}
    for row in _rows(items):
        if "file" in row:
            files = data["files"].setdefault(_text(row["owners"]), {})
            files[row["file"]] = f"{files.get(_text(row['file']), '')} {_text(row['sha256'])}"
            data["executable"] += [row["file"]] if row.get("executable") else []
        elif "made" in row:
            data["made"].append(row["made"])
        elif "entry" in row:
            data["entries"].append({"path": row.pop("entry"), **row})
        elif "container" in row:
            data["containers"].append({"path": row.pop("container"), **row})
        elif "command" in row:
            data["commands"].setdefault(_text(row["owner"]), []).append(row["command"])
        elif "made_above" in row:
            data["made_above"] = row["made_above"]
        elif "target" in row:
            targets = data["packs"].setdefault(_text(row.pop("pack")), {}).setdefault("targets", {})
            name = _text(row.pop("target"))
            targets[name] = _both(targets.get(name, {}), row)
        else:
            data["packs"].setdefault(_text(row.pop("pack")), {}).update(row)
    return data


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(value)
    return value


def _rows(items: Iterable[Any]) -> list[Row]:
    rows: list[Row] = []
    for item in items:
        if isinstance(item, str):
            rows[-1]["sha256"] += PART + item
        elif item is not None:
            rows.append({**item})
    return rows


def _both(one: Mapping[str, Any], other: Mapping[str, Any]) -> Row:
    """Where two branches changed one selection, what either added or left out holds."""
    lists = (key for key, value in one.items() if isinstance(value, list))
    return {**one, **other} | {key: list(dict.fromkeys([*one[key], *other.get(key, ())])) for key in lists}
