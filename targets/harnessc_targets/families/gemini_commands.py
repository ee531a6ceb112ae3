"""The template syntax of Gemini CLI, which Qwen Code inherited: `{{args}}`, `!{command}`, `@{file}` and `${input}`.

None of it has an escape, so text that looks like it is changed in the way least likely to change its meaning.
"""

import re
from dataclasses import replace
from itertools import accumulate

from harnessc_ir import Command, Grade, Part, PartKind
from harnessc_targets.emit.body import shell_in_words
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import Emitting
from harnessc_targets.spec.target import Syntax, Trap


def respelt_variable(match: re.Match[str]) -> str:
    """A name in capitals is taken for a shell's, and any other for one in a JavaScript template."""
    name = match[1]
    return f"${{{name}:-}}" if name == name.upper() else f"${{ {name} }}"


AGENT_INPUT = Trap(
    re.compile(r"\$\{(\w+)\}", re.ASCII), respelt_variable, "fails to start an agent whose prompt has '${name}'"
)

COMMAND = Syntax(
    spellings={PartKind.ARGUMENTS: "{{args}}", PartKind.SHELL: "!{{}}", PartKind.PACK_ROOT: ""},
    traps=(
        Trap(re.compile(r"([!@])\{"), r"\1\\{", "would run or inline what follows '!{' or '@{'"),
        Trap(re.compile(r"\{\{args\}\}"), "{{ args }}", "would put the arguments in place of this text"),
    ),
)

# A double-quoted placeholder would gain literal quotes, as the harness quotes the arguments for the shell itself.
_QUOTED_ARGUMENTS = re.compile(r"""(["'])\$ARGUMENTS\1""")
_NOT_INJECTABLE = re.compile(r"[!@](?:\{|\$ARGUMENTS)|\{\{args\}\}|\$ARGUMENTS\[|(?<!\\)\$\d")


def injectable(plan: Plan, command: Command, refused: tuple[str, ...] = ()) -> Emitting[Command]:
    """The command without the placeholders, and the joints between parts, that the harness would misread.

    `refused` is shell syntax for which the harness would turn down the whole command.
    """
    title, parts = plan.target.title, list[Part]()
    for part in command.body:
        if part.kind is PartKind.SHELL:
            parts += yield from _shell(plan, command, part, refused)
            continue
        if part.kind is PartKind.ARGUMENTS and parts and _spelt(parts[-1]).endswith(("!", "@")):
            message = f"{title} would read the arguments after '!' or '@' as a command or a file, so a space parts them"
            yield plan.loss(command, "body", Grade.APPROXIMATED, message, part.location)
            parts.append(Part(PartKind.TEXT, " ", part.location))
        parts.append(part)
    return replace(command, body=tuple(parts))


def _spelt(part: Part) -> str:
    return part.text if part.kind is not PartKind.ESCAPED else part.value


def _shell(plan: Plan, command: Command, part: Part, refused: tuple[str, ...]) -> Emitting[list[Part]]:
    depths = list(accumulate((char == "{") - (char == "}") for char in part.value)) or [0]
    found = next((f"'{syntax}'" for syntax in refused if syntax in part.value), "")
    if not found and min(depths) >= 0 and depths[-1] == 0 and not _NOT_INJECTABLE.search(part.value):
        return [replace(part, value=_QUOTED_ARGUMENTS.sub("$ARGUMENTS", part.value))]
    cause = found or "these braces or numbered arguments"
    message = f"{plan.target.title} cannot run a command with {cause}, so the model is asked to"
    yield plan.loss(command, part.kind, Grade.APPROXIMATED, message, part.location)
    return shell_in_words(part)
