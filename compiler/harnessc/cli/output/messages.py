"""Diagnostics as text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from harnessc_ir import Diagnostic

Entry = Mapping[str, Any]

SHOWN_IN_FULL = 3
_EXCERPT_WIDTH = 110
COLOURS = {"error": "red", "warning": "yellow"}
# A pack's text must not steer the terminal, nor reorder what it shows.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff\ud800-\udfff]")


def print_diagnostics(
    diagnostics: "Iterable[Diagnostic]", root: str | None = None, every_warning: bool = False
) -> None:
    """`root` is the real path of the pack, for the source lines."""
    from harnessc.build.result import diagnostic_data

    print_entries(diagnostic_data(sorted(set(diagnostics)), root, SHOWN_IN_FULL), every_warning)


def print_entries(entries: Sequence[Entry], every_warning: bool = False) -> None:
    """Warnings first, so that the errors are the last thing on the screen. Many of one code make one group."""
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in sorted(entries, key=lambda entry: entry["severity"] == "error"):
        groups.setdefault((entry["severity"], entry["code"]), []).append(entry)
    lines: list[str] = []
    for (severity, code), group in groups.items():
        if len(group) <= SHOWN_IN_FULL:
            lines += (line for entry in group for line in _in_full(entry))
        elif severity == "error" or every_warning:
            lines += [*_in_full(group[0]), *map(_headline, group[1:])]
        else:
            lines += [*_in_full(group[0]), f"  and {len(group) - 1:,} more {code}; `harnessc check` lists them"]
    if lines:
        click.echo("\n".join(lines), err=True)


def tally(severities: Iterable[str]) -> str:
    counts = Counter(severities)
    return f"{counted(counts['error'], 'error')}, {counted(counts['warning'], 'warning')}"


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


def _in_full(entry: Entry) -> Iterator[str]:
    yield _headline(entry)
    if text := entry["excerpt"]:
        column, number = entry["column"] - 1, str(entry["line"])
        start = max(0, column - _EXCERPT_WIDTH // 2) if column >= _EXCERPT_WIDTH else 0
        yield f"  {number} | {printable(text[start : start + _EXCERPT_WIDTH])}"
        yield f"  {' ' * len(number)} | {' ' * len(printable(text[start:column]))}^"
    if entry["help"]:
        yield f"  help: {printable(entry['help'])}"
