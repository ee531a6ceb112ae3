"""The keys of a marketplace's entry that Claude Code passes over. Reading them would start what its users never ran."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import PackError
from harnessc.read.syntax.document import Document, read_json
from harnessc.read.tree import Tree, inside

# An entry's value counts only for a plugin that has no manifest.
_NOT_BESIDE_A_MANIFEST = ("mcpServers", "lspServers", "userConfig", "workflows", "settings")
_DEFAULT_PLACES = {
    "hooks": "hooks/hooks.json",
    "mcpServers": ".mcp.json",
    "lspServers": ".lsp.json",
    "workflows": "workflows",
    "settings": "settings.json",
}


def as_loaded(tree: Tree, entry: Document, own: Document | None) -> Document:
    """The entry without those keys. One that only repeats what the plugin has itself is not reported."""
    reasons = dict.fromkeys(_NOT_BESIDE_A_MANIFEST if own else (), "when the plugin has a plugin.json")
    if not isinstance(entry.data.get("hooks"), dict):
        reasons["hooks"] = "unless it is an object of events"
    for key in (key for key in reasons if entry.data.get(key)):
        declared = [_DEFAULT_PLACES.get(key), *as_list(own.data.get(key) if own else None)]
        if not {*_names(tree, as_list(entry.data[key]))} <= {*_names(tree, declared)}:
            message = f"Claude Code ignores an entry's '{key}' {reasons[key]}, so it is not built"
            tree.report(codes.IGNORED_KEY.at(entry.locate(key), message, "move it to the plugin's own plugin.json"))
    return replace(entry, data={key: value for key, value in entry.data.items() if key not in reasons})


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _names(tree: Tree, declared: list[Any]) -> Iterator[str]:
    """Each path, and the name of each thing that is declared there or in place."""
    for each in declared:
        if isinstance(each, str):
            yield (path := inside("", each) or each)
            with suppress(PackError), tree.reporting_apart():
                each = read_json(tree, path).data if path.endswith(".json") and tree.is_file(path) else None
        if isinstance(each, dict):
            servers = each.get("mcpServers")
            yield from servers if isinstance(servers, dict) else each
