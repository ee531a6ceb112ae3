"""One line that says what long work is doing, on a terminal only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from harnessc.cli.output.messages import printable

_CLEAR_LINE = "\r\x1b[K"


@contextmanager
def progress_line() -> Iterator[Callable[[str], None]]:
    def show(step: str) -> None:
        if sys.stderr.isatty():
            click.echo(_CLEAR_LINE + (step and f"{printable(step)} ..."), err=True, nl=False)

    try:
        yield show
    finally:
        show("")
