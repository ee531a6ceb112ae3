"""Every code with its explanation, for `harnessc explain` and the reference page."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, Protocol

from harnessc.diagnostics import codes, install_codes
from harnessc_ir import Grade, Severity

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

<!-- Generated. After changing a check, run: .venv/bin/python -m harnessc.checks > docs/checks.md -->

`harnessc check` and `harnessc build` report every diagnostic of a run together, and `harnessc explain CODE` prints an
entry of this page. After an error nothing is written. A warning fails the run only with `--strict`, unless pack.yaml
accepts it:

```yaml
accept:
  - code: oversized-skill
    where: skills/api-reference/*
    reason: It is one table, and is always read whole.
```"""


class Explained(Protocol):
    @property
    def code(self) -> str: ...
    @property
    def severity(self) -> Severity: ...
    @property
    def explanation(self) -> str: ...


class Article(NamedTuple):
    code: str
    level: str  # A severity, or LOSS.
    summary: str
    detail: str


def _article(code: str, level: str, explanation: str) -> Article:
    summary, _, detail = inspect.cleandoc(explanation).partition("\n\n")
    return Article(code, level, " ".join(summary.split()), detail)


class Manual:
    def __init__(self, checks: Mapping[str, Iterable[Explained]]) -> None:
        """`checks` are by the title of their section."""
        fixed = {"Reading, selecting and writing": codes.CODES.values(), "Installing": install_codes.CODES.values()}
        self.sections = {
            title: [_article(each.code, each.severity, each.explanation) for each in section]
            for title, section in {**checks, **fixed}.items()
        }
        self.sections["Losses"] = [_article(f"{grade}-FIELD", LOSS, text) for grade, text in _GRADES.items()]
        self.articles = {article.code: article for section in self.sections.values() for article in section}

    def look_up(self, code: str) -> Article | None:
        """Any header key can be lost, so a loss's code is known by its grade."""
        if code in self.articles:
            return self.articles[code]
        for grade, explanation in _GRADES.items():
            if code.startswith(f"{grade}-") and (field := code.removeprefix(f"{grade}-")):
                return _article(code, LOSS, explanation.replace("FIELD", f"`{field}`"))
        return None

    def spellings(self, mistyped: str) -> list[str]:
        """The codes that it may have been meant for."""
        field = mistyped.partition("-")[2] or "FIELD"
        fixed = [code for code, article in self.articles.items() if article.level != LOSS]
        grades = [grade for grade in Grade if grade[:2] == mistyped[:2].lower()]
        return [*fixed, *(f"{grade}-{field}" for grade in grades)]

    def page(self) -> str:
        return "\n\n".join(self._paragraphs()) + "\n"

    def _paragraphs(self) -> Iterator[str]:
        yield _INTRODUCTION
        for title, section in self.sections.items():
            yield f"## {title}"
            for each in section:
                yield from (f"### {each.code}", f"**{each.level.capitalize()}.** {each.summary}", each.detail)
