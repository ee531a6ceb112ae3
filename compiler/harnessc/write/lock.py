"""`harnessc.lock.json`, which says what a build owns, and the note of what an unfinished build meant to write."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from harnessc.write.paths import is_plain_path

FORMAT = 1
INTENT = ".harnessc-intent.json"
_HASH = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class Lock:
    pack: str = ""
    hashes: Mapping[str, list[str]] = field(default_factory=dict)  # What each of our files may hold.
    marketplace: str = ""


def intent_text(record: Lock) -> bytes:
    marketplace = {"marketplace": record.marketplace} if record.marketplace else {}
    return json.dumps({"format": FORMAT, "pack": record.pack, **marketplace, "files": record.hashes}).encode()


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
