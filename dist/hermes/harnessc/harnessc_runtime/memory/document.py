"""One `ecc.memory.v1` file. A memory is a dict in its JSON form: the keys of the header in camelCase, and `body`."""

from __future__ import annotations

import json
import re

from harnessc_runtime.lib import Any
from harnessc_runtime.lib.console import Refusal
from harnessc_runtime.lib.secrets import find_secrets

Memory = dict[str, Any]

SCHEMA = "ecc.memory.v1"
KINDS = ("context", "decision", "fact", "handoff", "lesson", "note", "preference", "runbook")
SCOPES = ("project", "team", "user")
MAX_BODY_BYTES = 64 * 1024
MAX_FILE_BYTES = 128 * 1024
MAX_TITLE_UNITS = 200
SLUG = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")
ID = re.compile(r"mem_[a-z0-9][a-z0-9_-]{2,127}")

# Header key -> JSON key, in the order of writing.
KEYS = {
    "schema": "schema",
    "id": "id",
    "title": "title",
    "kind": "kind",
    "scope": "scope",
    "trust": "trust",
    "status": "status",
    "source_harness": "sourceHarness",
    "target_harnesses": "targetHarnesses",
    "tags": "tags",
    "links": "links",
    "created_at": "createdAt",
    "updated_at": "updatedAt",
}
_CHOICES = {
    "schema": (SCHEMA,),
    "kind": KINDS,
    "scope": SCOPES,
    "trust": ("unreviewed",),
    "status": ("active", "rejected", "superseded"),
}
_TIME = re.compile(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z", re.ASCII)
_WANTED = {
    SLUG: "up to 64 lower-case letters, digits, '.', '_' or '-', starting with a letter or digit",
    ID: "a memory id such as mem_20260102_0123456789abcdef0123",
    _TIME: "a time such as 2026-01-02T03:04:05.000Z",
}
_PATTERNS = {"id": ID, "sourceHarness": SLUG, "createdAt": _TIME, "updatedAt": _TIME}
_LISTS = {"targetHarnesses": (SLUG, 1, 32), "tags": (SLUG, 0, 32), "links": (ID, 0, 64)}
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FRAME = re.compile(r"\s*---[ \t]*\r?\n(.*?)\n---[ \t]*\r?\n", re.DOTALL)
_decode = json.JSONDecoder().raw_decode


class InvalidMemory(Refusal):
    """The message never quotes the memory's text, which may be a secret or an attack."""

    def __init__(self, message: str, code: str = "invalid-document") -> None:
        super().__init__(message)
        self.code = code


def require(pattern: re.Pattern[str], value: object, label: str) -> None:
    if not isinstance(value, str) or not pattern.fullmatch(value):
        raise InvalidMemory(f"{label} must be {_WANTED[pattern]}")


def require_plain(text: str, label: str, one_line: bool = True) -> None:
    if _UNSAFE.search(text) or (one_line and ("\n" in text or "\r" in text or "\t" in text)):
        raise InvalidMemory(f"the {label} has a control character, a direction override or text that is not UTF-8")


def _validate_text(title: object, body: str) -> None:
    if not isinstance(title, str) or not title.strip():
        raise InvalidMemory("the title is blank")
    if not body:
        raise InvalidMemory("the body is blank")
    require_plain(title, "title")
    require_plain(body, "body", one_line=False)
    if len(title.encode("utf-16-le")) > 2 * MAX_TITLE_UNITS:
        raise InvalidMemory(f"the title is longer than {MAX_TITLE_UNITS} characters")
    if len(body.encode()) > MAX_BODY_BYTES:
        raise InvalidMemory("the body is larger than 64 KiB")


def validate(memory: Memory) -> None:
    for key, choices in _CHOICES.items():
        if memory[key] not in choices:
            raise InvalidMemory(f"{key} must be {' or '.join(choices)}")
    for key, pattern in _PATTERNS.items():
        require(pattern, memory[key], key)
    words = [memory["id"], memory["sourceHarness"]]
    for key, (pattern, fewest, most) in _LISTS.items():
        items = memory[key]
        if not isinstance(items, list) or not fewest <= len(items) <= most:
            raise InvalidMemory(f"{key} must be a list of {fewest} to {most} items")
        for item in items:
            require(pattern, item, key)
        if len(set(items)) < len(items):
            raise InvalidMemory(f"{key} repeats an item")
        words += items
    _validate_text(memory["title"], memory["body"])
    # The decoded values are scanned: in JSON text, the `n` of `\n` would hide the word boundary.
    if found := find_secrets("\n".join([memory["title"], memory["body"], *words])):
        kinds = ", ".join(sorted({kind for kind, _ in found}))
        raise InvalidMemory(f"the memory contains a suspected secret ({kinds})", "suspected-secret")


def _header_value(key: str, text: str) -> object:
    try:
        value, end = _decode(text)
    except (ValueError, RecursionError):
        value, end = None, -1
    if end != len(text):
        raise InvalidMemory(f"the value of {key} is not JSON; text needs double quotes")
    return value


def parse(text: str) -> Memory:
    frame = _FRAME.match(text)
    if not frame:
        raise InvalidMemory("there is no header between two lines of ---")
    memory: Memory = {}
    for number, line in enumerate(frame[1].split("\n"), 1):
        key, _, value = line.partition(":")
        name = KEYS.get(key.strip())
        if name and name not in memory:
            memory[name] = _header_value(key, value.strip())
        elif line.strip():
            raise InvalidMemory(f"line {number} of the header has an unknown or repeated key")
    if len(memory) < len(KEYS):
        raise InvalidMemory(f"the header lacks {', '.join(key for key, name in KEYS.items() if name not in memory)}")
    memory["body"] = text[frame.end() :].replace("\r\n", "\n").strip()
    validate(memory)
    return memory


def serialise(memory: Memory) -> str:
    header = "".join(
        f"{key}: {json.dumps(memory[name], ensure_ascii=False, separators=(',', ':'))}\n" for key, name in KEYS.items()
    )
    return f"---\n{header}---\n\n{memory['body']}\n"


def summary(memory: Memory) -> Memory:
    """All but the body."""
    return {name: memory[name] for name in KEYS.values()}
