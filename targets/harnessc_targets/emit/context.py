"""The always-on text, and the skills and files that hold the rules which are not in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from harnessc_ir import Grade, Kind, Rule
from harnessc_targets.emit.body import body_text
from harnessc_targets.emit.headers import finished_header
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import markdown_text, render
from harnessc_targets.emit.rules import glob_list, index_line, is_indexed_by_path, when_to_load
from harnessc_targets.spec.outputs import BLOCKS, Emitting, File, Fragment, Output


def lowered_rules(plan: Plan) -> Iterator[Output]:
    for group in plan.rules.on_demand.values():
        yield from _rule_skill(plan, group)
    yield from _hook_files(plan)
    if plan.has_context:
        yield from _context_file(plan)


def _sections(plan: Plan, rules: Sequence[Rule]) -> Emitting[list[tuple[str, str]]]:
    sections = []
    for rule in rules:
        yield from finished_header(plan, rule, {})
        text = yield from body_text(plan, rule)
        sections.append((glob_list(rule.scope), text.strip("\n")))
    return sections


def always_on_text(plan: Plan) -> Emitting[str]:
    """With the index of the other rules."""
    sections = yield from _sections(plan, plan.rules.in_context)
    index = [index_line(plan.called(plan.placement(g[0])), g) for g in plan.rules.on_demand.values()]
    index += _paths_index(plan) if is_indexed_by_path(plan.layout) else ()
    return render("emit/templates/rules.md.j2", rules=sections, index=index, by_hook=bool(plan.rules.on_touch))


def _context_file(plan: Plan) -> Iterator[Output]:
    yield from _into_channel(plan, (yield from always_on_text(plan)))
    for rule in plan.rules.in_context if plan.layout.context_by_hook else ():
        message = f"{plan.target.title} loads no rules from here, so a hook delivers it at session start"
        yield plan.loss(rule, "kind", Grade.BY_HOOK, message)


def _paths_index(plan: Plan) -> Iterator[str]:
    """It is sent on every turn, so the rules of one top folder share a line, as do instructions for one folder."""
    groups: dict[str | tuple[str, ...], list[Rule]] = {}
    for rule in plan.rules.on_touch:
        is_by_folder = "/" in rule.name and not (rule.is_instructions or rule.directory)
        groups.setdefault(rule.name.partition("/")[0] if is_by_folder else rule.scope, []).append(rule)
    for group in groups.values():
        names = [plan.placement(rule).name for rule in group]
        listed = names[0] if len(names) == 1 else "{" + ",".join(names) + "}"
        yield f"- Read `{plan.layout.support}/rules/{listed}.md` {when_to_load(group)}."


def _hook_files(plan: Plan) -> Iterator[Output]:
    plan = replace(plan, placements={**plan.placements, **{(each.kind, each.asset): each for each in plan.for_hook}})
    message = f"{plan.target.title} cannot scope a rule to paths here, so a hook delivers it on first touch"
    for rule in plan.rules.on_touch:
        text = render("emit/templates/rules.md.j2", rules=(yield from _sections(plan, [rule])), index=[])
        yield File(plan.placement(rule).path, text.encode(), rule.location.path)
        yield plan.loss(rule, "paths", Grade.BY_HOOK, message)


def _into_channel(plan: Plan, text: str) -> Iterator[Output]:
    layout, servers = plan.layout, plan.target.mcp
    if layout.context_key:
        yield Fragment(layout.context, {layout.context_key + BLOCKS: {plan.pack.name: text}})
    elif layout.context.startswith(layout.support + "/"):
        yield File(layout.context, text.encode())
    else:
        yield Fragment(layout.context, text)
    if setting := layout.context_list:
        value: Any = [*setting.first, layout.context]
        for key in reversed(setting.keys):
            value = {key: value}
        yield Fragment(setting.file, {**(servers.frame if servers and setting.file == layout.mcp else {}), **value})


def _rule_skill(plan: Plan, rules: Sequence[Rule]) -> Iterator[Output]:
    placement, title = plan.placement(rules[0]), plan.target.title
    sections = yield from _sections(plan, rules)
    header = {"name": placement.name, "description": placement.description}
    body = render("emit/templates/rules.md.j2", rules=sections, index=[])
    text = markdown_text(header, "\n" + body)
    folder = placement.source.rpartition("/")[0]
    yield File(placement.path, text.encode(), folder, data=header, schema=Kind.SKILL)
    for rule in (rule for rule in rules if not (rule.scope and plan.rules.on_touch)):
        field, cause = (
            ("paths", f"{title} cannot scope a rule to paths here")
            if rule.scope
            else ("kind", f"the always-on text for {title} has no room for it")
        )
        yield plan.loss(rule, field, Grade.APPROXIMATED, f"{cause}, so it loads on demand as part of a skill")
