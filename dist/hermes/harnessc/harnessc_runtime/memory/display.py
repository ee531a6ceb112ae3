"""The vault's answers as text."""

from __future__ import annotations

from collections.abc import Iterator

from harnessc_runtime.lib import Any
from harnessc_runtime.lib.console import counted, quoted, warn
from harnessc_runtime.memory.document import Memory
from harnessc_runtime.memory.vault import DATA_NOTICE

_TRUNCATED = "the vault is past its limits (5,000 memories, 16 MiB, 8 levels), so the oldest were not read"


def _heading(memory: Memory) -> str:
    route = f"from {memory['sourceHarness']} to {', '.join(memory['targetHarnesses'])}"
    tags = "".join(f" #{tag}" for tag in memory["tags"])
    return f"{memory['id']}  {memory['status']} {memory['scope']} {memory['kind']} {route}, {memory['updatedAt']}{tags}"


def init(answer: dict[str, Any]) -> Iterator[str]:
    return (f"{scope}: {answer['roots'][scope]}" for scope in answer["scopes"])


def write(answer: dict[str, Any]) -> Iterator[str]:
    yield f"Saved {answer['memory']['id']} as {answer['path']}"


def search(answer: dict[str, Any]) -> Iterator[str]:
    found = answer["diagnostics"]
    if skipped := found["invalidFileCount"] + found["skippedSymlinkCount"]:
        warn(f"skipped {counted(skipped, 'invalid or linked file')}; see `memory doctor`")
    if found["truncated"]:
        warn(_TRUNCATED)
    yield DATA_NOTICE if answer["results"] else "No memory matches."
    for result in answer["results"]:
        yield f"\n{_heading(result['memory'])}"
        yield quoted(f"{result['memory']['title']}\n{result['excerpt']}")


def read(answer: dict[str, Any]) -> Iterator[str]:
    memory = answer["memory"]
    yield f"{DATA_NOTICE}\n\n{_heading(memory)}"
    yield quoted(f"{memory['title']}\n\n{memory['body']}")
    yield from (f"Links to {link}" for link in memory["links"])
    yield from (f"Linked from {backlink['id']}" for backlink in answer["backlinks"])


def doctor(answer: dict[str, Any]) -> Iterator[str]:
    yield from (f"{fault['path']}: {fault['code']}: {fault['message']}" for fault in answer["invalidFiles"])
    yield from (f"{twin['id']} is the id of {' and '.join(twin['paths'])}" for twin in answer["duplicateIds"])
    yield from (f"{link['path']}: links to {link['targetId']}, which is missing" for link in answer["brokenLinks"])
    yield from (f"{path}: a symbolic link, not followed" for path in answer["skippedSymlinks"])
    if answer["diagnosticsTruncated"]:
        yield "Only the first 100 problems of each kind are listed."
    if answer["truncated"]:
        yield f"Incomplete: {_TRUNCATED}."
    yield f"Readable memories: {answer['memoryCount']}. {'No problems.' if answer['ok'] else 'Needs attention.'}"
