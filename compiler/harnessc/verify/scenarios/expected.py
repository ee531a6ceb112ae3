"""What the build says that a harness will do with a bundle."""

from collections import defaultdict
from collections.abc import Iterable

from harnessc.verify.findings import Aspect, Finding, missed, not_observable, passed
from harnessc.verify.scenarios.phrases import telling_phrases
from harnessc_ir import Asset, Grade, Kind, Loss, Node
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import Placement


class Expected:
    def __init__(self, plan: Plan, losses: Iterable[Loss]) -> None:
        self.plan = plan
        self._phrases = telling_phrases(plan.pack.assets)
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
        phrases = self._phrases[asset.kind, asset.name]
        is_read_by_tool = self.placement(asset).form is Kind.SKILL and asset.kind is not Kind.SKILL
        return all(phrase in text for phrase in (phrases[:1] if is_read_by_tool else phrases))

    def is_recognisable(self, asset: Asset) -> bool:
        return bool(self._phrases[asset.kind, asset.name])

    def body_finding(self, asset: Asset, check: Aspect, text: str, otherwise: str) -> Finding:
        if not self.is_recognisable(asset):
            return not_observable(asset, check, "its body has no plain word to recognise it by")
        return passed(asset, check) if self.arrived(asset, text) else missed(asset, check, otherwise)


def excerpt(text: str, length: int = 200) -> str:
    flat = " ".join(text.split())
    return repr(flat if len(flat) <= length else flat[:length] + "…")
