"""Which lines only read. An allow-list: an unknown program, option spelling or construct is taken to write."""

from __future__ import annotations

import re

from harnessc_runtime.shell.commands import FIND_ACTIONS, KEYWORDS, SHELLS, Script, ShellCommand
from harnessc_runtime.shell.lexer import Redirect, Word
from harnessc_runtime.shell.options import Git, Options

# No argument makes these write or execute.
_HARMLESS = (
    "basename cat cd cmp column comm cut df diff dirname du echo egrep false fgrep fold grep head id jq ls md5sum nl "
    "od paste pwd readlink realpath rev seq sha1sum sha256sum sleep stat tac tail tr true type uname wc which whoami"
)
_UNSAFE_OPTIONS = {
    "[": "-v",
    "fd": "-x -X --exec --exec-batch",
    "file": "-C --compile",
    "printf": "-v",
    "rg": "-z --pre --hostname-bin --search-zip",
    "sort": "-o -T --output --compress-program --temporary-directory",
    "test": "-v",
    "tree": "-o -R",
}
_UNSAFE_FIND = (*FIND_ACTIONS, "-delete", "-fprint", "-fprint0", "-fprintf", "-fls")
_GIT_READERS = (
    "blame cat-file check-ignore describe diff diff-tree for-each-ref grep log ls-files ls-tree merge-base name-rev "
    "rev-list rev-parse shortlog show show-ref status"
)
_GIT_UNSAFE = ("--output", "--open-files-in-pager", "--ext-diff", "--help")
# Subcommands that also write, with every word that leaves them a listing.
_GIT_LISTINGS = {
    "branch": "-a -r -v -vv --all --remotes --verbose --list --show-current --contains --merged --no-merged --no-color",
    "remote": "-v --verbose",
    "tag": "-l -n --list --contains --merged",
}
_GIT_FILTERS = ("--list", "-l", "--contains", "--merged", "--no-merged")  # With one, a name is looked up and not made.
_GIT_READING_VERBS = ("stash list", "stash show", "worktree list", "remote get-url", "submodule status")
_PREFIX_WORDS = (*KEYWORDS, *SHELLS, "-c", "-lc", "command", "env", "time", "timeout", "xargs", "-0", "-r", "-n", "-n1")
_HARMLESS_PREFIX = r"\d+[smh]?|(?:LC_ALL|LANG|NO_COLOR|TZ)=[\w.-]*|(?:GIT_)?PAGER=(?:cat)?"

# Seds disagree on whether a slash inside brackets ends a regex, so none may stand there.
_SED_TEXT = r"(?:[^/\\\[\n]|\\[^\n]|\[\^?[^/\\\]\[^\n][^/\\\]\[\n]*\])*"
_SED_ADDRESS = rf"(?:\d+(?:~\d+)?|\$|\+\d+|/{_SED_TEXT}/)"
_SED_STEP = rf" *(?:{_SED_ADDRESS}(?:,{_SED_ADDRESS})? *)?!?(?:[pdq=]|s/{_SED_TEXT}/{_SED_TEXT}/[gpI\d]*) *"


def only_reads(script: Script) -> bool:
    is_plain = script.closed and not (script.too_complex or script.substitutes)
    return is_plain and all(map(command_reads, script.commands))


def command_reads(command: ShellCommand) -> bool:
    if not all(map(redirect_reads, command.redirects)) or not _prefix_is_harmless(command):
        return False
    if not command.argv:
        return True
    name = _system_program(command.argv[0])
    if name in _HARMLESS.split():
        return True
    # From here on the arguments matter, so each must be known.
    if "xargs" in command.wrappers or any(map(_may_become_an_option, command.args)):
        return False
    if name in _UNSAFE_OPTIONS:
        return not _mentions(command.args, *_UNSAFE_OPTIONS[name].split())
    return name in _JUDGES and _JUDGES[name](command.args)


def _system_program(word: str) -> str:
    return word.removeprefix("/usr/bin/") if word.startswith("/usr/") else word.removeprefix("/bin/")


def _prefix_is_harmless(command: ShellCommand) -> bool:
    words = command.prefix
    if not command.argv and words[-2:-1] in (["-c"], ["-lc"]):  # The script's own commands are judged apart.
        if words[-1].expands or words[-1].globs:
            return False
        words = words[:-1]
    return all(_system_program(word) in _PREFIX_WORDS or re.fullmatch(_HARMLESS_PREFIX, word) for word in words)


def redirect_reads(redirect: Redirect) -> bool:
    target = redirect.target
    if redirect.operator.startswith("<<") or target == "/dev/null":
        return True
    if redirect.operator in (">&", "<&"):
        return target.isdigit() or target == "-"
    return redirect.operator == "<" and not target.expands and not target.startswith("/dev/")


def _may_become_an_option(word: Word) -> bool:
    return word.expands or (word.globs and word[0] in "-*?[{" and not re.match(r"--[\w-]+=", word))


def _mentions(args: list[Word], *flags: str) -> bool:
    # `--` may be another option's value, so it ends nothing here.
    return Options([arg for arg in args if arg != "--"]).has_abbreviated(*flags)


def _git_reads(args: list[Word]) -> bool:
    git = Git(args)
    if any(flag not in ("-C", "-P", "--no-pager", "--no-optional-locks") for flag, _ in git.globals.pairs):
        return False
    if git.subcommand in _GIT_READERS.split() or " ".join([git.subcommand, *git.args[:1]]) in _GIT_READING_VERBS:
        return not _mentions(git.args, *_GIT_UNSAFE, *["-O"] * (git.subcommand == "grep"))
    takes_names = any(arg in _GIT_FILTERS for arg in git.args)
    words = {arg for arg in git.args if arg.startswith("-") or not takes_names}
    return git.subcommand in _GIT_LISTINGS and words <= set(_GIT_LISTINGS[git.subcommand].split())


def _sed_reads(args: list[Word]) -> bool:
    options = Options(args, "-e")
    if any(flag not in ("-e", "-n", "-E", "-r", "--quiet") for flag, _ in options.pairs):
        return False
    scripts = options.values("-e") or options.operands[:1]
    # Without GNU's reordering, a first operand that precedes `-e` is the script.
    if options.has("-e") and options.operands and args[-len(options.operands) :] != options.operands:
        return False
    return all(len(script) < 1000 and re.fullmatch(rf"{_SED_STEP}(?:;{_SED_STEP})*;?", script) for script in scripts)


def _uniq_reads(args: list[Word]) -> bool:
    files = Options(args, "-f -s -w", in_order=True).operands  # A second one is written.
    return len(files) < 2 and not any(file.globs for file in files)


def _find_reads(args: list[Word]) -> bool:
    return not any(arg in _UNSAFE_FIND for arg in args)


_JUDGES = {"find": _find_reads, "git": _git_reads, "sed": _sed_reads, "uniq": _uniq_reads}
