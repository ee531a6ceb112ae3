"""`hooks/hooks.metadata.json`: the id of each matcher group, held to its position by a fingerprint."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import partial
from typing import Any

from harnessc.diagnostics import codes
from harnessc.read.syntax.document import Document
from harnessc_ir import Diagnostic

UPDATE = "run `harnessc hooks fingerprint --update`"


def sidecar_of(hooks_file: str) -> str:
    return hooks_file.removesuffix(".json") + ".metadata.json"


def default_id(event: str, group: Mapping[str, Any]) -> str:
    return f"{event.lower()}:{fingerprint(group)}"


def fingerprint(group: Mapping[str, Any]) -> str:
    handlers = group.get("hooks")
    canonical = _as_javascript(
        {"matcher": group.get("matcher"), "hooks": handlers if isinstance(handlers, list) else []}
    )
    return hashlib.sha256(canonical.encode()).hexdigest()[:12]


def _as_javascript(value: Any) -> str:
    """Compact JSON as JavaScript writes it, which is what ECC hashes: keys in UTF-16 order, and `10` for `10.0`."""
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: key.encode("utf-16-be"))
        return "{" + ",".join(f"{_as_javascript(key)}:{_as_javascript(value[key])}" for key in keys) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_as_javascript, value)) + "]"
    if isinstance(value, float):
        number = Decimal(repr(value + 0.0)).normalize()
        return f"{number:f}" if not number or -7 < number.adjusted() < 21 else f"{number:e}"
    return json.dumps(value, ensure_ascii=False)


def mismatches(events: Mapping[str, Any], hooks: Document, sidecar: Document) -> Iterator[Diagnostic]:
    mismatch, entries = partial(codes.SIDECAR_MISMATCH.at, help=UPDATE), sidecar.data["entries"]
    for event in dict.fromkeys([*events, *entries]):
        groups, described = events.get(event), entries.get(event)
        if described is None:
            yield mismatch(hooks.locate("hooks", event), f"the sidecar has no entries for {event}")
        elif groups is None or len(groups) != len(described):
            counts = f"{len(described)} entries for {event}, and the hooks file has {len(groups or ())}"
            yield mismatch(sidecar.locate("entries", event), f"the sidecar has {counts}")
        else:
            for index, (group, entry) in enumerate(zip(groups, described, strict=True)):
                if isinstance(group, dict) and entry["fingerprint"] != fingerprint(group):
                    location = sidecar.locate("entries", event, index, "fingerprint")
                    fault = f"does not match {event}[{index}], which was edited or moved"
                    yield mismatch(location, f"the fingerprint of '{entry['id']}' {fault}")
