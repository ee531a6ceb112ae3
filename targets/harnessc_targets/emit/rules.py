"""Which rules stay native, which fit the context file, which our hook delivers, and which load as a skill."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from harnessc_ir import Kind, Pack, PartKind, Rule, plain_text
from harnessc_ir.nodes.body import without_mentions
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.target import Target

# Upper bounds on what emitting adds to the context file, so that a harness's cap holds for the finished text.
_GROWTH_OF_A_PLACEHOLDER = 60
_FRAME = 320
_NAME_IN_INDEX = 64
_MAY_BE_A_FOLDER = re.compile(r"\.?[^.*?[]+")


class RuleSplit(NamedTuple):
    native: Sequence[Rule]
    in_context: Sequence[Rule]
    on_demand: Mapping[str, Sequence[Rule]]  # By top folder.
    asked_for: Sequence[Rule]  # They wait for the model or a person, so each is a skill of its own.
    # Scoped rules for our hook. Those that the index cannot name by a path are also in `on_demand`.
    on_touch: Sequence[Rule]


def split_rules(target: Target, pack: Pack, layout: Layout) -> RuleSplit:
    activations = target.files[Kind.RULE].activations if layout.rules else ()
    native, asked_for, others = list[Rule](), list[Rule](), list[Rule]()
    for rule in pack.rules:
        is_native = rule.activation in activations and not (rule.is_always_on and layout.context)
        (native if is_native else asked_for if rule.waits_to_be_asked else others).append(rule)
    on_touch = [rule for rule in others if rule.scope] if target.hooks else []
    if on_touch and is_indexed_by_path(layout):
        others = [rule for rule in others if not rule.scope]
    in_context = _that_fit(others, pack, layout) if layout.context else []
    in_context_names = {rule.name for rule in in_context}
    on_demand = _by_folder(rule for rule in others if rule.name not in in_context_names)
    is_at_home = pack.plugin is not None and pack.plugin.harness == target.harness
    native = [rule if is_at_home else _with_own_globs(rule, target) for rule in native]
    return RuleSplit(native, in_context, on_demand, asked_for, on_touch)


def _with_own_globs(rule: Rule, target: Target) -> Rule:
    """Claude Code reads a glob as a line of `.gitignore`, where `./` matches nothing. The others read it plainly."""
    if target.is_source_harness:
        return replace(rule, globs=tuple(glob.removeprefix("./") for glob in rule.globs))
    globs = (plain for glob in rule.globs for plain in _spelt_out(glob, is_anchored=bool(rule.directory)))
    return replace(rule, globs=tuple(dict.fromkeys(globs)))


def glob_parts(glob: str) -> tuple[str, str, str]:
    """Its `!`, the `**/` that a bare name implies in `.gitignore`, and its path."""
    sign, glob = ("!", glob[1:]) if glob.startswith("!") else ("", glob)
    return sign, "" if "/" in glob.rstrip("/") else "**/", glob.removeprefix("./").strip("/")


def _spelt_out(glob: str, is_anchored: bool) -> Iterator[str]:
    """A name holds at any depth, and a folder for all that is in it."""
    sign, depth, path = glob_parts(glob)
    whole = sign + ("" if is_anchored or path.startswith("**") else depth) + path
    if not glob.endswith("/"):
        yield whole
    if glob.endswith("/") or _MAY_BE_A_FOLDER.fullmatch(path.rpartition("/")[2]):
        yield f"{whole}/**"


def is_outside_budget(rule: Rule, pack: Pack, layout: Layout) -> bool:
    """What a team wrote for its own project stays always on, and its rules too unless it sets a budget."""
    return rule.is_always_on and (rule.is_instructions or (layout.in_place and pack.rule_budget == Pack.rule_budget))


def cap_for(pack: Pack, layout: Layout) -> int:
    has_instructions = any(is_outside_budget(rule, pack, layout) for rule in pack.rules)
    return (has_instructions and layout.raised_cap) or layout.context_cap


def is_indexed_by_path(layout: Layout) -> bool:
    """Only in a project can text name a file of ours, and an index that comes by hook is no help without hooks."""
    return layout.scope is Scope.PROJECT and not layout.context_by_hook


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


def _that_fit(rules: Sequence[Rule], pack: Pack, layout: Layout) -> list[Rule]:
    budget, cap = pack.rule_budget, cap_for(pack, layout)
    index = sum(len(index_line("", group).encode()) + _NAME_IN_INDEX for group in _by_folder(rules).values())
    room = cap - index - _FRAME if cap else float("inf")
    chosen = []
    for rule in sorted((rule for rule in rules if rule.is_always_on), key=_precedence):
        size = len(plain_text(rule.body).encode())
        placeholders = sum(part.kind is not PartKind.TEXT for part in without_mentions(rule.body))
        finished = size + 2 + _GROWTH_OF_A_PLACEHOLDER * placeholders
        charged = 0 if is_outside_budget(rule, pack, layout) else size
        if charged <= budget and finished <= room:
            chosen.append(rule)
            budget, room = budget - charged, room - finished
    return chosen


def _precedence(rule: Rule) -> tuple[int, str]:
    """A project's instructions come first, in the order in which they were read."""
    return (0, "") if rule.is_instructions else (1 if rule.name.startswith("common/") else 2, rule.name)
