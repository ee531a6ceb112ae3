"""From statements to the programs that run, seen through keywords, assignments, wrappers and nested shells."""

from __future__ import annotations

import re
from functools import lru_cache

from harnessc_runtime.shell.lexer import Findings, Lexer, Statement, TooComplex, Word
from harnessc_runtime.shell.options import Git, Options

KEYWORDS = ("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "esac", "coproc")
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir")
_ACTIONS = {"find": FIND_ACTIONS, "fd": ("-x", "-X", "--exec", "--exec-batch")}
FED_WITH_FILES = frozenset(("xargs", *_ACTIONS))  # Wrappers that add operands of their own finding.

# Programs that run their arguments: the options that take a value, and how many operands precede the command.
_WRAPPERS = {
    "builtin": ("", 0),
    "busybox": ("", 0),
    "caffeinate": ("-t -w", 0),
    "chrt": ("", 1),
    "command": ("", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C -S -P --unset --chdir --split-string", 0),
    "exec": ("-a", 0),
    "flock": ("-w -E --timeout --conflict-exit-code", 1),
    "function": ("", 1),
    "ionice": ("-c -n --class --classdata", 0),
    "nice": ("-n --adjustment", 0),
    "nohup": ("", 0),
    "setsid": ("", 0),
    "stdbuf": ("-i -o -e --input --output --error", 0),
    "sudo": ("-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --role --type", 0),
    "time": ("-f -o --format --output", 0),
    "timeout": ("-s -k --signal --kill-after", 1),
    "xargs": ("-a -d -E -I -J -L -n -P -s -i? -l? -e? --arg-file --delimiter --max-args --max-procs --max-chars", 0),
}


class ShellCommand:
    """One program with its arguments. `argv` is empty where only assignments or redirections remain."""

    def __init__(self, statement: Statement, argv: list[Word], wrappers: frozenset[str]) -> None:
        self.argv = argv
        self.name = program_name(argv[0]) if argv else ""
        self.args = argv[1:]
        self.prefix = statement.words[: len(statement.words) - len(argv)]  # What was seen through, as written.
        self.assignments = dict(word.split("=", 1) for word in self.prefix if _is_assignment(word))
        self.wrappers = wrappers  # Names of what starts it: sudo, xargs, sh, find...
        self.redirects = statement.redirects
        self.joiner = statement.joiner  # The operator before it; "" for the first.
        self.piped = statement.joiner in ("|", "|&")
        self.subshell = statement.subshell  # Empty in the line's own shell, and longer in each that it starts.

    @property
    def settings(self) -> dict[str, str]:
        """The variables that it sets for the commands after it."""
        if self.name in ("export", "local", "declare", "readonly"):
            return dict(word.split("=", 1) for word in self.args if _is_assignment(word))
        return {} if self.argv else self.assignments

    def __repr__(self) -> str:
        return f"ShellCommand({self.argv})"


class Script(Findings):
    """A parsed line. Where `too_complex` is set, `commands` holds only some of what it runs."""

    too_complex = False

    def __init__(self) -> None:
        self.commands: list[ShellCommand] = []


@lru_cache(maxsize=8)
def parse(text: str) -> Script:
    """Never raises. The result is shared between callers, so do not change it."""
    script = Script()
    _add_text(script, text, 0, frozenset())
    return script


def as_posix(line: str, tool: str) -> str:
    """PowerShell's line is respelt for this parser: it escapes with ` and has paths with \\."""
    if tool.lower() != "powershell":
        return line
    from shlex import quote

    here_string = r"""(?s)@(['"])\r?\n(.*?)(?:\n\1@|\Z)"""
    line = re.sub(here_string, lambda match: quote(match[2]), line).replace("\\", "/")
    return line.replace("`\r\n", "`\n").replace("`", "\\")


def git(command: ShellCommand) -> Git | None:
    return Git(command.args) if command.name == "git" else None


def program_name(word: str) -> str:
    return word.replace("\\", "/").rpartition("/")[2].lower().removesuffix(".exe")


def _is_assignment(word: str) -> bool:
    name, equals, _ = word.partition("=")
    return bool(equals) and name.removesuffix("+").isidentifier()


def _add_text(script: Script, text: str, depth: int, wrappers: frozenset[str]) -> None:
    statements: list[Statement] = []
    try:
        Lexer(text, depth, script, statements).read()
    except TooComplex:
        script.too_complex = True
    for before, statement in zip([None, *statements], statements):
        _add_statement(script, statement, depth, wrappers, _piped_text(before, statement))


def _piped_text(before: Statement | None, statement: Statement) -> str | None:
    """What `echo`, `printf` or `cat` of a here-document pipes into the statement, which may be a shell."""
    if before is None or not before.words or statement.joiner not in ("|", "|&"):
        return None
    if before.words[0] == "cat":
        return next((redirect.body for redirect in before.redirects if redirect.body), None)
    if before.words[0] not in ("echo", "printf"):
        return None
    words = Options(before.words[1:], in_order=True).operands
    return (" " if before.words[0] == "echo" else "\n").join(words).replace("\\n", "\n")


def _add_statement(
    script: Script, statement: Statement, depth: int, wrappers: frozenset[str], piped: str | None = None
) -> None:
    stdin = next((redirect.body for redirect in statement.redirects if redirect.body), piped)
    argv, inner_text = _without_preamble(statement.words), None
    for _ in range(16):
        name = program_name(argv[0]) if argv else ""
        inner_text = _script_of(name, argv[1:], stdin)
        wrapped = [] if inner_text is not None else _wrapped_by(name, argv[1:])
        if wrapped is None:
            break
        argv, wrappers = _without_preamble(wrapped), wrappers | {name}
        if inner_text is not None:
            break
    else:
        script.too_complex = True
    command = ShellCommand(statement, argv, wrappers)
    script.commands.append(command)
    if inner_text is not None:
        script.substitutes |= inner_text is stdin  # Escapes and variables may change it on its way in.
        script.subshell = statement.subshell
        _add_text(script, inner_text, depth + 2, wrappers)
    elif command.name in _ACTIONS and command.name not in wrappers:
        for action in _actions(command):
            _add_statement(script, action, depth, wrappers | {command.name})


def _without_preamble(words: list[Word]) -> list[Word]:
    for index, word in enumerate(words):
        if not (_is_assignment(word) or (word in KEYWORDS and not word.quoted)):
            return words[index:]
    return []


def _wrapped_by(name: str, args: list[Word]) -> list[Word] | None:
    if name not in _WRAPPERS:
        return None
    valued, skipped = _WRAPPERS[name]
    options = Options(args, valued, in_order=True)
    if name == "command" and options.has("-v", "-V"):
        return None
    return options.operands[skipped + (options.operands[:1] == ["-"]) :] or None


def _script_of(name: str, args: list[Word], stdin: str | None) -> str | None:
    """The shell text that this program runs, if it is given any."""
    if name == "eval":
        return " ".join(args)
    if name == "trap":
        return next(iter(Options(args, in_order=True).operands[:-1]), None)
    if name == "watch":
        return " ".join(Options(args, "-n --interval", in_order=True).operands)
    if name in ("su", "runuser"):
        return next(iter(Options(args, "-c --command -s -g -u").values("-c", "--command")), None)
    if name == "env":
        options = Options(args, _WRAPPERS[name][0], in_order=True)
        split = options.values("-S", "--split-string")
        return " ".join([*split, *options.operands]) if split else None
    if name not in SHELLS:
        return None
    options = Options(args, "-o -O --rcfile --init-file", in_order=True)
    if options.has("-c"):
        return options.operands[0] if options.operands else None
    return stdin if options.has("-s") or not options.operands else None


def _actions(command: ShellCommand) -> list[Statement]:
    actions: list[Statement] = []
    is_open = False
    for word in command.args:
        if is_open and word not in (";", "+"):
            actions[-1].words.append(word)
            continue
        is_open = word in _ACTIONS[command.name]
        if is_open:
            actions.append(Statement("", command.subshell))
    return actions
