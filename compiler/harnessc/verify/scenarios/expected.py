"""What the build says that a harness will do with a bundle."""

from collections import defaultdict
from collections.abc import Iterable

from harnessc.verify.findings import Aspect, Finding, Status
from harnessc.verify.scenarios.phrases import marks_of
from harnessc_ir import Asset, Grade, Kind, Loss, Node
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import Placement


class Expected:
    def __init__(self, plan: Plan, losses: Iterable[Loss]) -> None:
        self.plan = plan
        self._marks = marks_of(plan.pack.assets)
        self._losses: defaultdict[tuple[Kind, str], list[Loss]] = defaultdict(list)
        for loss in losses:
            self._losses[loss.kind, loss.asset].append(loss)

    def placement(self, asset: Asset) -> Placement:
        return self.plan.placement(asset)

    def name(self, asset: Asset) -> str:
        """What the harness calls it."""
        return self.plan.called(self.placement(asset))

    def losses(self, node: Node, *fields: str, grade: Grade | None = None) -> list[Loss]:
        own = self._losses[node.kind, node.name]
        return [loss for loss in own if loss.field in fields and grade in (None, loss.grade)]

    def never_runs(self, hook: Node) -> bool:
        return any(loss.grade in (Grade.DROPPED, Grade.WIDENED) for loss in self.losses(hook, "event", "matcher"))

    def arrived(self, asset: Asset, text: str) -> bool:
        marks = self._marks[asset.kind, asset.name]
        is_read_by_tool = self.placement(asset).form is Kind.SKILL and asset.kind is not Kind.SKILL
        return all(mark in text for mark in (marks[:1] if is_read_by_tool else marks))

    def is_recognisable(self, asset: Asset) -> bool:
        return bool(self._marks[asset.kind, asset.name])

    def body_finding(self, asset: Asset, check: Aspect, text: str, otherwise: str) -> Finding:
        if not self.is_recognisable(asset):
            return finding(asset, check, Status.NOT_OBSERVABLE, "its body has no plain word to recognise it by")
        return verdict(asset, check, "" if self.arrived(asset, text) else otherwise)


def finding(node: Node, check: Aspect, status: Status, message: str = "") -> Finding:
    return Finding(check, status, node.kind, node.name, node.location.path, message)


def verdict(node: Node, check: Aspect, fault: str) -> Finding:
    return finding(node, check, Status.MISSED if fault else Status.PASSED, fault)


def excerpt(text: str, length: int = 200) -> str:
    flat = " ".join(text.split())
    return repr(flat if len(flat) <= length else flat[:length] + "…")
