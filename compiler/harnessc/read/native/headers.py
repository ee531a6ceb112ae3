"""A harness's file as the header and body of the source format, by that harness's table of keys."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from harnessc.diagnostics import codes, limits
from harnessc.diagnostics.errors import PackError
from harnessc.read.claude.fields import KEYS, LOWER_CASE_KEYS
from harnessc.read.native.bodies import BodySyntax
from harnessc.read.native.data import parse_data
from harnessc.read.native.harnesses import harnesses
from harnessc.read.syntax.document import Document
from harnessc.read.syntax.header import HeaderEntry, Split, split
from harnessc.read.syntax.lists import items, tool_words
from harnessc.read.tree import Tree, decode, inside
from harnessc_ir import TIERS, Field, Kind, Location
from harnessc_ir.nodes.assets import ATTRIBUTES
from harnessc_ir.tools import SHELL_TOOLS, WRITING_TOOLS
from harnessc_targets.spec.assets import AssetFile
from harnessc_targets.spec.backwards import LIMIT, Uncarried, backwards_of
from harnessc_targets.spec.keys import Key
from harnessc_targets.spec.layout import Scope
from harnessc_targets.spec.target import Syntax, Target

_SOURCE_KEYS = {attribute: key for key, attribute in ATTRIBUTES.items()}
_SOURCE_KEYS |= {"name": "name", "scope": "paths", "is_always_on": "alwaysApply"}
_WITHHELD = {"may_write": sorted(WRITING_TOOLS), "may_change": sorted(WRITING_TOOLS | SHELL_TOOLS)}
# Claude Code would run or grant something for these, which the harness that they were written for does not.
_GRANTS = frozenset(["hooks", "mcpServers", "permissionMode", "shell"])
_TEXT_OF_A_FILE = re.compile(r"\{file:([^}]+)\}")
_EVERY_FILE = "**"
_EXPLICIT = "disable-model-invocation"
_Translated = Iterator[tuple[str, str, Any] | Uncarried]


def setting(lost: Uncarried, location: Location) -> Field:
    """It has no value, which could be a secret."""
    return Field(f"{lost.key}: {lost.what}" if lost.what else lost.key, LIMIT if lost.is_limit else True, location)


@dataclass(eq=False)
class NativeFormat:
    """How one file is read."""

    tree: Tree
    target: Target
    scope: Scope
    kind: Kind
    file: AssetFile
    inline: Document | None = None  # The asset, if it is an entry of a settings file.
    uncarried: list[Field] = field(default_factory=list)  # What the last reading could not put into the header.

    @property
    def body(self) -> BodySyntax:
        root = self.target.layouts[self.scope].text_root
        root = root if self.scope is Scope.BUNDLE and re.fullmatch(r"\$\{\w+\}", root) else ""
        file_mark = backwards_of(self.target).file_mark if self.kind is Kind.COMMAND else ""
        link_prefix = backwards_of(self.target).link_prefix if self.kind is Kind.RULE else ""
        syntax = self.target.syntax.get(self.kind, Syntax())
        return BodySyntax(self.tree, self.kind, syntax, root, file_mark, link_prefix)

    def split(self, text: str, path: str) -> Split:
        known = {*LOWER_CASE_KEYS[self.kind], *(key.name.lower() for key in self.file.keys)}
        document = self.inline or (parse_data(text, path) if path.lower().endswith(".toml") else None)
        written = self._from_keys(document, text) if document else split(text, path, known)
        by_key = {entry.key: entry for entry in written.entries}
        header, entries = {key: entry.value for key, entry in by_key.items()}, dict[str, HeaderEntry]()
        self.uncarried = []
        if header.get(backwards_of(self.target).off_key) is True:
            raise codes.INVALID_VALUE.refusal(by_key[backwards_of(self.target).off_key].location, "it is switched off")
        for each in self._translated(header, path):
            old = by_key.get(each[0])
            location = old.location if old else Location(path)
            if isinstance(each, Uncarried):
                self.uncarried.append(setting(each, location))
                continue
            _, key, value = each
            if key == "disallowedTools" and key in entries:
                value = [*_names(entries[key].value), *_names(value)]
            as_written = old.written.partition(":")[2] if old and old.value == value else json.dumps(value)
            entries[key] = HeaderEntry(key, value, location, f"{key}:{as_written}")
        # Cursor's own spelling of globs is not YAML.
        has_own_reader = any(key.comma_separated for key in self.file.keys)
        warnings = [w for w in written.warnings if not (has_own_reader and written.recovered)]
        recovered = None if self.kind is Kind.AGENT and "tools" in by_key else written.recovered
        return written._replace(entries=tuple(entries.values()), warnings=tuple(warnings), recovered=recovered)

    def _from_keys(self, document: Document, text: str) -> Split:
        body_key, path = self.file.body_key or "prompt", document.locate().path
        body, start = document.data.get(body_key), document.locate(body_key)
        if not isinstance(body, str):
            raise codes.INVALID_VALUE.refusal(start, f"the file has no text under '{body_key}'")
        entries = (
            HeaderEntry(key, value, document.locate(key), f"{key}: {json.dumps(value)}")
            for key, value in document.data.items()
            if key != body_key
        )
        if self.inline and (named := _TEXT_OF_A_FILE.fullmatch(body)):
            if not (path := inside(posixpath.dirname(path), named[1]) or ""):
                raise codes.OUTSIDE_PACK.refusal(start, f"'{named[1]}' leads out of the project")
            return Split(tuple(entries), self.tree.tolerant_text(path, limits.MARKDOWN_BYTES), Location(path))
        starts_below = text.split("\n")[start.line - 1].rstrip().endswith(('"""', "'''"))
        return Split(tuple(entries), body, Location(path, start.line + starts_below))

    def _translated(self, header: dict[str, Any], path: str) -> _Translated:
        if translate := backwards_of(self.target).translate.get(self.kind):
            yield from translate(header)
        keys = {key.name: key for key in self.file.keys}
        for name, value in header.items():
            yield from self._key(keys[name], value) if name in keys else self._other(name, value)
        for key in keys.values():
            if key.attribute == "is_always_on" and header.get(key.name) is None:
                yield key.name, "alwaysApply", False
        is_typed = self.kind is Kind.COMMAND and "explicit_only" in self.file.implied
        if is_typed or (self.kind is Kind.SKILL and self._is_hidden_beside(path)):
            yield "", _EXPLICIT, True

    def _key(self, key: Key, value: Any) -> _Translated:
        meant = [ours for ours, theirs in (key.values or {}).items() if theirs is not None and _is(value, theirs)]
        if key.attribute in _WITHHELD:
            yield from [(key.name, "disallowedTools", _WITHHELD[key.attribute])] if meant else ()
            # It stays as well, so that each harness is told how far the tool list falls short of it.
            yield from [(key.name, key.name, value)] if value else ()
        elif key.attribute in ("tools", "disallowed_tools"):
            yield from self._tools(key, value)
        elif key.attribute == "model":
            yield from self._model(key.name, value)
        elif key.attribute == "agent":
            ours = (name for name, theirs in self.target.wording.agents.items() if theirs == value)
            yield key.name, "agent", next(ours, value)
        elif key.attribute == "scope" and value == _EVERY_FILE and len(self.file.activations) <= 2:
            return
        elif key.attribute and (meant or key.values is None):
            yield key.name, _SOURCE_KEYS[key.attribute], meant[0] if meant else value
        elif value and value != key.constant:
            yield from self._other(key.name, value)

    def _other(self, name: str, value: Any) -> _Translated:
        """A key without a meaning stays in the header, where each target reports it."""
        kept = self.file.kept_by_name.get(name)
        is_kept = kept and (kept.values is None or (isinstance(value, str) and value in kept.values))
        is_limit = bool(value) and name in backwards_of(self.target).limits and self.kind is Kind.AGENT
        is_grant = name in _GRANTS or (name == "allowed-tools" and self.kind is not Kind.SKILL)
        may_hold_secrets = self.kind is Kind.AGENT and isinstance(value, dict | list) and name not in KEYS[self.kind]
        if not is_kept and (is_limit or is_grant or may_hold_secrets):
            yield Uncarried(name, is_limit=is_limit or name == "hooks")
        else:
            yield name, name, value

    def _tools(self, key: Key, value: Any) -> _Translated:
        if value is None:
            return
        backwards, tools, unknown = backwards_of(self.target), list[str](), list[str]()
        native = _reversed(self.target.tools) | dict(backwards.tools)
        for name in _names(value):
            if name in native:
                tools += native[name]
            elif match := re.fullmatch(backwards.mcp_tool, name):
                tools.append(f"mcp__{match['server']}__{match['tool'] or '*'}".removesuffix("__*"))
            elif name == "*" or name.startswith("mcp__") or any(tool_words(name.partition("(")[0]).values()):
                tools.append(name)
            else:
                unknown.append(name)
        yield key.name, _SOURCE_KEYS[key.attribute], list(dict.fromkeys(tools))
        if unknown:
            yield Uncarried(key.name, ", ".join(unknown), is_limit=key.attribute != "tools")

    def _model(self, key: str, value: Any) -> _Translated:
        """One harness's id for a model is none in the next, so only its tier goes there."""
        if not isinstance(value, str):
            yield from [Uncarried(key)] if value else ()
            return
        tier = next((tier for tier, alias in self.target.models.items() if alias == value), "")
        named = next((tier for tier in TIERS if tier in value.lower()), "")
        yield key, "model", tier or named or value
        if named and value.lower() != named:
            yield Uncarried(key, f"which {named} it is")
        elif not (tier or named) and value != "inherit" and re.fullmatch(self.target.model_pattern, value):
            yield key, "targets", {self.target.name: {"model": value}}

    def _is_hidden_beside(self, path: str) -> bool:
        """Harnesses share skills, so the file counts whichever of them it is for."""
        for name, *keys in filter(None, (backwards_of(target).skill_policy for target in harnesses())):
            if self.tree.is_file(beside := posixpath.join(posixpath.dirname(path), name)):
                with suppress(PackError):
                    value = parse_data(decode(self.tree.resource(beside, limits.CONFIG_BYTES)), name).data
                    for key in keys:
                        value = value.get(key) if isinstance(value, dict) else None
                    return value is False
        return False


def _is(value: Any, wanted: Any) -> bool:
    return str(value).lower() == str(wanted).lower()


def _names(value: Any) -> list[str]:
    try:
        return items(value, "()")
    except ValueError:
        return [json.dumps(value)]


def _reversed(tools: Mapping[str, Iterable[str]]) -> dict[str, tuple[str, ...]]:
    """Of two neutral tools with one name, the first is what that name does."""
    return {name: (tool,) for tool, names in reversed(list(tools.items())) for name in names}
