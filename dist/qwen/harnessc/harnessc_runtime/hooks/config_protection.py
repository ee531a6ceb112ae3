"""Stops a change to an existing linter or formatter config, the easy way to make a check pass."""

from __future__ import annotations

import os

from harnessc_runtime.events import Verdict
from harnessc_runtime.hooks import inputs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from harnessc_runtime.call import Call
    from harnessc_runtime.events import Event
    from harnessc_runtime.shell import Command

_NAMES = ("biome.json", "biome.jsonc", "ruff.toml", ".ruff.toml", ".shellcheckrc")
_STEMS = (
    *(".eslintrc", "eslint.config", ".prettierrc", "prettier.config", ".stylelintrc", "stylelint.config"),
    *(".markdownlint", ".markdownlintrc", ".markdownlint-cli2"),
)
_EXTENSIONS = ("js", "cjs", "mjs", "ts", "cts", "mts", "json", "jsonc", "json5", "yml", "yaml", "toml")


def handle(event: Event, call: Call) -> Verdict | None:
    is_shell = event.tool.lower() in inputs.SHELL_TOOLS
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

    folder = event.cwd or call.project
    for command in shell.parse(inputs.text(event.input, "command")).commands:
        operands = shell.Options(command.args).operands
        written = [redirect.target for redirect in command.redirects if ">" in redirect.operator]
        if command.name == "cd" and operands and len(folder) < 4096:
            folder = inputs.resolve(operands[0], folder)
        elif command.name == "cp":
            written += operands[-1:]
        elif _changes_its_operands(command, shell.Options(command.args, "-e -f -i? -I? -M?").has("-i", "--in-place")):
            written += operands
        yield from (inputs.resolve(word, folder) for word in written)


def _changes_its_operands(command: Command, in_place: bool) -> bool:
    return command.name in ("rm", "mv", "tee", "truncate") or (command.name in ("sed", "perl") and in_place)
