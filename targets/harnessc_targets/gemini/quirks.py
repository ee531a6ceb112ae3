"""Gemini CLI's commands, the files that it cannot open, and the events that it sends too often or too early."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from harnessc_ir import Command, Grade, Kind, Loss, PartKind, with_inner
from harnessc_targets.emit.hook_wiring import Wiring
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Adapted, Quirks, Settings
from harnessc_targets.families.gemini_commands import injectable
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.outputs import Emitting

_POINTERS = (PartKind.LINK, PartKind.FILE)


def _command(plan: Plan, command: Command) -> Emitting[Adapted[Command]]:
    layout = None
    if plan.layout.scope is Scope.BUNDLE:
        installed = f"{plan.target.layouts[Scope.USER].text_root}/extensions/{plan.pack.name}"
        layout = replace(plan.layout, text_root=installed)
        for part in (part for part in with_inner(command.body) if part.kind is PartKind.PACK_ROOT and part.value):
            message = "a command has no name for the extension's root, so the path assumes an install and not a link"
            yield plan.loss(command, part.kind, Grade.APPROXIMATED, message, part.location)
    return Adapted((yield from injectable(plan, command)), layout=layout)


def _adjusted(wiring: Wiring) -> Wiring:
    by_event = {registration.event: registration for registration in wiring}
    if "PreCompress" in by_event:  # It also fires, as "auto", before every request, when nothing is compressed.
        by_event["PreCompress"] = replace(by_event["PreCompress"], matcher="manual")
    if "SessionStart" in by_event:  # The dialect holds its context until the first prompt.
        by_event.setdefault("BeforeAgent", replace(by_event["SessionStart"], event="BeforeAgent"))
    return list(by_event.values())


def _unreadable_links(plan: Plan, settings: Settings) -> Iterator[Loss]:
    """Outside the workspace, Gemini's file tools reach only the folder of a skill that has been activated."""
    message = "the linked file is outside the workspace, where Gemini CLI lets only the shell read it"
    for asset in plan.pack.assets if plan.layout.scope is not Scope.PROJECT else ():
        placement = plan.placement(asset)
        own = posixpath.dirname(placement.path) + "/" if placement.form is Kind.SKILL else placement.path
        for part in asset.body:
            if part.kind in _POINTERS and part.value and not f"{plan.destination(part.value)}/".startswith(own):
                yield plan.loss(asset, "link", Grade.APPROXIMATED, message, part.location)


QUIRKS = Quirks(adapt={Kind.COMMAND: _command}, rewire=_adjusted, finish=_unreadable_links)
