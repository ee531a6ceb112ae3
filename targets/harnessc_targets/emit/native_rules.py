"""The source's rules in a harness's own words, so that the simple ones hold even while its hooks do not run."""

import re
from collections.abc import Iterator, Sequence

from harnessc_ir import Effect, Permission
from harnessc_runtime.lib import globs
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import Output
from harnessc_targets.spec.permissions import NativeRule, Shape, table_of

_WORD = r"[\w./@+,%-][\w./@+,%:=-]*"
_NAME = r"\*?[\w.-]+|[\w.-]+\*"
_PATH = r"[\w.-]+(?:/[\w.-]+)*"
_SERVER = r"[A-Za-z0-9-]+(?:_[A-Za-z0-9-]+)*"
_ANY_MORE = r"(?:[: ]|(?<!:))\*"  # `git push*` takes all that `git push *` does, and the hook holds the rest.
# Each shape as the source writes it. The first that fits counts.
_WRITTEN = {
    Shape.PROGRAM: rf"Bash\((\w[\w.+-]*){_ANY_MORE}\)",
    Shape.PREFIX: rf"Bash\((\w[\w.+-]*(?: {_WORD})+){_ANY_MORE}\)",
    Shape.READ_ANYWHERE: rf"Read\((?:\./)?(?:\*\*/)?({_NAME})(?:/\*\*)?\)",
    Shape.READ_AT: rf"Read\((?:\.?/)?({_PATH})(?:/\*\*)?\)",
    Shape.EDIT_ANYWHERE: rf"Edit\((?:\./)?(?:\*\*/)?({_NAME})(?:/\*\*)?\)",
    Shape.EDIT_AT: rf"Edit\((?:\.?/)?({_PATH})(?:/\*\*)?\)",
    Shape.SERVER: rf"mcp__({_SERVER})(?:__\*)?",
    Shape.SERVER_TOOL: rf"mcp__({_SERVER})__([\w-]+)",
}


def shape_of(rule: Permission) -> tuple[Shape | None, tuple[str, ...]]:
    for shape, pattern in _WRITTEN.items():
        if (match := re.fullmatch(pattern, str(rule.grant))) and {".", ".."}.isdisjoint(match[1].split("/")):
            return shape, match.groups()
    return None, ()


def file_of(plan: Plan) -> str:
    table = table_of(plan.target)
    return table.files.get(plan.layout.scope, "").replace("{pack}", plan.pack.name) if table else ""


def asked_command(plan: Plan, rule: Permission) -> str:
    """The first words of the commands that the harness itself asks about for this rule, or ""."""
    table, (shape, values) = table_of(plan.target), shape_of(rule)
    is_asked = rule.effect is Effect.ASK and table and table.asks_about_commands and file_of(plan)
    return values[0] if is_asked and shape in (Shape.PROGRAM, Shape.PREFIX) else ""


def written(plan: Plan, rules: Sequence[Permission]) -> Iterator[Output]:
    if not (rules and (table := table_of(plan.target)) and (path := file_of(plan))):
        return
    spelt: dict[tuple[Effect, str], NativeRule] = {}
    for rule in (rule for rule in rules if rule.effect in table.effects and not is_its_own(plan, rule)):
        shape, values = shape_of(rule)
        if "*" in "".join(values) and not table.takes_patterns:
            continue
        for text in (each.format(*values) for each in (table.spellings.get(shape, ()) if shape else ())):
            reason = f"The rule {rule.grant} in {rule.location.path}"
            spelt.setdefault((rule.effect, text), NativeRule(rule.effect, text, reason))
    if spelt:
        yield from table.write(path, plan.layout.scope, list(spelt.values()))


def is_its_own(plan: Plan, rule: Permission) -> bool:
    """The rule lies in a file that this harness reads for itself."""
    table = table_of(plan.target)
    places = table.sources if table and plan.layout.in_place and table.reads_its_sources else ()
    return any(globs.matches(place, rule.location.path) for place in places)
