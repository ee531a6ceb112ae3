"""A program's arguments as its own option parser would see them."""

from __future__ import annotations

from collections.abc import Sequence

from harnessc_runtime.shell.lexer import Word

GIT_GLOBALS = "-c -C --git-dir --work-tree --namespace --config-env --super-prefix --attr-source"


class Options:
    """Splits clusters (`-rf`), attached values (`-mtext`, `--glob=x`) and operands.

    `valued` lists, space-separated, the options that take a value; `-S?` takes one only when it is attached.
    With `in_order`, the first operand ends the options, as it does for a program that runs another.
    """

    def __init__(self, args: Sequence[Word], valued: str = "", in_order: bool = False) -> None:
        self.pairs: list[tuple[str, str]] = []
        self.operands: list[Word] = []
        self.after_dashes: list[Word] | None = None  # Those of the operands that follow `--`.
        takes_value = set(valued.split())
        rest = iter(args)
        for arg in rest:
            if arg == "--":
                self.after_dashes = list(rest)
                self.operands += self.after_dashes
            elif arg.startswith("--"):
                flag, equals, value = arg.partition("=")
                self.pairs.append((flag, next(rest, "") if flag in takes_value and not equals else value))
            elif arg.startswith("-") and len(arg) > 1:
                for end, letter in enumerate(arg[1:], 2):
                    flag = "-" + letter
                    if flag in takes_value or flag + "?" in takes_value:
                        self.pairs.append((flag, arg[end:] or (next(rest, "") if flag in takes_value else "")))
                        break
                    self.pairs.append((flag, ""))
            else:
                self.operands += [arg, *rest] if in_order else [arg]

    def has(self, *flags: str) -> bool:
        return any(flag in flags for flag, _ in self.pairs)

    def has_abbreviated(self, *flags: str) -> bool:
        """Like `has`, for git and GNU tools, which take `--rec` for `--recursive`."""
        return any(
            flag == given or (len(given) > 2 and flag.startswith(given)) for given, _ in self.pairs for flag in flags
        )

    def values(self, *flags: str) -> list[str]:
        return [value for flag, value in self.pairs if flag in flags]


class Git:
    """A git command: `globals` are the options before the subcommand, and `args` all that follows it."""

    def __init__(self, args: Sequence[Word]) -> None:
        self.globals = Options(args, GIT_GLOBALS, in_order=True)
        self.subcommand = str(self.globals.operands[0]) if self.globals.operands else ""
        self.args = self.globals.operands[1:]
