"""The ways in which a rule such as `git push *` may see the commands of a line."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from harnessc_runtime.lib import globs
from harnessc_runtime.shell.commands import SHELLS, ShellCommand, parse, program_name
from harnessc_runtime.shell.lexer import Word
from harnessc_runtime.shell.options import GIT_GLOBALS, Options

_SYNTAX = frozenset("|&;<>()'\"\\")
_PLAIN_WORD = r"""(?:[\w./@+,%:-][\w./@+,%:=-]*|'[^'\n]*'|"[^"$`\\\n]*")"""
_SYNONYMS = {
    "chmod": {"-R": "--recursive"},
    "rm": {"-R": "--recursive", "-r": "--recursive", "-f": "--force"},
    "git push": {"-f": "--force", "-d": "--delete"},
    "git clean": {"-f": "--force"},
    "git commit": {"-n": "--no-verify"},
}
_VALUED = {"git commit": "-m -F -C -c -u? -S? --message", "git push": "-o", "git clean": "-e"}
_ANY_ORDER = {"chmod": 1, "git": 2, "rm": 1}  # How many words come before the options.
_OPERANDS_DECIDE = ("chmod", "git push")  # Elsewhere an option may change what an operand means.
# Programs whose options may stand before the subcommand, with those that take a value.
_BEFORE_SUBCOMMAND = {
    "aws": "--profile --region --output --endpoint-url",
    "docker": "-c -H -l --context --host --config --log-level",
    "git": GIT_GLOBALS,
    "helm": "-n --namespace --kube-context --kubeconfig",
    "kubectl": "-n -s --namespace --context --cluster --kubeconfig --server --user --as",
    "npm": "-w -C --workspace --prefix --registry --loglevel",
    "pnpm": "-F -C --filter --dir",
    "terraform": "",
    "tofu": "",
    "yarn": "--cwd",
}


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
        program, _, rest = scope.partition(" ")
        is_known = program in _ANY_ORDER and rest.strip(":* ") != ""
        return is_known and any(_has_options(words, scope) for words in self._words if words[:1] == [program])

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
            if name in _BEFORE_SUBCOMMAND:
                if operands := Options(rest, _BEFORE_SUBCOMMAND[name], in_order=True).operands:
                    yield [Word(name), *operands]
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


def _has_options(words: Sequence[Word], scope: str) -> bool:
    """`rm -f -r x` is `rm -rf x`. Only for programs whose options are known to come in any order."""
    takes_more = scope.endswith("*")
    rule = (scope[:-2] if scope.endswith((":*", " *")) and not scope.endswith(" :*") else scope).split()
    length = _ANY_ORDER[rule[0]]
    if list(words[:length]) != rule[:length] or rule[length - 1].startswith("-"):
        return False
    program = " ".join(rule[:length])
    wanted, given = (Options(args, _VALUED.get(program, "")) for args in ([*map(Word, rule[length:])], words[length:]))
    # The `*` of `-rf*` stands for further letters, which are further options.
    flags, has = (_flags(options, program) - {"-*"} for options in (wanted, given))
    if not (flags or (wanted.operands and program in _OPERANDS_DECIDE)):
        return False
    if not takes_more and (len(flags), len(wanted.operands)) != (len(has), len(given.operands)):
        return False
    has_operands = len(wanted.operands) <= len(given.operands)
    has_operands = has_operands and all(map(globs.matches_text, wanted.operands, given.operands))
    has_dashes = wanted.after_dashes is None or given.after_dashes is not None
    return has_operands and has_dashes and all(any(globs.matches_text(flag, each) for each in has) for flag in flags)


def _flags(options: Options, program: str) -> set[str]:
    return {f"{_SYNONYMS.get(program, {}).get(flag, flag)} {value}".rstrip() for flag, value in options.pairs}
