"""What each harness does with each feature, worked out from the tables that the emitters use."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from harnessc_ir import Kind, PartKind
from harnessc_runtime.lib.events import EVENTS
from harnessc_targets import TARGETS, load_target
from harnessc_targets.spec.hooks import HookSupport
from harnessc_targets.spec.layout import Layout, Scope
from harnessc_targets.spec.target import Feature, Support, Syntax, Target

NEVER_LOADED = "structure checked, never loaded"


class Cell(NamedTuple):
    support: Support
    note: str = ""


def matrix() -> dict[str, Any]:
    """As JSON data. It describes the bundle; an installed layout can sometimes do more."""
    targets = [target for target in map(load_target, TARGETS) if not target.curated]
    columns = [dict(_cells(target)) for target in targets]
    return {
        "targets": [{"name": t.name, "title": t.title, "proved_with": t.proved_with or None} for t in targets],
        "features": [
            {
                "name": name,
                "targets": {t.name: cells[name]._asdict() for t, cells in zip(targets, columns, strict=True)},
            }
            for name in columns[0]
        ],
    }


def _cells(target: Target) -> Iterator[tuple[str, Cell]]:
    layout, hooks = target.layouts[Scope.BUNDLE], target.hooks or HookSupport(events={})
    yield "skills", Cell(Support.NATIVE)
    yield "agents", _either(layout.agents, Cell(Support.APPROXIMATED, "becomes a skill"))
    yield "commands", _either(layout.commands, Cell(Support.APPROXIMATED, "becomes a skill"))
    yield "command arguments", _placeholder(target, layout, PartKind.ARGUMENTS)
    yield "shell output in a command", _placeholder(target, layout, PartKind.SHELL)
    yield "always-on rules", _always_on(layout)
    yield "path-scoped rules", _either(layout.rules, _first_touch(hooks))
    yield from ((str(feature), Cell(target.support[feature], target.notes.get(feature, ""))) for feature in Feature)
    yield "Claude Code hook scripts", _either(hooks.runs_foreign, Cell(Support.BY_HOOK))
    yield from ((f"hook: {event}", _event(hooks, event)) for event in EVENTS)
    yield "GateGuard sees a turn", _either("UserPromptSubmit" in hooks.events, Cell(Support.ABSENT))
    any_batch = Cell(Support.ABSENT, "a search that ended before the edit began gets credit")
    yield "GateGuard sees a batch", _either(hooks.shows_batches, any_batch)


def _either(is_native: object, otherwise: Cell) -> Cell:
    return Cell(Support.NATIVE) if is_native else otherwise


def _placeholder(target: Target, layout: Layout, kind: PartKind) -> Cell:
    form = Kind.COMMAND if layout.commands else Kind.SKILL
    syntax = (form is Kind.SKILL and target.explicit_syntax) or target.syntax.get(form, Syntax())
    return _either(kind in syntax.as_written or kind in syntax.spellings, Cell(Support.APPROXIMATED, "put into words"))


def _always_on(layout: Layout) -> Cell:
    if layout.context_by_hook:
        return Cell(Support.BY_HOOK, "delivered at session start")
    return _either(layout.context or layout.rules, Cell(Support.APPROXIMATED, "load on demand as a skill"))


def _first_touch(hooks: HookSupport) -> Cell:
    if hooks.touch_event not in hooks.events:
        return Cell(Support.APPROXIMATED, "load on demand as a skill")
    if hooks.touch_event == "PreToolUse":
        return Cell(Support.BY_HOOK, "the first call that touches a matching file is stopped, and answered with them")
    return Cell(Support.BY_HOOK, "delivered when a matching file is first touched")


def _event(hooks: HookSupport, event: str) -> Cell:
    if event in hooks.caveats:
        return Cell(Support.APPROXIMATED, hooks.caveats[event])
    return _either(event in hooks.events, Cell(Support.ABSENT))


def rows_and_notes(data: dict[str, Any], mark: Callable[[int], str]) -> tuple[list[list[str]], Sequence[str]]:
    """A table whose cells point to numbered notes. Equal notes share a number."""
    numbers: dict[str, int] = {}

    def text(cell: dict[str, str]) -> str:
        return cell["support"] + (mark(numbers.setdefault(cell["note"], len(numbers) + 1)) if cell["note"] else "")

    rows = [["", *(target["name"] for target in data["targets"])]]
    rows += [[feature["name"], *map(text, feature["targets"].values())] for feature in data["features"]]
    rows += [["proved with", *(target["proved_with"] or NEVER_LOADED for target in data["targets"])]]
    return rows, [f"{number}. {note[0].upper()}{note[1:].rstrip('.')}." for note, number in numbers.items()]
