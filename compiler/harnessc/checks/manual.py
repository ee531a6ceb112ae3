"""Every code with its explanation. `python -m harnessc.checks.manual > docs/checks.md` writes the reference page."""

import inspect
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

from harnessc import install_problems
from harnessc.checks import CHECKS
from harnessc.checks.check import Check
from harnessc.checks.credentials import LITERAL_CREDENTIAL
from harnessc.checks.gate import GATE
from harnessc.problems import PROBLEMS
from harnessc_ir import Grade

LOSS = "loss"
_GRADES = {
    Grade.BY_HOOK: """The harness has no FIELD of its own, so the bundle's hook enforces it.

    It holds only while the harness runs the bundle's hooks.""",
    Grade.APPROXIMATED: """The harness has no exact counterpart of FIELD, so the bundle has the nearest thing.

    The loss's message says what changed. For example, a command becomes a skill, or a name that is taken is
    adjusted.""",
    Grade.DROPPED: """The harness has no place for FIELD, so the bundle leaves it out.

    Dropping it grants nothing that the source withholds; otherwise the grade is `widened`.""",
    Grade.WIDENED: """The harness cannot enforce the limit that FIELD sets, natively or by hook.

    Something may do more there than the source allows, so this is also a warning. Leave the asset out with `targets:`,
    or add an `accept` entry that names the target.""",
}
_INTRODUCTION = """\
# Checks

<!-- Generated. After changing a check, run: .venv/bin/python -m harnessc.checks.manual > docs/checks.md -->

`harnessc check` and `harnessc build` report every finding of a run together, and `harnessc explain CODE` prints an
entry of this page. After an error nothing is written. A warning fails the run only with `--strict`, unless pack.yaml
accepts it:

```yaml
accept:
  - code: oversized-skill
    where: skills/api-reference/*
    reason: It is one table, and is always read whole.
```"""


class Entry(NamedTuple):
    code: str
    level: str  # A severity, or LOSS.
    summary: str
    detail: str


def _entry(code: str, level: str, explanation: str) -> Entry:
    summary, _, detail = inspect.cleandoc(explanation).partition("\n\n")
    return Entry(code, level, " ".join(summary.split()), detail)


def _of_checks(checks: Iterable[Check[Any]]) -> list[Entry]:
    return [_entry(check.code, check.severity, check.explanation) for check in checks]


@cache
def sections() -> dict[str, list[Entry]]:
    return {
        "The pack": _of_checks([LITERAL_CREDENTIAL, *CHECKS]),
        "The pi-core gate": _of_checks(GATE),
        "Reading, selecting and writing": [_entry(p.code, p.severity, p.explanation) for p in PROBLEMS.values()],
        "Installing": [_entry(p.code, p.severity, p.explanation) for p in install_problems.PROBLEMS.values()],
        "Losses": [_entry(f"{grade}-FIELD", LOSS, explanation) for grade, explanation in _GRADES.items()],
    }


@cache
def entries() -> dict[str, Entry]:
    return {entry.code: entry for section in sections().values() for entry in section}


def look_up(code: str) -> Entry | None:
    """Any header key can be lost, so a loss's code is known by its grade."""
    if code in entries():
        return entries()[code]
    for grade, explanation in _GRADES.items():
        if code.startswith(f"{grade}-") and (field := code.removeprefix(f"{grade}-")):
            return _entry(code, LOSS, explanation.replace("FIELD", f"`{field}`"))
    return None


def spellings(mistyped: str) -> list[str]:
    """The codes that it may have been meant for."""
    field = mistyped.partition("-")[2] or "FIELD"
    fixed = [code for code, entry in entries().items() if entry.level != LOSS]
    grades = [grade for grade in Grade if grade[:2] == mistyped[:2].lower()]
    return [*fixed, *(f"{grade}-{field}" for grade in grades)]


def _page() -> Iterator[str]:
    yield _INTRODUCTION
    for title, section in sections().items():
        yield f"## {title}"
        for entry in section:
            yield from (f"### {entry.code}", f"**{entry.level.capitalize()}.** {entry.summary}", entry.detail)


def page() -> str:
    return "\n\n".join(_page()) + "\n"


if __name__ == "__main__":
    print(page(), end="")
