"""What `verify` found out: one finding for each check of each asset."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from harnessc_ir import Node


class Aspect(StrEnum):
    TOLD = "told"
    SCOPED = "scoped"
    LOADED = "loaded"
    DESCRIBED = "described"
    INVOKED = "invoked"
    OBEYED = "obeyed"
    CALLED = "called"
    MATCHED = "matched"


class Status(StrEnum):
    PASSED = "passed"
    MISSED = "missed"
    WIDENED = "widened"
    EXPLAINED = "explained"
    NOT_OBSERVABLE = "not observable"
    NOT_RUN = "not run"


@dataclass(frozen=True)
class Finding:
    check: Aspect
    status: Status
    kind: str  # The asset's kind in the source, another part of a plugin, or "harness" for what concerns none.
    asset: str
    path: str  # Its source file.
    message: str = ""


def _about(status: Status, node: Node, check: Aspect, message: str = "") -> Finding:
    return Finding(check, status, node.kind, node.name, node.location.path, message)


passed = partial(_about, Status.PASSED)
missed = partial(_about, Status.MISSED)
widened = partial(_about, Status.WIDENED)
explained = partial(_about, Status.EXPLAINED)
not_observable = partial(_about, Status.NOT_OBSERVABLE)
not_run = partial(_about, Status.NOT_RUN)


@dataclass(frozen=True)
class Proof:
    """All that was found for one bundle."""

    target: str
    status: Status  # Never widened or explained.
    findings: Sequence[Finding] = ()
    message: str = ""  # Why it was not run, or that the harness is not the version which we proved.
    version: str = ""
    seconds: float = 0.0
    pack: str = ""

    @property
    def misses(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.status is Status.MISSED]


def overall(findings: Sequence[Finding]) -> Status:
    """A bundle in which nothing could be seen has not passed."""
    statuses = {found.status for found in findings}
    return next((status for status in (Status.MISSED, Status.PASSED) if status in statuses), Status.NOT_OBSERVABLE)
