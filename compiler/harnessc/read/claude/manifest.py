"""What a plugin declares, in its own manifest and in its entry in a marketplace."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from harnessc.diagnostics import codes
from harnessc.read.claude.entries import as_list, as_loaded
from harnessc.read.syntax.document import Document, read_json
from harnessc.read.tree import Tree, inside
from harnessc_ir import Field, Location, Option, Plugin
from harnessc_ir.nodes.values import strings_in
from harnessc_targets.emit.naming import slug

PLUGIN_MANIFEST = ".claude-plugin/plugin.json"
# By its key, the place that Claude Code looks in unless the plugin's own manifest names others.
REPLACEABLE = {
    "commands": "commands",
    "agents": "agents",
    "outputStyles": "output-styles",
    "workflows": "workflows",
    "themes": "themes",
    "monitors": "monitors/monitors.json",
}
# These have an effect in Claude Code, and nothing in the IR stands for them.
UNMODELLED_KEYS = (
    "outputStyles lspServers channels monitors dependencies settings workflows themes experimental defaultEnabled"
).split()
_UNMODELLED_PLACES = ("output-styles", ".lsp.json", "bin", "settings.json", "monitors", "themes", "workflows")
_KEYS_OF_PLACES = ("outputStyles", "lspServers", "monitors", "workflows", "themes", "experimental")
_ADDED_UP = (*REPLACEABLE, "skills", "dependencies")
_DESCRIPTIVE = "name displayName version description author homepage repository license keywords metadata".split()
_MANIFEST_KEYS = frozenset([*_DESCRIPTIVE, *_ADDED_UP, *UNMODELLED_KEYS, "mcpServers", "userConfig", "hooks"])
_PACKED_SERVERS = (".mcpb", ".dxt")


class Declarations:
    def __init__(self, tree: Tree, entry: Document | None) -> None:
        self.tree = tree
        self.own: Document | None = None
        with tree.reporting():
            self.own = read_json(tree, PLUGIN_MANIFEST).valid("plugin") if tree.has(PLUGIN_MANIFEST) else None
        self.entry = entry and as_loaded(tree, entry, self.own)
        self.documents = [each for each in (self.own, self.entry) if each]  # The first to have a key wins.

    @property
    def names(self) -> list[str]:
        return [str(document.data["name"]) for document in self.documents if document.data.get("name")]

    def paths(self, key: str) -> list[str]:
        return [path for document in self.documents for path in self.paths_in(document, key)]

    def paths_in(self, document: Document, key: str) -> Iterator[str]:
        for index, written in enumerate(as_list(document.data.get(key))):
            is_path = isinstance(written, str) and not is_packed_server(written)
            if is_path and (path := self.found(written, document.locate(key, index))) is not None:
                yield path

    def found(self, written: str, location: Location) -> str | None:
        path = inside("", written)
        if path is None:
            self.tree.report(codes.OUTSIDE_PACK.at(location, f"'{written}' leads out of the pack"))
        elif not self.tree.has(path):
            cause = self.tree.why_withheld(path) or "it does not exist"
            self.tree.report(codes.SKIPPED_SOURCE.at(location, f"the manifest names '{written}', but {cause}"))
            return None
        return path

    def replaces(self, key: str) -> bool:
        """What an entry names is added to the default place, but what the manifest names takes its place."""
        return key in REPLACEABLE and self.own is not None and key in self.own.data

    def inline(self, key: str) -> Iterator[Document]:
        for document in self.documents:
            value = document.data.get(key)
            for index, item in enumerate(as_list(value)):
                if isinstance(item, dict):
                    yield document.below(key, index) if isinstance(value, list) else document.below(key)

    def unmodelled(self) -> Iterator[Field]:
        """The settings that only Claude Code's bundle carries."""
        yield from (Field(path, True, Location(path)) for path in _UNMODELLED_PLACES if self.tree.exists(path))
        for field in self._merged().values():
            is_set = field.value is False if field.key == "defaultEnabled" else bool(field.value)
            if is_set and field.key in (*UNMODELLED_KEYS, "mcpServers"):
                yield Field(field.key, True, field.location)

    def plugin(self, pack_name: str, chosen: Mapping[str, str]) -> Plugin:
        """`chosen` is what pack.yaml says about the pack."""
        fields = self._merged()
        name = str(fields["name"].value) if "name" in fields else pack_name
        if not name or any(map(str.isspace, name)) or ("name" in chosen and slug(name) != pack_name):
            name = pack_name
        for key, text in (dict(chosen) | {"name": name}).items() if self.documents else ():
            known = fields.get(key, Field(key, None, self.documents[0].locate()))
            fields[key] = Field(key, _with_author(known.value, text) if key == "author" else text, known.location)
        entry = self.entry.data if self.entry else {}
        listed = (key for key in entry if key not in _MANIFEST_KEYS and key not in ("source", "strict"))
        return Plugin(
            name=name,
            options=tuple(self._options()),
            places=tuple(self._places(fields)),
            manifest=tuple(fields.values()),
            listing=tuple(Field(key, entry[key], self.documents[-1].locate(key)) for key in listed),
        )

    def _merged(self) -> dict[str, Field]:
        fields: dict[str, Field] = {}
        for document in self.documents:
            for key, value in document.data.items():
                if document is self.entry and key not in _MANIFEST_KEYS:
                    continue
                if document is self.entry and key in _ADDED_UP:
                    value = self._added(key, fields[key].value if key in fields else None, value)
                elif key in fields and not (key == "defaultEnabled" and document is self.entry):
                    continue
                if value is not None:
                    fields[key] = Field(key, str(value) if key == "version" else value, document.locate(key))
        fields.pop("hooks", None)
        servers = fields.pop("mcpServers", None)
        if servers and (packed := [each for each in as_list(servers.value) if is_packed_server(each)]):
            fields["mcpServers"] = Field("mcpServers", packed, servers.location)
        return fields

    def _added(self, key: str, own: Any, value: Any) -> Any:
        """The manifest's value that has the effect of its own and the entry's together. None is the default."""
        added = [each for each in as_list(value) if each not in as_list(own)]
        if own is None and key in REPLACEABLE and self.tree.exists(default := REPLACEABLE[key]):
            beyond = [each for each in added if not f"{inside('', str(each))}/".startswith(f"{default}/")]
            return [f"./{default}", *beyond] if beyond else None
        return value if own is None else [*as_list(own), *added]

    def _places(self, fields: Mapping[str, Field]) -> Iterator[str]:
        named = strings_in([fields[key].value for key in (*_KEYS_OF_PLACES, "mcpServers") if key in fields])
        paths = (inside("", written) for written in named if written.startswith("./"))
        yield from (path for path in dict.fromkeys([*_UNMODELLED_PLACES, *paths]) if path and self.tree.exists(path))

    def _options(self) -> Iterator[Option]:
        holders = [*self.documents, *self.inline("channels")]
        declared = [each.below("userConfig") for each in holders if isinstance(each.data.get("userConfig"), dict)]
        options = {name: each.below(name) for each in reversed(declared) for name in each.data}
        for name, option in options.items():
            about = option.data if isinstance(option.data, dict) else {}
            is_sensitive = about.get("sensitive") is True
            default = None if is_sensitive or about.get("default") is None else _filled_in(about["default"])
            required = about.get("required") is True
            yield Option(
                name=name, location=option.locate(), default=default, sensitive=is_sensitive, required=required
            )


def is_packed_server(written: Any) -> bool:
    return isinstance(written, str) and written.endswith(_PACKED_SERVERS)


def _filled_in(value: Any) -> str:
    """As JavaScript turns it into text."""
    if isinstance(value, list):
        return ",".join(map(_filled_in, value))
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _with_author(written: Any, name: str) -> Any:
    return written if isinstance(written, dict) and written.get("name") == name else {"name": name}
