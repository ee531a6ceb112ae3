"""A pack as JSON data, in the shape that `schema.json` describes."""

import hashlib
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from harnessc_ir.nodes.assets import Asset, Resource
from harnessc_ir.nodes.body import plain_text
from harnessc_ir.nodes.hooks import Handler
from harnessc_ir.nodes.mcp import McpServer
from harnessc_ir.nodes.values import parts_of
from harnessc_ir.pack import Node, Pack

FORMAT = 1
SCHEMA = Path(__file__).with_name("schema.json")
# These are a file's content, which may hold anything, or depend on where the pack was checked out.
_LEFT_OUT = frozenset(
    ["license_text", "license_file", "written_header", "manifest", "listing", "own_manifests", "folder"]
)


def export(pack: Pack) -> dict[str, Any]:
    return {"format": FORMAT} | _record(pack)


def _data(value: Any) -> Any:
    if isinstance(value, Resource):
        digest = hashlib.sha256(value.content).hexdigest()
        return {"path": value.path, "size": len(value.content), "sha256": digest, "executable": value.executable}
    if is_dataclass(value):
        return _record(value)
    if isinstance(value, Mapping):
        return {key: _data(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_data(item) for item in value]
    return value


def _record(value: Any) -> dict[str, Any]:
    record: dict[str, Any] = {"kind": value.kind} if isinstance(value, Node) else {}
    record |= {field.name: _data(getattr(value, field.name)) for field in fields(value) if field.name not in _LEFT_OUT}
    if isinstance(value, Asset):
        record |= {"body": plain_text(value.body), "parts": record["body"]}
    if isinstance(value, McpServer):
        record["parts"] = _data(value.map_values(parts_of))
    if isinstance(value, McpServer | Handler):
        record["pack_paths"] = [each.path for each in value.pack_paths]
    return record
