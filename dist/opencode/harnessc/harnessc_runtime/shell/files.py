"""The files that a line names to programs which are known to read, write or change them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice, takewhile

from harnessc_runtime.lib import Any, globs, state
from harnessc_runtime.lib.events import CHANGE, READ, WRITE
from harnessc_runtime.shell.commands import FED_WITH_FILES, Script, ShellCommand
from harnessc_runtime.shell.folders import located
from harnessc_runtime.shell.lexer import Word
from harnessc_runtime.shell.options import Git, Options

MOST_FILES = 20_000

Use = tuple[str, str]

# What a program does to each of its operands, and its options that take a value.
_PLAIN: dict[str, tuple[tuple[str, ...], str]] = {
    **dict.fromkeys(
        "base32 base64 bat batcat cat cmp column comm expand fmt fold gc get-content hd hexdump less md5sum more "
        "nl od paste pr rev sdiff sha1sum sha256sum shasum strings tac uniq view wc xxd zcat".split(),
        ((READ,), ""),
    ),
    **dict.fromkeys(("head", "tail"), ((READ,), "-n -c")),
    **dict.fromkeys(("ed", "emacs", "nano", "nvim", "vi", "vim"), ((READ, WRITE), "")),
    **dict.fromkeys(("add-content", "out-file", "set-content", "sponge", "tee"), ((WRITE,), "")),
    **dict.fromkeys("chgrp chmod chown mkdir remove-item rm rmdir shred touch unlink".split(), ((CHANGE,), "")),
    "cut": ((READ,), "-b -c -d -f"),
    "diff": ((READ,), "-x -I -U --exclude"),
    "tar": ((READ,), "-C --exclude"),
    "sort": ((READ,), "-k -o -t"),
    "truncate": ((WRITE,), "-s"),
    "git blame": ((READ,), "-L"),
    **dict.fromkeys(("git restore", "git rm"), ((CHANGE,), "-s --source")),
}
_OPEN_NO_FOLDER = ("cat", "head", "tail", "wc")  # So `wc -l *` may pass over one that is denied.
_NAMES_ONLY = ("--stat", "--numstat", "--shortstat", "--name-only", "--name-status", "--quiet")
# Their first operand is a program: the options that give it in another way, and the others that take a value.
_SCRIPTED = {
    **dict.fromkeys(("awk", "gawk", "mawk"), ("-f", "-F -v")),
    **dict.fromkeys(("sed", "gsed"), ("-e -f --expression --file", "-i?")),
    "jq": ("-f --from-file", "-L --indent"),
    "yq": ("--from-file", "-I -o -p --indent --input-format --output-format"),
    "perl": ("-e -E", "-i? -I -M"),
}
_COPIERS = {
    **dict.fromkeys(("copy-item", "cp", "install", "ln", "rsync", "scp"), (READ,)),
    **dict.fromkeys(("git mv", "move-item", "mv"), (READ, CHANGE)),
}
_SEARCHERS = ("egrep", "fgrep", "git grep", "grep", "rg", "select-string", "sls")
_SENDERS = "-d --data --data-binary --json"
_PATCHED = r"(?m)^--- (?:a/)?(\S+).*\n\+\+\+ (?:b/)?(\S+)"
_VARIABLE = r"\$(?:(\w+)|\{(\w+)\})"


def used(script: Script, start: str, env: Mapping[str, str]) -> Iterator[Use]:
    """Each use with its absolute path. Raises ValueError where patterns name more than MOST_FILES."""
    values = {name: [env[name]] for name in ("HOME", "CLAUDE_PROJECT_DIR") if name in env}
    found: list[str] = []  # What the last command that lists files may hand to the next.
    budget = MOST_FILES
    for command, folder in located(script, start, env):
        folder = folder or start
        values.update({name: [value] for name, value in command.settings.items()}, PWD=[folder])
        if command.name == "for" and command.args[1:2] == ["in"]:
            values[command.args[0]] = [*command.args[2:]]
        name, args = command.name, command.args
        inside = folder  # git runs elsewhere, and its redirections do not.
        if name == "git":
            git = Git(args)
            name, args, inside = f"git {git.subcommand}", git.args, os.path.join(folder, *git.globals.values("-C"))
        if command.wrappers & FED_WITH_FILES:
            args = [each for arg in args for each in (map(Word, found) if arg == "{}" else [arg])]
            args += map(Word, found if "{}" not in command.args else ())
        elif name == "find" or not command.piped:
            found = _listed(command, folder)
        by_program = [*_by_program(name, args, inside), *_patched(name, command)]
        skips_folders = name in _OPEN_NO_FOLDER or (name == "grep" and _search(name, args).depth == 0)
        for base, uses in ((folder, _redirected(command)), (inside, by_program)):
            for use, word in uses:
                for path in _paths(word, base, values, env):
                    if (budget := budget - 1) < 0:
                        raise ValueError(f"it names more than {MOST_FILES} files, so give it fewer at a time")
                    if not (skips_folders and os.path.isdir(path)):
                        yield use, path


def singled_out(folder: str, patterns: Iterable[str]) -> Iterator[str]:
    """The files that a search's filters ask for by name, as `.env*` does and `*.py` does not."""
    for pattern in (each.removeprefix("**/") for written in patterns for each in globs.expand_braces(written)):
        if globs.is_literal(pattern):
            yield os.path.join(folder, pattern)
        elif not pattern.startswith(("*", "!")):
            yield from _matching(folder, pattern)


def _listed(command: ShellCommand, folder: str) -> list[str]:
    if command.name in ("echo", "ls", "printf"):
        return [*Options(command.args).operands]
    if not _lists_files(command.name, command.args):
        return []
    search = _search(command.name, command.args)
    roots = [os.path.join(folder, root) for root in search.roots or ["."]]
    return roots + [path for root in roots for names in search.includes for path in singled_out(root, names)]


def _lists_files(name: str, args: list[Word]) -> bool:
    return name == "find" or (name == "rg" and "--files" in args)


def _search(name: str, args: list[Word]) -> Any:
    from harnessc_runtime.shell.search_programs import READERS

    return READERS[name](args)


def _patched(name: str, command: ShellCommand) -> Iterator[Use]:
    """The files of a patch that the line itself holds."""
    texts = (*command.args, *(redirect.body for redirect in command.redirects))
    if name == "apply_patch":
        from harnessc_runtime.lib import patch

        edits = (given for text in texts for _, given in patch.calls(text))
        yield from ((CHANGE if each.get("deleted") else WRITE, Word(each["file_path"])) for each in edits)
    elif name in ("patch", "git apply") and not Options(command.args).has("--check", "--dry-run"):
        yield from ((WRITE, Word(path)) for text in texts for paths in re.findall(_PATCHED, text) for path in paths)


def _redirected(command: ShellCommand) -> Iterator[Use]:
    for redirect in command.redirects:
        is_descriptor = redirect.operator.endswith("&") and (redirect.target.isdigit() or redirect.target == "-")
        if not (is_descriptor or redirect.operator.startswith("<<") or redirect.target == "/dev/null"):
            yield from (
                (use, redirect.target) for sign, use in (("<", READ), (">", WRITE)) if sign in redirect.operator
            )


def _by_program(name: str, args: list[Word], folder: str) -> Iterable[Use]:
    if name in (".", "source"):
        return [(READ, word) for word in args[:1]]
    if name in _PLAIN:
        uses, valued = _PLAIN[name]
        options = Options(args, valued)
        if name.startswith("git ") and options.has("--cached", "--staged") and CHANGE in uses:
            return []
        written = [(WRITE, word) for word in options.values("-o") if name == "sort"]
        return [(use, word) for word in options.operands for use in uses] + written
    if name in _SCRIPTED:
        return _scripted(name, args)
    if name in _COPIERS:
        return _copied(_COPIERS[name], Options(args, "-e -m -t --exclude --target-directory"), folder)
    if name in ("git cat-file", "git checkout", "git diff", "git log", "git show"):
        return _by_revision(name, Options(args, "-b -B -G -S -n --grep"), folder)
    if name in _SEARCHERS and not _lists_files(name, args):
        search = _search(name, args)
        filters = [pattern for patterns in search.includes for pattern in patterns]
        named = [path for root in search.roots or ["."] for path in singled_out(os.path.join(folder, root), filters)]
        return [(READ, word) for word in (*search.roots, *named)]
    return _OTHERS[name](args) if name in _OTHERS else []


def _scripted(name: str, args: list[Word]) -> Iterator[Use]:
    giving, valued = _SCRIPTED[name]
    named = {at + step for at, arg in enumerate(args) if arg in ("--arg", "--argjson") for step in (1, 2)}
    # BSD's sed has `-i ''`.
    options = Options([arg for at, arg in enumerate(args) if arg and at not in named], f"{giving} {valued}")
    has_verb = name == "yq" and options.operands[:1] in (["e"], ["eval"], ["ea"], ["eval-all"])
    uses = (READ, WRITE) if options.has("-i", "--in-place", "--inplace") else (READ,)
    operands = options.operands[has_verb + (not options.has(*giving.split())) :]
    yield from ((use, word) for word in operands for use in uses)


def _by_revision(name: str, options: Options, folder: str) -> list[Use]:
    """As for git itself, a word before `--` is a branch or a commit unless a file has that name."""
    if not options.has("-p", "--patch") and (name == "git log" or options.has(*_NAMES_ONLY)):
        return []
    paths: list[str] = [*(options.after_dashes or ())]
    for word in options.operands[: len(options.operands) - len(paths)]:
        if ":" in word:
            paths.append(word.partition(":")[2])
        elif word.globs or word.expands or os.path.lexists(os.path.join(folder, word)):
            paths.append(word)
    return [(CHANGE if name == "git checkout" else READ, path) for path in paths]


def _copied(uses: Sequence[str], options: Options, folder: str) -> Iterator[Use]:
    sources: list[str] = [*options.operands]
    for target in options.values("-t", "--target-directory") or ([sources.pop()] if len(sources) > 1 else []):
        if os.path.isdir(os.path.join(folder, target)):
            yield from ((WRITE, os.path.join(target, os.path.basename(source))) for source in sources)
        else:
            yield WRITE, target
    yield from ((use, source) for source in sources for use in uses)


def _dd(args: list[Word]) -> list[Use]:
    return [(use, arg[3:]) for arg in args for key, use in (("if=", READ), ("of=", WRITE)) if arg.startswith(key)]


def _curl(args: list[Word]) -> list[Use]:
    options = Options(args, f"{_SENDERS} -F -T -o --form --upload-file --output")
    sent = [value[1:] for value in options.values(*_SENDERS.split()) if value.startswith("@")]
    sent += [value.partition("=@")[2].partition(";")[0] for value in options.values("-F", "--form")]
    read = filter(None, sent + options.values("-T", "--upload-file"))
    return [(READ, word) for word in read] + [(WRITE, word) for word in options.values("-o", "--output")]


def _wget(args: list[Word]) -> list[Use]:
    options = Options(args, "-O --output-document --post-file")
    written = options.values("-O", "--output-document")
    return [(READ, word) for word in options.values("--post-file")] + [(WRITE, word) for word in written]


def _gzip(args: list[Word]) -> list[Use]:
    options = Options(args)
    uses = (READ,) if options.has("-c", "-k", "--stdout", "--keep") else (READ, WRITE)
    return [(use, word) for word in options.operands for use in uses]


def _zip(args: list[Word]) -> list[Use]:
    """All the names after `-x` are left out."""
    return [(READ, word) for word in Options([*takewhile(lambda arg: arg not in ("-x", "--exclude"), args)]).operands]


_OTHERS = {"curl": _curl, "dd": _dd, "gzip": _gzip, "wget": _wget, "zip": _zip}


def _paths(word: str, folder: str, values: Mapping[str, Sequence[str]], env: Mapping[str, str]) -> Iterator[str]:
    texts, is_pattern = [word], not isinstance(word, Word) or word.globs or word.expands
    for match in islice(re.finditer(_VARIABLE, word), 4) if "$" in word else ():
        known = values.get(match[1] or match[2], [match[0]])
        texts = list(islice((text.replace(match[0], value, 1) for text in texts for value in known), MOST_FILES + 1))
    for text in texts:
        for each in _unbraced(text) if is_pattern else [text]:
            each = state.expand_home(each, env)
            is_literal = not is_pattern or globs.is_literal(each)
            yield from [os.path.join(folder, each)] if is_literal else _matching(folder, each)


def _unbraced(text: str) -> list[str]:
    try:
        return globs.expand_braces(text, count=1024)
    except globs.BraceLimit:
        raise ValueError("its braces expand to too many names") from None


def _matching(folder: str, pattern: str) -> Iterator[str]:
    """As the shell expands it, which leaves a pattern that matches nothing as it is."""
    import glob

    matched = list(islice(glob.iglob(os.path.join(glob.escape(folder), pattern)), MOST_FILES + 1))
    return iter(matched or [os.path.join(folder, pattern)])
