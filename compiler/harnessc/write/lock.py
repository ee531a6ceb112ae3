"""`harnessc.lock.json`, which says what a build owns, and the note of what an unfinished build meant to write."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from json.encoder import encode_basestring as quoted
from typing import Any

from harnessc.build.bundle import Bundle, is_plain_path
from harnessc_ir import Loss
from harnessc_targets.spec.outputs import File

FORMAT = 1
_HASH = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class Lock:
    pack: str = ""
    hashes: Mapping[str, list[str]] = field(default_factory=dict)  # What each of our files may hold.
    marketplace: str = ""


def lock_text(bundle: Bundle, hashes: Mapping[str, str]) -> bytes:
    """Unchanged lines stand between any two hashes, so that branches which edit different assets merge."""
    files = (_file_entry(file, hashes[path]) for path, file in bundle.files.items())
    marketplace = bundle.source.marketplace and f'  "marketplace": {quoted(bundle.source.marketplace)},\n'
    return (
        f'{{\n  "format": {FORMAT},\n  "pack": {quoted(bundle.plan.pack.name)},\n  "bundle": {quoted(bundle.name)},\n'
        f'{marketplace}  "files": {{{_members(files)}}},\n  "losses": [{_members(map(_loss, bundle.losses))}]\n}}\n'
    ).encode()


def _file_entry(file: File, digest: str) -> str:
    ending = ',\n      "executable": true\n    }' if file.executable else "\n    }"
    return f'    {quoted(file.path)}: {{\n      "sha256": "{digest}",\n      "source": {quoted(file.source)}{ending}'


def _members(lines: Iterable[str]) -> str:
    text = ",\n".join(lines)
    return f"\n{text}\n  " if text else ""


def _loss(loss: Loss) -> str:
    return (
        f'    {{\n      "path": {quoted(loss.location.path)}, "line": {loss.location.line},\n'
        f'      "kind": "{loss.kind}", "asset": {quoted(loss.asset)}, "field": {quoted(loss.field)},\n'
        f'      "grade": "{loss.grade}", "message": {quoted(loss.message)}\n    }}'
    )


def intent_text(record: Lock) -> bytes:
    return json.dumps({"format": FORMAT, "pack": record.pack, "files": record.hashes}).encode()


def parse_record(content: bytes) -> Lock:
    """Reads a lock or an intent. Raises ValueError with the cause."""
    try:
        data = json.loads(content)
        if data["format"] > FORMAT:
            raise ValueError(f"it has format {data['format']}, from a newer harnessc")
        hashes = {path: _hashes(entry) for path, entry in data["files"].items()}
        if not all(is_plain_path(path) and all(map(_HASH.fullmatch, each)) for path, each in hashes.items()):
            raise ValueError("it lists a path outside the bundle, or a malformed hash")
        return Lock(str(data["pack"]), hashes, str(data.get("marketplace", "")))
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise ValueError("it is not valid JSON") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("it is not a lock that harnessc wrote") from error


def _hashes(entry: Any) -> list[str]:
    return entry if isinstance(entry, list) else [entry["sha256"]]
