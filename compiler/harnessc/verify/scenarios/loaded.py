"""Compares what a harness lists with what the build placed."""

import html
from collections import defaultdict
from collections.abc import Iterator

from harnessc.verify.findings import Aspect, Finding, Status, explained, missed, not_observable, passed
from harnessc.verify.sandbox.inert_text import as_written
from harnessc.verify.sandbox.workspace import LoadedAssets
from harnessc.verify.scenarios.expected import Expected, excerpt
from harnessc_ir import Asset, Grade, Kind, McpServer, Rule
from harnessc_targets.spec.probe import Listed, ModelRequest, Probe


class Loaded:
    def __init__(self, expected: Expected, probe: Probe, listing: LoadedAssets, first: ModelRequest) -> None:
        self.expected, self.probe = expected, probe
        self._first, self._opening = first, first.text
        self._entries: defaultdict[tuple[str, str], list[Listed]] = defaultdict(list)
        for entry in listing.entries:
            self._entries[entry.kind, entry.name].append(entry)

    def entries(self, asset: Asset) -> list[Listed]:
        return [] if self._is_hidden(asset) else self.lists(asset)

    def lists(self, asset: Asset) -> list[Listed]:
        """What the harness lists under the asset's name."""
        return self._entries[self.expected.placement(asset).form, self.expected.name(asset)]

    def _is_hidden(self, asset: Asset) -> bool:
        return bool(self.expected.losses(asset, "name", grade=Grade.DROPPED))

    def shows_only_in_use(self, asset: Asset) -> bool:
        """The harness is not expected to list it, so only invoking it can show that it loaded."""
        placement = self.expected.placement(asset)
        if placement.form is Kind.RULE:
            return isinstance(asset, Rule) and bool(asset.scope) and not placement.in_context
        is_scoped = "paths" in self.expected.plan.target.skill_keys and asset.kind is Kind.SKILL and asset.get("paths")
        return bool(is_scoped) and not self.entries(asset)

    def findings(self, asset: Asset) -> Iterator[Finding]:
        """Nothing for an asset that shows only in use, unless it is there too early."""
        placement = self.expected.placement(asset)
        if self._is_hidden(asset):
            yield explained(asset, Aspect.LOADED, "the build reports that another of its name hides it")
        elif placement.form is Kind.RULE and self.shows_only_in_use(asset):
            if self.expected.is_recognisable(asset) and self.expected.arrived(asset, self._opening):
                yield missed(asset, Aspect.LOADED, "it is sent before any file that matches its paths is read")
        elif placement.form is Kind.RULE:
            yield self.expected.body_finding(
                asset, Aspect.LOADED, self._opening, "its text is not in the first request"
            )
        elif entries := self.entries(asset):
            yield passed(asset, Aspect.LOADED)
            if placement.description:
                yield _described(asset, placement.description, entries)
        elif not self.shows_only_in_use(asset):
            yield missed(asset, Aspect.LOADED, f"no {placement.form} '{self.expected.name(asset)}' is listed")

    def server_finding(self, server: McpServer) -> Finding:
        spelt = server.name.replace("-", "_") + "_"
        offered = any(spelt in tool.replace("-", "_") for tool in self._first.tools)
        if offered or self._entries["mcp", server.name]:
            return passed(server, Aspect.LOADED)
        return missed(server, Aspect.LOADED, "it is not connected, and none of its tools is offered")


def _plain(description: str) -> str:
    """Harnesses escape what could pass for one of their own tags."""
    return " ".join(html.unescape(as_written(description)).split())


def _described(asset: Asset, description: str, entries: list[Listed]) -> Finding:
    wanted = _plain(description)
    shown = [(_plain(entry.description), entry.cut) for entry in entries if entry.description is not None]
    # Some harnesses put `when_to_use` behind it.
    if any(text == wanted or (asset.get("when_to_use") and text.startswith(wanted)) for text, _ in shown):
        if all(entry.withheld for entry in entries):
            return not_observable(asset, Aspect.DESCRIBED, "the harness does not show it")
        return passed(asset, Aspect.DESCRIBED)
    if any(cut and wanted.startswith(text) for text, cut in shown):
        return not_observable(asset, Aspect.DESCRIBED, "the harness shows only its start")
    if shown:
        return missed(asset, Aspect.DESCRIBED, f"its description is shown as {excerpt(shown[0][0])}")
    return not_observable(asset, Aspect.DESCRIBED, "the harness does not show it")


def complaint_finding(expected: Expected, text: str) -> Finding:
    """A miss for what a harness said, laid at the door of the asset whose file it names, if it names one."""
    for asset in expected.plan.pack.assets:
        placement = expected.placement(asset)
        if not placement.in_context and placement.path in text:
            return missed(asset, Aspect.LOADED, text)
    return Finding(Aspect.LOADED, Status.MISSED, "harness", expected.plan.target.name, "", text)
