"""What a bundle asks of the hook runtime, and the events that its harness must register for that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from harnessc_ir import Agent, Grade
from harnessc_targets.outputs import Emitting
from harnessc_targets.plan import Plan


@dataclass(frozen=True, kw_only=True)
class HookSupport:
    events: Mapping[str, str]  # A neutral event to the harness's own; one that is missing is a loss.


@dataclass(frozen=True, kw_only=True)
class Registration:
    event: str  # The harness's own name for it.
    command: str
    timeout: int  # Seconds.
    matcher: str = ""


Wiring = Sequence[Registration]


def wire(plan: Plan, policies: Sequence[Agent] = ()) -> Emitting[Wiring]:
    """`policies` are the agents whose tool lists the dispatcher must enforce."""
    for hook in plan.pack.hooks:
        yield plan.loss(hook, "kind", Grade.DROPPED, f"hooks are not carried to {plan.target.title}")
    return ()
