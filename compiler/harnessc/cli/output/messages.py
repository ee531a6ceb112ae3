"""Diagnostics as text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import click

from harnessc.diagnostics.causes import Entry, across_targets, by_cause, is_limit, wording

if TYPE_CHECKING:
    from harnessc_ir import Diagnostic

SHOWN_IN_FULL = 3
_EXAMPLES = 2  # Besides the one that is shown in full.
_EXCERPT_WIDTH = 110
COLOURS = {"error": "red", "warning": "yellow"}
# A pack's text must not steer the terminal, nor reorder what it shows.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff]")


class Folding(NamedTuple):
    """When the warnings of one cause are told as one."""

    most_faults: float = SHOWN_IN_FULL
    most_limits: float = 1
    lister: str = "`harnessc check --all`"
    joins_targets: bool = True

    def groups(self, entries: Iterable[Entry]) -> list[tuple[list[Entry], list[str]]]:
        groups = by_cause(entries)
        return across_targets(groups) if self.joins_targets else [(group, []) for group in groups]

    def folds(self, group: Sequence[Entry]) -> bool:
        most = self.most_limits if is_limit(group[0]) else self.most_faults
        return group[0]["severity"] == "warning" and len(group) > most


BRIEF = Folding()
FULLER = Folding(most_faults=10)  # For someone who came to mend the source.
UNFOLDED = Folding(float("inf"), float("inf"), joins_targets=False)


def print_diagnostics(diagnostics: "Iterable[Diagnostic]", root: str | None = None) -> None:
    """`root` is the real path of the pack, for the source lines."""
    print_entries(entries_for_text(diagnostics, root))


def entries_for_text(diagnostics: "Iterable[Diagnostic]", root: str | None) -> Sequence[Entry]:
    from harnessc.build.result import diagnostic_data

    return diagnostic_data(sorted(set(diagnostics)), root, SHOWN_IN_FULL)


def print_entries(entries: Sequence[Entry], folding: Folding = BRIEF) -> Counter[str]:
    """Returns how many of each severity it told of. A folded group is one."""
    lines, told = list[str](), Counter[str]()
    for group, others in folding.groups(entries):
        is_folded = folding.folds(group)
        lines += _folded(group) if is_folded else _one_by_one(group)
        lines += [f"  the same holds for {', '.join(others)}"] if others else []
        told[group[0]["severity"]] += 1 if is_folded else len(group)
    if told.total() < len(entries):
        lines.append(f"Warnings of one cause are told once. {folding.lister} lists every place.")
    if lines:
        click.echo("\n".join(lines), err=True)
    return told


def _one_by_one(group: Sequence[Entry]) -> Iterator[str]:
    for index, entry in enumerate(group):
        if index == 0 or len(group) <= SHOWN_IN_FULL:
            yield from (*_in_place(entry), *_help(entry))
        else:
            yield from (_headline(entry), *(_help(entry) if entry["help"] != group[index - 1]["help"] else ()))


def _folded(group: Sequence[Entry]) -> Iterator[str]:
    """Each way in which a limit bites gets an example, so that no sort of widening hides behind another."""
    first, *rest = group
    sorts = {wording(entry["message"]): entry for entry in reversed(rest)} if is_limit(first) else {}
    sorts.pop(wording(first["message"]), None)
    examples = list(sorts.values())
    examples += [entry for entry in rest[: 2 * _EXAMPLES] if entry not in examples][: max(_EXAMPLES - len(sorts), 0)]
    yield from (*_in_place(first), *_help(first))
    yield f"  and {len(rest):,} more{', such as' * (len(examples) < len(rest))}:"
    for entry in sorted(examples, key=lambda entry: (entry["path"], entry["line"])):
        yield f"    {printable(entry['path'])}:{entry['line']}: {printable(_news(entry, first))}"


def _news(entry: Entry, first: Entry) -> str:
    """The message, without a reason that the first of its group has already given."""
    subject, _, reason = entry["message"].partition(": ")
    return str(subject if reason == first["message"].partition(": ")[2] else entry["message"])


def tally(told: Counter[str], entries: Sequence[Entry] = ()) -> str:
    return f"{counted(told['error'], 'error')}, {warnings_tally(told, entries)}"


def warnings_tally(told: Counter[str], entries: Sequence[Entry]) -> str:
    places = sum(entry["severity"] == "warning" for entry in entries)
    return counted(told["warning"], "warning") + f" in {places:,} places" * (places > told["warning"])


def print_lines(*lines: str) -> None:
    """For lines that hold a pack's text."""
    click.echo("\n".join(map(printable, lines)))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: " " if match[0] == "\t" else ascii(match[0])[1:-1], text)


def _headline(entry: Entry) -> str:
    label = click.style(f"{entry['severity']}[{entry['code']}]", fg=COLOURS[entry["severity"]], bold=True)
    return f"{printable(entry['path'])}:{entry['line']}:{entry['column']}: {label}: {printable(entry['message'])}"


def _in_place(entry: Entry) -> Iterator[str]:
    yield _headline(entry)
    if text := entry["excerpt"]:
        column, number = entry["column"] - 1, str(entry["line"])
        start = max(0, column - _EXCERPT_WIDTH // 2) if column >= _EXCERPT_WIDTH else 0
        yield f"  {number} | {printable(text[start : start + _EXCERPT_WIDTH])}"
        yield f"  {' ' * len(number)} | {' ' * len(printable(text[start:column]))}^"


def _help(entry: Entry) -> Iterator[str]:
    if entry["help"]:
        yield f"  help: {printable(entry['help'])}"
