"""What a denial asks. It asks for facts, since a model answers "are you sure?" with yes."""

from __future__ import annotations

from harnessc_runtime.hooks.gateguard.edited_file import EditedFile
from harnessc_runtime.hooks.gateguard.session import TAG
from harnessc_runtime.hooks.inputs import shown

_TEXTS = {
    "loader": "Which tool or agent loads this file, and when.",
    "behaviour-change": "What the agent will do differently.",
    "no-duplicate-instruction": "That no other instruction already says this, or the opposite (search).",
    "under-test": "Which code and which behaviour it tests.",
    "existing-tests": "Which tests cover that already (search).",
    "supersedes": "Which document, if any, it replaces or overlaps (search).",
    "linked-from": "What will link to it.",
    "why-new-file": "Why this does not belong in an existing file.",
    "references": "What links to it or quotes it (search).",
    "corrects-or-adds": "What the change corrects or adds.",
    "config-reader": "Which program reads this file (search).",
    "config-effect": "What the change does, and in which environments.",
    "no-plaintext-secrets": "That it puts no secret in plain text.",
    "callers": "Which files will call it.",
    "no-duplicate": "That no existing file does this job (search).",
    "importers": "Which files import it (search).",
    "public-api": "Which public functions, classes or types the change touches.",
    "data-schema": "The fields and formats of any data that it reads or writes (no real values).",
    "external-contract": "Which outside API, protocol or file format it must match, and where that is specified.",
    # Never "quote the request": models have refused an order to repeat text as a prompt injection, and then stalled.
    "quote-instruction": "Which part of the user's request this serves.",
}
_FOR_A_CHANGE = {
    "instruction": ["loader", "behaviour-change", "no-duplicate-instruction"],
    "test": ["under-test", "existing-tests"],
    "prose": ["references", "corrects-or-adds"],
    "config": ["config-reader", "config-effect", "no-plaintext-secrets"],
    "code": ["importers", "public-api", "data-schema"],
}
_FOR_A_NEW_FILE = {
    **_FOR_A_CHANGE,
    "prose": ["supersedes", "linked-from", "why-new-file"],
    "code": ["callers", "no-duplicate", "data-schema"],
}


def ids(target: EditedFile, creates: bool, external_contract: bool) -> list[str]:
    own = (_FOR_A_NEW_FILE if creates else _FOR_A_CHANGE)[target.kind]
    return [*own, *["external-contract"] * (external_contract and "data-schema" in own), "quote-instruction"]


def denial(target: EditedFile, asked: list[str], near_miss: str, brief_number: int = 0) -> str:
    path = shown(target.relative)
    why = f"This is {target.restriction}, so no earlier search counts." if target.restriction else near_miss
    if brief_number:
        return (
            f"{TAG} (denial {brief_number}) Before changing {path}, state: {_TEXTS[asked[0]]} Then retry. {why}".strip()
        )
    lines = [
        f"{TAG} Before the first change to {path}, find out and state:",
        *(f"{number}. {_TEXTS[key]}" for number, key in enumerate(asked, 1)),
        why,
        "Then retry the same call, and it will pass. Other edits to this file in the same batch may have been applied.",
    ]
    return "\n".join(filter(None, lines))
