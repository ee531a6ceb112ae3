"""The ledger as it is stored: its place, its format and its hashes."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from harnessc.diagnostics import install_codes as problems
from harnessc.diagnostics.errors import PackError
from harnessc.diagnostics.violations import violations
from harnessc_ir import Location

VERSION = 1
FOLDER = ".harnessc"
PATH = f"{FOLDER}/ledger.json"
_SCHEMA = Path(__file__).with_name("ledger.schema.json")


def load(file: Path, at: Location) -> Mapping[str, Any]:
    """Empty if there is no such file."""
    try:
        data: dict[str, Any] = json.loads(file.read_text("utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise unusable(at, f"it cannot be read: {error}") from error
    version = data.get("version") if isinstance(data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise unusable(at, f"it has format {version}, and this harnessc reads up to {VERSION}", "upgrade harnessc")
    for _, fault, _ in violations(data, _SCHEMA):
        raise unusable(at, fault)
    return data


def unusable(at: Location, message: str, hint: str = "restore it from version control") -> PackError:
    return problems.INVALID_LEDGER.refusal(at, f"the ledger is unusable: {message}", hint)


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def entry_digest(value: Any) -> str:
    return digest(json.dumps(_sortable(value), sort_keys=True, default=str).encode())


def _sortable(value: Any) -> Any:
    """YAML allows keys of any type."""
    if isinstance(value, dict):
        return {str(key): _sortable(item) for key, item in value.items()}
    return [_sortable(item) for item in value] if isinstance(value, list) else value


def strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)


def mark_of(item: Any) -> str:
    """The hash of a list item's command, which finds the item again after an edit."""
    return entry_digest(max(strings(item), key=len, default=item))[:16]
