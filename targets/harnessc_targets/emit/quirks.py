"""Where a target may step into the loop, for what no table can say."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Generic, TypeVar

from harnessc_ir import Agent, Asset, Kind
from harnessc_targets.emit.hook_wiring import Wiring
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.layout import Layout
from harnessc_targets.spec.outputs import Emitting, File, Output
from harnessc_targets.spec.target import Feature, Support, Target

NodeT = TypeVar("NodeT", covariant=True)


@dataclass(frozen=True)
class Adapted(Generic[NodeT]):
    """An asset or a server, made ready for the table."""

    node: NodeT
    values: Mapping[str, Any] = field(default_factory=dict)  # By the harness's key, in place of the table's own.
    refused: tuple[str, ...] = ()  # An asset's attributes whose value the harness cannot take, so that they are lost.
    layout: Layout | None = None  # For an asset whose text is read with other names for folders.


@dataclass
class Settings:
    """All that goes into the harness's own settings files. The loop writes what `Quirks.finish` leaves in it."""

    manifests: dict[str, dict[str, Any]]  # By the name of their schema.
    servers: dict[str, dict[str, Any]]  # The entries, by their names in the harness.
    hooks: dict[str, list[dict[str, Any]]]  # The entries, by the harness's event.
    wiring: Wiring


def _has_limits_for_a_hook(plan: Plan, agent: Agent) -> bool:
    support = plan.target.support
    if support[Feature.TOOL_LISTS] is Support.BY_HOOK:
        return agent.restricted
    return support[Feature.TOOL_SCOPES] is Support.BY_HOOK and bool(agent.scoped_grants)


@dataclass(frozen=True, kw_only=True)
class Quirks:
    # For an asset that keeps its form, or a server. A server for which it returns None is left out.
    adapt: Mapping[Kind, Callable[[Plan, Any], Emitting[Adapted[Any] | None]]] = field(default_factory=dict)
    # From a header and a body to a file's text, for a format of the harness's own.
    serialise: Mapping[Kind, Callable[[Mapping[str, Any], str], str]] = field(default_factory=dict)
    # Given the files beside a skill (or an asset lowered to one), yields those that are to be there.
    skill_files: Callable[[Plan, Asset, list[File]], Iterable[Output]] = lambda plan, asset, files: files
    staying: Callable[[Plan, Asset], Iterable[Output]] = lambda plan, asset: ()  # For an asset that `Plan.stays`.
    needs_policy: Callable[[Plan, Agent], bool] = _has_limits_for_a_hook  # The dispatcher must enforce its tool list.
    rewire: Callable[[Wiring], Wiring] = lambda wiring: wiring
    # Yields its other files and losses.
    finish: Callable[[Plan, Settings], Iterable[Output]] = lambda plan, settings: ()


def quirks_of(target: Target) -> Quirks:
    quirks: Quirks = import_module(target.quirks).QUIRKS if target.quirks else Quirks()
    return quirks
