"""A harness's tools as its hooks are told of them."""

from importlib import import_module
from typing import TYPE_CHECKING

from harnessc_ir.tools import TOOL_ALIASES, TRANSLATED_TOOLS
from harnessc_runtime.dispatch.dialects import ASKS, PATCH, abilities
from harnessc_runtime.dispatch.matchers import plain_names
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.target import Target

if TYPE_CHECKING:
    from harnessc_runtime.dispatch.dialects import Dialect


def dialect_of(plan: Plan) -> "Dialect":
    return _dialect(plan.target)


def _dialect(target: Target) -> "Dialect":
    dialect: Dialect = import_module(f"harnessc_targets.{target.harness}.dialect")
    return dialect


def can_ask(target: Target) -> bool:
    """Whether a hook can have the person asked about a call."""
    return bool(target.hooks) and ASKS in abilities(_dialect(target))


def native_tools(plan: Plan, matcher: str) -> list[str] | None:
    """The harness's own tools that a matcher of plain names takes. None if that can only be told at run time."""
    names = plain_names(matcher)
    if names is None or any(name.startswith("mcp__") for name in names):
        return None
    wanted = {"Agent" if name == "Task" else name for name in names}
    unknown = sorted(wanted - TRANSLATED_TOOLS)
    if wanted & {"Write", "Edit"}:
        wanted.add(PATCH)
    return [native for native, neutral in dialect_of(plan).TOOLS.items() if neutral in wanted] + unknown


def has_tool(plan: Plan, name: str) -> bool:
    """Whether the harness can do what this tool of the source format does."""
    target = plan.target
    if target.is_source_harness or name.startswith("mcp__") or "*" in name:
        return True
    if not (target.hooks or target.tools):  # Nothing says what it lacks.
        return True
    tools = {*(dialect_of(plan).TOOLS.values() if target.hooks else target.tools), *target.unseen_tools}
    tools |= {"Write", "Edit"} if PATCH in tools else set()
    return TOOL_ALIASES.get(name, name) in tools
