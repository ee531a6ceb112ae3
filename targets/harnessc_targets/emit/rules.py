"""Which rules stay native, which fit the context file, and which load on demand as a skill."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from harnessc_ir import Kind, Pack, PartKind, Rule, plain_text
from harnessc_ir.nodes.body import without_mentions
from harnessc_targets.spec.layout import Layout
from harnessc_targets.spec.target import Target

# Upper bounds on what emitting adds to the context file, so that a harness's cap holds for the finished text.
_GROWTH_OF_A_PLACEHOLDER = 60
_FRAME = 160
_NAME_IN_INDEX = 64


class RuleSplit(NamedTuple):
    native: Sequence[Rule]
    in_context: Sequence[Rule]
    on_demand: Mapping[str, Sequence[Rule]]  # By top folder.
    asked_for: Sequence[Rule]  # They wait for the model or a person, so each is a skill of its own.


def split_rules(target: Target, pack: Pack, layout: Layout) -> RuleSplit:
    activations = target.files[Kind.RULE].activations if layout.rules else ()
    native, asked_for, others = list[Rule](), list[Rule](), list[Rule]()
    for rule in pack.rules:
        is_native = rule.activation in activations and not (rule.is_always_on and layout.context)
        (native if is_native else asked_for if rule.waits_to_be_asked else others).append(rule)
    in_context = _that_fit(others, pack.rule_budget, layout.context_cap) if layout.context else []
    in_context_names = {rule.name for rule in in_context}
    return RuleSplit(native, in_context, _by_folder(r for r in others if r.name not in in_context_names), asked_for)


def when_to_load(rules: Iterable[Rule]) -> str:
    rules = list(rules)
    if not all(rule.scope for rule in rules):
        return "at the start of any task"
    globs = dict.fromkeys(glob for rule in rules for glob in rule.scope)
    # This is sent on every turn, and beside `**/*.go`, `**/*_test.go` says nothing more.
    widest = {glob: "**/*." + glob.rpartition(".")[2] for glob in globs}
    return "before working on " + glob_list(glob for glob, wide in widest.items() if glob == wide or wide not in globs)


def glob_list(globs: Iterable[str]) -> str:
    return ", ".join(f"`{glob}`" for glob in dict.fromkeys(globs))


def index_line(skill: str, rules: Sequence[Rule]) -> str:
    scoped = [rule for rule in rules if rule.scope]
    mixed = f", and {when_to_load(scoped)}" if 0 < len(scoped) < len(rules) else ""
    return f"- Load the `{skill}` skill {when_to_load(rules)}{mixed}."


def _by_folder(rules: Iterable[Rule]) -> dict[str, list[Rule]]:
    folders: dict[str, list[Rule]] = {}
    for rule in rules:
        folders.setdefault(rule.name.partition("/")[0] if "/" in rule.name else "general", []).append(rule)
    return folders


def _that_fit(rules: Sequence[Rule], budget: int, cap: int) -> list[Rule]:
    index = sum(len(index_line("", group).encode()) + _NAME_IN_INDEX for group in _by_folder(rules).values())
    room = cap - index - _FRAME if cap else float("inf")
    chosen = []
    for rule in sorted((r for r in rules if r.is_always_on), key=lambda r: (not r.name.startswith("common/"), r.name)):
        size = len(plain_text(rule.body).encode())
        placeholders = sum(part.kind is not PartKind.TEXT for part in without_mentions(rule.body))
        finished = size + 2 + _GROWTH_OF_A_PLACEHOLDER * placeholders
        if size <= budget and finished <= room:
            chosen.append(rule)
            budget, room = budget - size, room - finished
    return chosen
