"""Columns of text."""

from collections.abc import Container, Sequence
from sys import maxsize

from harnessc.cli.output.messages import printable


def table(
    rows: Sequence[Sequence[str]], right_aligned: Container[int] = (), width: int | None = None, pad_to: int = maxsize
) -> str:
    """A line is cut at `width`. A cell that is longer than `pad_to` does not widen its column."""
    rows = [[printable(cell) for cell in row] for row in rows]
    widths = [min(max(map(len, column)), pad_to) for column in zip(*rows, strict=True)]
    lines = (
        "  ".join((cell.rjust if n in right_aligned else cell.ljust)(widths[n]) for n, cell in enumerate(row)).rstrip()
        for row in rows
    )
    return "\n".join(line if width is None or len(line) <= width else line[: width - 3] + "..." for line in lines)
