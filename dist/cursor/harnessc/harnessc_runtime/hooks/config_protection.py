"""Stops a change to an existing linter or formatter config, the easy way to make a check pass."""

from __future__ import annotations

import os
from collections.abc import Iterator

from harnessc_runtime.hooks import inputs
from harnessc_runtime.lib.call import Call
from harnessc_runtime.lib.events import SHELL_TOOLS, Event, Verdict

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harnessc_runtime.shell import ShellCommand, Word

_NAMES = ("biome.json", "biome.jsonc", "ruff.toml", ".ruff.toml", ".shellcheckrc")
_STEMS = (
    *(".eslintrc", "eslint.config", ".prettierrc", "prettier.config", ".stylelintrc", "stylelint.config"),
    *(".markdownlint", ".markdownlintrc", ".markdownlint-cli2"),
)
_EXTENSIONS = ("js", "cjs", "mjs", "ts", "cts", "mts", "json", "jsonc", "json5", "yml", "yaml", "toml")
_CHANGERS = "rm unlink tee truncate remove-item set-content add-content out-file"
_EDITORS = {"sed": "-e -f -i?", "gsed": "-e -f -i?", "perl": "-e -E -i? -I? -M? -m?"}  # With their valued options.
_COPIERS = ("cp", "mv", "ln")
_STREAMS = ("1", "2", "/dev/null")
_MAX_MATCHES = 5000


def handle(event: Event, call: Call) -> Verdict | None:
    is_shell = event.tool.lower() in SHELL_TOOLS
    for path in _shell_targets(event, call) if is_shell else inputs.edited_paths(event, call):
        if os.path.lexists(path) and (_is_config(path) or _is_config(os.path.realpath(path))):
            return Verdict(
                deny=f"{inputs.shown(inputs.relative(path, call.project))} is a linter or formatter config, and is "
                "protected. Fix the code that the check reports. If the config itself is wrong, tell the user."
            )
    return None


def _is_config(path: str) -> bool:
    name = os.path.basename(path).lower()
    stem, _, extension = name.rpartition(".")
    return name in _NAMES or name in _STEMS or (stem in _STEMS and extension in _EXTENSIONS)


def _shell_targets(event: Event, call: Call) -> Iterator[str]:
    from harnessc_runtime import shell

    script = shell.parse(inputs.command_line(event))
    if not any(_written(each) for command in script.commands for each in shell.reached(command)):
        return
    from harnessc_runtime.shell import folders

    for command, folder in folders.located(script, event.cwd or call.project, call.env):
        for word in (word for each in shell.reached(command) for word in _written(each)):
            path = folders.path_in(folder, word, call.env)
            yield path
            if word.globs and path.startswith(os.path.join(call.project, "")):
                yield from _matches(path, call.project)


def _written(command: ShellCommand) -> list[Word]:
    """The words that may name a file which the command changes, replaces or removes."""
    from harnessc_runtime import shell

    name, args = command.name, command.args
    if (git := shell.git(command)) and git.subcommand in ("rm", "mv") and not git.globals.has("-C"):
        name, args = git.subcommand, git.args
    options = shell.Options(args, _EDITORS.get(name, "-t --target-directory" if name in _COPIERS else ""))
    written = [each.target for each in command.redirects if ">" in each.operator and each.target not in _STREAMS]
    if name in _CHANGERS.split() or (name in _EDITORS and options.has("-i", "--in-place")):
        written += options.operands
    elif name in _COPIERS and options.operands and not options.has("-n", "--no-clobber"):
        *sources, target = [*options.operands, *map(shell.Word, options.values("-t", "--target-directory"))]
        inside = [shell.Word(os.path.join(target, os.path.basename(source))) for source in sources]
        written += [target, *inside, *(sources if name == "mv" else ())]
    return written


def _matches(pattern: str, project: str) -> Iterator[str]:
    from glob import escape, iglob
    from itertools import islice

    from harnessc_runtime.lib.globs import BraceLimit, expand_braces

    try:
        spellings = expand_braces(inputs.relative(pattern, project))
    except BraceLimit:
        return
    for spelling in spellings:
        yield from islice(iglob(os.path.join(escape(project), spelling)), _MAX_MATCHES)
