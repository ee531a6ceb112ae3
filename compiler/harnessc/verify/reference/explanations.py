"""Why a bundle may differ from its source: the user asked for it, or the build said so."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from harnessc.build.bundle import Bundle
from harnessc.diagnostics import codes
from harnessc.verify.reference.differences import Pair
from harnessc.verify.reference.inventory import Component
from harnessc_ir import Asset, Hook, Kind, Loss, Node

LEFT_OUT = "the selection or a `targets:` key leaves it out"
# The fields of the losses that account for a difference in each facet.
_LOST_FIELDS = {
    "description": ("description", "when_to_use"),
    "tools": ("tools", "disallowedTools"),
    "offered to the model": ("disable-model-invocation", "paths"),
    "offered to the user": ("user-invocable",),
    "handler": ("command",),
    "call": ("command",),
}
# The settings whose loss accounts for the absence of each kind.
_LOST_SETTINGS = {
    "style": ("outputStyles", "output-styles", ".claude/output-styles"),
    "lsp": ("lspServers", ".lsp.json"),
    "program": ("bin",),
    "option": ("userConfig",),
    "workflow": ("workflows", ".claude/workflows"),
}
_REPAIRS = (codes.REPAIRED_HEADER.code, codes.MISSPELT_TOOLS.code)
_BUILT_AS_MEANT = (codes.REPAIRED_SERVER.code, codes.NEAR_MISS.code)
_OPTIONS_OF_OUR_HOOKS = ("hooks_enabled", "hook_profile")


class Explanations:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self._source = bundle, bundle.source
        self._built = {(node.kind, node.name) for node in bundle.plan.pack.nodes}
        self._repaired = {d.location.path for d in self._source.tree.diagnostics if d.code in _REPAIRS}
        self._as_meant = {d.location for d in self._source.tree.diagnostics if d.code in _BUILT_AS_MEANT}
        self._rule_skills = {p.name for p in bundle.placements if p.kind is Kind.RULE and p.form is Kind.SKILL}
        self._losses: defaultdict[tuple[str, str], list[Loss]] = defaultdict(list)
        for loss in bundle.losses:
            self._losses[loss.kind, loss.asset].append(loss)
        self._nodes: dict[tuple[str, str], Node] = {("mcp", s.name): s for s in self._source.pack.mcp_servers}
        assets = [asset for asset in self._source.pack.assets if asset.kind is not Kind.RULE]
        # The harness calls an agent whose header it cannot read by its file.
        self._nodes |= {(_listed_as(a), PurePosixPath(a.location.path).stem): a for a in assets if self._is_repaired(a)}
        self._nodes |= {
            (_listed_as(a), p.name): a for a in assets if (p := bundle.plan.placements.get((a.kind, a.name)))
        }
        self._nodes |= {(_listed_as(asset), asset.called): asset for asset in assets}

    def node(self, item: Component) -> Node | None:
        """What the reader made of it. It locates and explains a difference, and never decides that there is one."""
        if not item.program:
            return self._nodes.get((item.kind, item.name))
        written = item.program.written.items()
        hooks = (hook for hook in self._source.pack.hooks if hook.event == item.program.name)
        same = [hook for hook in hooks if any(handler.written.items() <= written for handler in hook.handlers)]
        exact = [hook for hook in same if f"{hook.event} {hook.matcher}".strip() == item.name]
        return min(exact or same, key=self.is_built, default=None)

    def is_built(self, node: Node) -> bool:
        return (node.kind, node.name) in self._built

    def of_absence(self, pair: Pair) -> str:
        """For an item that only one side has. Empty if nothing accounts for it."""
        item, node = pair.item, self.node(pair.item)
        if node and pair.source and not self.is_built(node):
            return LEFT_OUT
        if node and (reason := self._of_change(node) or self._reported(node, ("name", "kind", "event", "matcher"))):
            return reason
        return self._of_missing(item, node) if pair.source else self._of_added(item, node)

    def of_facet(self, item: Component, facet: str) -> str:
        if item.kind == "plugin" and facet in self._source.config.about:
            return "pack.yaml sets it"
        if item.kind == "plugin":
            return "" if self._source.pack.is_declared else "the source has no manifest, so the build writes one"
        if facet == "model" and self._source.pack.models.get(self._bundle.name):
            return "pack.yaml maps the models"
        node = self.node(item)
        return (
            (self._of_change(node) or self._reported(node, ("name", *_LOST_FIELDS.get(facet, (facet,)))))
            if node
            else ""
        )

    def _of_missing(self, item: Component, node: Node | None) -> str:
        if isinstance(node, Hook) and item.program and str(item.program.written.get("command")).startswith("harnessc-"):
            return "it is a built-in hook, which the dispatcher runs"
        if item.kind in ("agent", "skill") and item.name.lower().rpartition(":")[2].partition(".")[0] == "readme":
            return "a README is not built as an asset"
        keys = (item.name, item.path) if item.kind == "setting" else _LOST_SETTINGS.get(item.kind, ())
        return _as_reported(loss for key in keys for loss in self._losses[Kind.SETTING, key])

    def _of_added(self, item: Component, node: Node | None) -> str:
        if item.kind == "skill" and item.name in self._rule_skills:
            return "it holds rules, which a plugin cannot load in any other way"
        if item.kind == "option" and item.name in _OPTIONS_OF_OUR_HOOKS and self._bundle.manifest:
            return "it is an option of the built-in hooks"
        if node and node.location in self._as_meant:
            return "the build warns that the harness skips it in the source"
        if item.kind == "mcp" and not getattr(node, "enabled", True):
            return "the selection turns it on"
        if isinstance(node, Asset) and self._source.pack.is_project and node.get("paths"):
            return "a project lists it only once a matching file is read"
        return ""

    def _of_change(self, node: Node) -> str:
        if not isinstance(node, Asset):
            return ""
        if self._is_repaired(node):
            return "the build repaired its header"
        if any(self._source.config.changes_for(node.kind, node.name)):
            return "pack.yaml overrides its header"
        if any(field.target in (self._bundle.name, self._bundle.plan.target.harness) for field in node.header):
            return "its `targets:` key changes it"
        is_composed = any(part.only or part.location.path != node.location.path for part in node.body)
        return "its directives change its text" if is_composed and not node.field("description") else ""

    def _is_repaired(self, asset: Asset) -> bool:
        """Claude Code ends a header at three dashes even inside a value, so the build escapes those."""
        return asset.location.path in self._repaired or any("---" in str(field.value) for field in asset.header)

    def _reported(self, node: Node, fields: Iterable[str]) -> str:
        return _as_reported(loss for loss in self._losses[node.kind, node.name] if loss.field in fields)


def _listed_as(asset: Asset) -> str:
    return "agent" if asset.kind is Kind.AGENT else "skill"


def _as_reported(losses: Iterable[Loss]) -> str:
    return next((f"the build reports the loss {loss.code}" for loss in losses), "")
