"""What the memory and instinct commands share: text that is safe to show, and the one place where errors end."""

from __future__ import annotations

import io
import re
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser

_INVISIBLE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"


class Refusal(Exception):
    """A request that cannot be met. The message is for the user."""


def printable(text: str) -> str:
    """Without the characters that drive a terminal, reorder a line or hide words from its reader."""
    return re.sub(_INVISIBLE, "", text)


def one_line(text: str, limit: int) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= limit else line[: limit - 1] + "…"


def quoted(text: str) -> str:
    """Every line marked as a quotation, so that recalled text cannot pose as the end of its own label."""
    return "\n".join(f"> {printable(line)}".rstrip() for line in text.splitlines())


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def warn(message: str) -> None:
    print(f"Warning: {printable(message)}", file=sys.stderr)


def run(parser: ArgumentParser, argv: list[str]) -> int:
    """Call the `run` that the arguments select, and print the lines that it yields."""
    try:
        args = parser.parse_args(argv)
    except SystemExit as usage:
        return int(usage.code or 0)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        for line in args.run(args):
            print(printable(line))
    except (Refusal, OSError, UnicodeError) as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 1
    return 0
