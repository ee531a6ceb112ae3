"""The ways in which a rule such as `git push *` may see the commands of a line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from harnessc_runtime.lib import globs
from harnessc_runtime.shell.commands import SHELLS, ShellCommand, parse, program_name
from harnessc_runtime.shell.lexer import Word
from harnessc_runtime.shell.options import Git, Options

_SYNTAX = frozenset("|&;<>()'\"\\")
_PLAIN_WORD = r"""(?:[\w./@+,%:-][\w./@+,%:=-]*|'[^'\n]*'|"[^"$`\\\n]*")"""
_SYNONYMS = {
    "rm": {"-R": "-r", "--recursive": "-r", "--force": "-f"},
    "git push": {"--force": "-f", "--delete": "-d"},
    "git clean": {"--force": "-f"},
    "git commit": {"--no-verify": "-n"},
}
_VALUED = {"git commit": "-m -F -C -c --message"}


def command_in(scope: str, command: str) -> bool:
    """`git log:*` and `git log *` take `git log` with any arguments, but not `git logo`."""
    if scope.endswith((":*", " *")):
        return globs.matches_text(scope[:-2], command) or globs.matches_text(scope[:-2] + " *", command)
    return globs.matches_text(scope, command)


class Line:
    """Runners are not seen through, nor the project's own programs: a team denies `pytest` to get `uv run pytest`."""

    def __init__(self, text: str, project: str) -> None:
        self.text, self.script = text.strip(), parse(text)
        self._own = os.path.join(project, "")
        self._words = [words for command in self.script.commands for words in self._respelt(command)]
        self._texts = dict.fromkeys(" ".join(words) for words in self._words)

    @property
    def is_plain(self) -> bool:
        return re.fullmatch(f"{_PLAIN_WORD}(?: {_PLAIN_WORD})*", self.text) is not None

    def runs(self, scope: str) -> bool:
        if any(command_in(scope, text) for text in self._texts):
            return True
        if not _SYNTAX.isdisjoint(scope):
            return any(command_in(_tight(scope), _tight(text)) for text in self._with_syntax())
        is_prefix = scope.endswith((":*", " *")) and " -" in scope
        return is_prefix and any(_has_options(words, scope[:-2].split()) for words in self._words)

    def _respelt(self, command: ShellCommand) -> Iterator[Sequence[Word]]:
        written = command.prefix + command.argv
        yield written
        starts = [at for at, word in enumerate(command.prefix) if program_name(word) in command.wrappers]
        for first, *rest in (written[at:] for at in (*starts, len(command.prefix)) if written[at:]):
            yield [first, *rest]
            name = program_name(first)
            if "/" not in first or (first.startswith("/") and not first.startswith(self._own)):
                yield [Word(name), *rest]
            else:
                yield from self._as_script(first, rest)
            if name == "git" and (git := Git(rest)).subcommand:
                yield [Word(name), Word(git.subcommand), *git.args]
            elif name in (*SHELLS, "source", ".") and rest and not rest[0].startswith("-"):
                yield from self._as_script(rest[0], rest[1:])

    def _as_script(self, path: str, args: Sequence[Word]) -> Iterator[Sequence[Word]]:
        relative = path.removeprefix(self._own).removeprefix("./")
        yield from ([Word(start + relative), *args] for start in ("", "./"))

    def _with_syntax(self) -> Iterator[str]:
        """For a rule that itself has a quote, a pipe or a redirection."""
        yield self.text
        before: list[str] = []
        for command in self.script.commands:
            own = [" ".join(words) for words in self._respelt(command)]
            yield from (f"{text} {each.operator} {each.target}" for text in own for each in command.redirects)
            yield from (f"{first} {command.joiner} {text}" for first in before for text in own)
            before = own


def _tight(text: str) -> str:
    for operator in "|&;<>":
        text = operator.join(part.strip(" ") for part in text.split(operator))
    return text


def _has_options(words: Sequence[Word], rule: list[str]) -> bool:
    """`rm -f -r x` is `rm -rf x`. Only for programs whose options are known to come in any order."""
    length = {"rm": 1, "git": 2}.get(rule[0], 0)
    if not length or list(words[:length]) != rule[:length] or rule[length - 1].startswith("-"):
        return False
    program = " ".join(rule[:length])
    wanted, given = (Options(args, _VALUED.get(program, "")) for args in ([*map(Word, rule[length:])], words[length:]))

    def flags(options: Options) -> set[tuple[str, str]]:
        return {(_SYNONYMS.get(program, {}).get(flag, flag), value) for flag, value in options.pairs}

    has_operands = given.operands[: len(wanted.operands)] == wanted.operands
    has_dashes = wanted.after_dashes is None or given.after_dashes is not None
    return has_operands and has_dashes and flags(wanted) <= flags(given)
