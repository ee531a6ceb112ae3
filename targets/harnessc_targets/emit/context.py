"""The context file, and the skills that hold the rules which are not in it."""

from collections.abc import Iterator, Sequence

from harnessc_ir import Grade, Kind, Rule
from harnessc_targets.emit.body import body_text
from harnessc_targets.emit.headers import finished_header
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.render import markdown_text, render
from harnessc_targets.emit.rules import glob_list, index_line
from harnessc_targets.spec.outputs import Emitting, File, Fragment, Output


def lowered_rules(plan: Plan) -> Iterator[Output]:
    for group in plan.rules.on_demand.values():
        yield from _rule_skill(plan, group)
    if plan.has_context:
        yield from _context_file(plan)


def _sections(plan: Plan, rules: Sequence[Rule]) -> Emitting[list[tuple[str, str]]]:
    sections = []
    for rule in rules:
        yield from finished_header(plan, rule, {})
        text = yield from body_text(plan, rule)
        sections.append((glob_list(rule.scope), text.strip("\n")))
    return sections


def _context_file(plan: Plan) -> Iterator[Output]:
    layout = plan.layout
    sections = yield from _sections(plan, plan.rules.in_context)
    index = [index_line(plan.called(plan.placement(g[0])), g) for g in plan.rules.on_demand.values()]
    text = render("emit/templates/rules.md.j2", rules=sections, index=index)
    is_ours_alone = layout.context.startswith(layout.support + "/")
    yield File(layout.context, text.encode()) if is_ours_alone else Fragment(layout.context, text)
    for rule in plan.rules.in_context if layout.context_by_hook else ():
        message = f"{plan.target.title} loads no rules from here, so a hook delivers it at session start"
        yield plan.loss(rule, "kind", Grade.BY_HOOK, message)


def _rule_skill(plan: Plan, rules: Sequence[Rule]) -> Iterator[Output]:
    placement, title = plan.placement(rules[0]), plan.target.title
    sections = yield from _sections(plan, rules)
    header = {"name": placement.name, "description": placement.description}
    body = render("emit/templates/rules.md.j2", rules=sections, index=[])
    text = markdown_text(header, "\n" + body)
    folder = placement.source.rpartition("/")[0]
    yield File(placement.path, text.encode(), folder, data=header, schema=Kind.SKILL)
    for rule in rules:
        field, cause = (
            ("paths", f"{title} cannot scope a rule to paths here")
            if rule.scope
            else ("kind", f"the always-on text for {title} has no room for it")
        )
        yield plan.loss(rule, field, Grade.APPROXIMATED, f"{cause}, so it loads on demand as part of a skill")
