"""An asset's body in a harness's syntax: placeholders respelt, links moved, and misreadable text made safe."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from urllib.parse import quote

from harnessc_ir import Asset, Grade, Kind, Loss, Part, PartKind, plain_text
from harnessc_ir.diagnostics import Cursor
from harnessc_ir.nodes.body import without_mentions
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting
from harnessc_targets.spec.target import Syntax, Trap

_LITERAL = Syntax()
_MOST_TOLD = 100
_AFTER_PATH = re.compile(r"(\?|(?<!&)#)")  # In `&#32;` the sign starts no fragment.
_IN_WORDS = {
    PartKind.ARGUMENTS: "<the user's arguments>",
    PartKind.ARGUMENT: "<argument {}>",
    PartKind.SHELL: "(run `{}` and use its output)",
    PartKind.SKILL_DIR: "<this skill's folder>",
    PartKind.PROJECT_DIR: "<the project's root folder>",
    PartKind.SESSION_ID: "<this session's id>",
}


def body_text(plan: Plan, asset: Asset) -> Emitting[str]:
    if plan.stays(asset):
        return plain_text(asset.body)
    return (yield from _text(plan, asset, without_mentions(asset.body), _syntax(plan, asset)))


def _syntax(plan: Plan, asset: Asset) -> Syntax:
    target, placement = plan.target, plan.placement(asset)
    if placement.on_touch:
        return _LITERAL
    if asset.kind is Kind.RULE and placement.form is Kind.SKILL and target.lowered_rule_syntax:
        return target.lowered_rule_syntax
    return (placement.explicit and target.explicit_syntax) or target.syntax.get(placement.form, _LITERAL)


def _text(plan: Plan, asset: Asset, parts: Iterable[Part], syntax: Syntax) -> Emitting[str]:
    pieces, told = [], defaultdict[str, int](int)
    for part in parts:
        if part.kind is PartKind.TEXT:
            text, is_live = part.text, False
        else:
            text, is_live = yield from _SPELLERS.get(part.kind, _placeholder)(plan, asset, part, syntax)
        for trap in () if is_live else syntax.traps:
            if trap.pattern.search(text):
                text = yield from _defused(plan, asset, part, text, trap, told)
        pieces.append(text)
    return "".join(pieces)


# Each speller gives the new text, and whether that is the harness's own syntax, which no trap may touch.
_Spelt = Emitting[tuple[str, bool]]


def _placeholder(plan: Plan, asset: Asset, part: Part, syntax: Syntax) -> _Spelt:
    if part.kind in syntax.as_written:
        return part.text, True
    if part.kind is PartKind.ESCAPED:
        return part.value, False
    is_native = part.kind in syntax.spellings
    first = syntax.first_argument if is_native else 1
    value = str(int(part.value) + first) if part.kind is PartKind.ARGUMENT else part.value
    if is_native:
        return syntax.spellings[part.kind].replace("{}", value), True
    yield _put_into_words(plan, asset, part)
    return _IN_WORDS[part.kind].replace("{}", value), False


def _put_into_words(plan: Plan, asset: Asset, part: Part) -> Loss:
    message = f"{plan.target.title} does not expand this placeholder here, so it is put into words"
    return plan.loss(asset, part.kind, Grade.APPROXIMATED, message, part.location)


def _variable(plan: Plan, asset: Asset, part: Part, syntax: Syntax) -> _Spelt:
    if part.kind not in syntax.as_written:
        yield plan.loss(
            asset, part.kind, Grade.DROPPED, f"{plan.target.title} does not set this variable", part.location
        )
    return part.text, part.kind in syntax.as_written


def _shell(plan: Plan, asset: Asset, part: Part, syntax: Syntax) -> _Spelt:
    """A command is run only if the harness can fill in all that it holds."""
    kinds = {part.kind, *(inner.kind for inner in part.inner)} - {PartKind.TEXT, PartKind.ESCAPED}
    lacks_root = PartKind.PACK_ROOT in kinds and not plan.layout.text_root
    if lacks_root or not kinds <= syntax.as_written | syntax.spellings.keys():
        yield _put_into_words(plan, asset, part)
        # The one loss covers `$ARGUMENTS` too.
        request = [
            Part(PartKind.TEXT, _IN_WORDS[each.kind], each.location) if each.kind is PartKind.ARGUMENTS else each
            for each in shell_in_words(part)
        ]
        return (yield from _text(plan, asset, request, syntax)), True
    command = yield from _text(plan, asset, part.inner, syntax)
    if part.kind in syntax.as_written:
        return part.text.replace(part.value, command, 1), True
    return syntax.spellings[part.kind].replace("{}", command), True


def shell_in_words(part: Part, words: str = _IN_WORDS[PartKind.SHELL]) -> list[Part]:
    """A shell command as a request to the model. The words join the command's text, so that a trap sees both."""
    before, _, after = words.partition("{}")
    parts = [Part(PartKind.TEXT, before, part.location)]
    for each in (*part.inner, Part(PartKind.TEXT, after, part.location)):
        if each.kind is parts[-1].kind is PartKind.TEXT:
            parts[-1] = replace(parts[-1], text=parts[-1].text + each.text)
        else:
            parts.append(each)
    return parts


def _relative(plan: Plan, asset: Asset, destination: str) -> str:
    return _way("" if _starts_at_root(plan, asset) else plan.placement(asset).path.rpartition("/")[0], destination)


def _starts_at_root(plan: Plan, asset: Asset) -> bool:
    """The model is given the text and not its file, so in a project a path starts where the project does."""
    placement = plan.placement(asset)
    return plan.layout.scope is Scope.PROJECT and (placement.in_context or placement.on_touch)


@lru_cache(maxsize=4_096)
def _way(folder: str, destination: str) -> str:
    return posixpath.relpath(f"/{destination}", f"/{folder}")


def _link(plan: Plan, asset: Asset, part: Part, syntax: Syntax) -> _Spelt:
    yield from ()
    if not part.value:
        return part.text, False
    path, *rest = _AFTER_PATH.split(part.text, 1)
    moved = _relative(plan, asset, plan.destination(part.value))
    return (part.text if posixpath.normpath(path) == moved else quote(moved) + "".join(rest)), False


def _file(plan: Plan, asset: Asset, part: Part, syntax: Syntax) -> _Spelt:
    moved = _relative(plan, asset, plan.destination(part.value))
    if part.kind in syntax.as_written:
        return (part.text if posixpath.normpath(part.text[1:]) == moved else f"@{moved}"), True
    message = f"{plan.target.title} does not inline a file of the pack, so the text links to it"
    yield plan.loss(asset, part.kind, Grade.APPROXIMATED, message, part.location)
    return f"[{part.text[1:]}]({quote(moved)})", False


def _pack_root(plan: Plan, asset: Asset, part: Part, syntax: Syntax) -> _Spelt:
    # A variable that names no file of the pack is usually only being explained, so it stays.
    if not part.value:
        if part.kind not in syntax.as_written or not plan.layout.text_root:
            message = f"{plan.target.title} does not set this variable, and it names no file of the pack"
            yield plan.loss(asset, part.kind, Grade.DROPPED, message, part.location)
        else:
            message = "this variable names no file of the pack, so nothing is carried for it"
            yield plan.loss(asset, part.kind, Grade.APPROXIMATED, message, part.location)
        return part.text, part.kind in syntax.as_written
    destination = plan.destination(part.value)
    ending = "/" if part.text.endswith("/") else ""
    if plan.layout.text_root and (part.kind in syntax.as_written or part.kind in syntax.spellings):
        return f"{plan.layout.text_root}/{destination}{ending}", True
    if _starts_at_root(plan, asset):
        return f"./{destination}{ending}", False
    message = f"{plan.target.title} has no name for the bundle's root here, so the path starts at this file's folder"
    yield plan.loss(asset, part.kind, Grade.APPROXIMATED, message, part.location)
    return f"<this file's folder>/{_relative(plan, asset, destination)}{ending}", False


_SPELLERS = {
    PartKind.LINK: _link,
    PartKind.FILE: _file,
    PartKind.PACK_ROOT: _pack_root,
    PartKind.SHELL: _shell,
    PartKind.VARIABLE: _variable,
}


def _defused(plan: Plan, asset: Asset, part: Part, text: str, trap: Trap, told: dict[str, int]) -> Emitting[str]:
    """One loss for each line, up to a number that anyone would read. `told` counts them for the asset, by danger."""
    cursor, line_end = Cursor(text, part.location), -1
    for match in trap.pattern.finditer(text):
        if told[trap.danger] == _MOST_TOLD:
            break
        start = match.start()
        if start <= line_end or (callable(trap.replacement) and trap.replacement(match) == match[0]):
            continue
        line_end = text.find("\n", start) % (len(text) + 1)
        told[trap.danger] += 1
        rest = ", here and further down" if told[trap.danger] == _MOST_TOLD else ""
        message = f"{plan.target.title} {trap.danger}, so the text is changed slightly{rest}"
        yield plan.loss(asset, "body", Grade.APPROXIMATED, message, cursor.at(start))
    return trap.pattern.sub(trap.replacement, text)
