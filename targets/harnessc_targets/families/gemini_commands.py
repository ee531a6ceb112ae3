"""The template syntax of Gemini CLI, which Qwen Code inherited: `{{args}}`, `!{command}`, `@{file}` and `${input}`.

None of it has an escape, so text that looks like it is changed in the way least likely to change its meaning.
"""

import re
from dataclasses import replace
from itertools import accumulate, pairwise

from harnessc_ir import Body, Command, Grade, Part, PartKind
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


def import_trap(path: str, danger: str) -> Trap:
    """In a context file, '@' and a `path` at the start of a word is an import, unless it is between backticks."""
    pattern = re.compile(r"(?P<run>`{1,16})[\s\S]*?(?P=run)|(?<!\S)(?P<word>@" + path + r"(?:[^\s`]*[\w/])?)")
    return Trap(pattern, lambda match: f"`{match[0]}`" if match["word"] else match[0], danger)


COMMAND = Syntax(
    spellings={PartKind.ARGUMENTS: "{{args}}", PartKind.SHELL: "!{{}}", PartKind.PACK_ROOT: ""},
    traps=(
        Trap(re.compile(r"([!@])\{"), r"\1\\{", "would run or inline what follows '!{' or '@{'"),
        Trap(re.compile(r"\{\{args\}\}"), "{{ args }}", "would put the arguments in place of this text"),
    ),
)


def injectable(plan: Plan, command: Command, refused: tuple[str, ...] = ()) -> Emitting[Command]:
    """The command without the placeholders, and the joints between parts, that the harness would misread.

    `refused` is shell syntax for which the harness would turn down the whole command.
    """
    title, parts = plan.target.title, list[Part]()
    for written in command.body:
        for part in (
            (yield from _shell(plan, command, written, refused)) if written.kind is PartKind.SHELL else [written]
        ):
            if parts and _is_misread_joint(parts[-1], part):
                danger = "would read the arguments after '!' or '@' as a command or a file"
                message = f"{title} {danger}, so a space parts them"
                yield plan.loss(command, "body", Grade.APPROXIMATED, message, part.location)
                parts.append(Part(PartKind.TEXT, " ", part.location))
            parts.append(part)
    return replace(command, body=tuple(parts))


def _is_misread_joint(before: Part, after: Part) -> bool:
    return after.kind is PartKind.ARGUMENTS and before.text.endswith(("!", "@"))


def _shell(plan: Plan, command: Command, part: Part, refused: tuple[str, ...]) -> Emitting[list[Part]]:
    depths = list(accumulate((char == "{") - (char == "}") for char in part.value)) or [0]
    found = next((f"'{syntax}'" for syntax in refused if syntax in part.value), "")
    is_misread = any(trap.pattern.search(part.value) for trap in COMMAND.traps) or any(
        _is_misread_joint(*pair) for pair in pairwise(part.inner)
    )
    if not found and min(depths) >= 0 and depths[-1] == 0 and not is_misread:
        return [replace(part, inner=_unquoted(part.inner))]
    cause = found or "these braces"
    message = f"{plan.target.title} cannot run a command with {cause}, so the model is asked to"
    yield plan.loss(command, part.kind, Grade.APPROXIMATED, message, part.location)
    return shell_in_words(part)


def _unquoted(command: Body) -> Body:
    """Quoted arguments would gain literal quotes, as the harness quotes them for the shell itself."""
    parts = list(command)
    for index in range(1, len(parts) - 1):
        before, part, after = parts[index - 1 : index + 2]
        if part.kind is PartKind.ARGUMENTS and before.text[-1:] == after.text[:1] in ("'", '"'):
            parts[index - 1] = replace(before, text=before.text[:-1])
            parts[index + 1] = replace(after, text=after.text[1:])
    return tuple(parts)
