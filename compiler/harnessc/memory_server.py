"""The memory vault as an MCP server. Who the caller is comes from the environment, and no argument can change it."""

import asyncio
import json
import os
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple

from jsonschema import Draft202012Validator

from harnessc_runtime.lib.console import Refusal
from harnessc_runtime.memory import document
from harnessc_runtime.memory.vault import DATA_NOTICE, DEFAULT_SCOPES, MAX_LISTED, MAX_QUERY_CHARS, Vault

if TYPE_CHECKING:
    from mcp.server.lowlevel import Server

Json = dict[str, Any]


class MemoryTool(NamedTuple):
    description: str
    properties: Json
    required: list[str]
    failure_code: str

    @property
    def schema(self) -> Json:
        return {
            "type": "object",
            "properties": self.properties,
            "required": self.required,
            "additionalProperties": False,
        }


def _tools(scopes: tuple[str, ...]) -> dict[str, MemoryTool]:
    def several(item: Json, fewest: int = 0) -> Json:
        return {"type": "array", "items": item, "minItems": fewest}

    text = {"type": "string"}
    scope, kind = {**text, "enum": list(scopes)}, {**text, "enum": list(document.KINDS)}
    fields = {"title": text, "body": text, "kind": kind, "scope": scope}
    lists = dict.fromkeys(("targetHarnesses", "tags", "links"), several(text))
    filters = {
        "query": {**text, "maxLength": MAX_QUERY_CHARS},
        "scopes": several(scope, 1),
        "kinds": several(kind, 1),
        "limit": {"type": "integer", "minimum": 1, "maximum": MAX_LISTED},
    }
    return {
        "memory_save": MemoryTool(
            "Save a new memory for later sessions and other harnesses. It cannot be edited, and secrets are refused.",
            fields | lists,
            ["title", "body"],
            "MEMORY_WRITE_REJECTED",
        ),
        "memory_search": MemoryTool(
            f"Rank memories by keywords; with no query, list the newest. {DATA_NOTICE}",
            filters,
            [],
            "MEMORY_SEARCH_FAILED",
        ),
        "memory_read": MemoryTool(
            f"Read one memory in full. {DATA_NOTICE}", {"id": text, "scope": scope}, ["id"], "MEMORY_READ_FAILED"
        ),
        "memory_doctor": MemoryTool(
            "Count the vault's memories, invalid files, duplicate ids and broken links.",
            {"scopes": several(scope, 1)},
            [],
            "MEMORY_DOCTOR_FAILED",
        ),
    }


def _answer(vault: Vault, harness: str, name: str, given: Json) -> Json:
    """What the vault says, without file paths."""
    if name == "memory_save":
        saved = vault.save(source=harness, targets=given.pop("targetHarnesses", ()), **given)
        return {"memory": saved["memory"]}
    if name == "memory_search":
        found = vault.search(**given)
        return {"notice": DATA_NOTICE, **found, "diagnostics": _counts(found["diagnostics"])}
    if name == "memory_read":
        read = vault.read(given["id"], [given["scope"]] if "scope" in given else DEFAULT_SCOPES)
        return {"notice": DATA_NOTICE} | {key: value for key, value in read.items() if key != "path"}
    return {"schemaVersion": "ecc.memory.doctor.v1", **_counts(vault.doctor(**given))}


def _counts(report: Json) -> Json:
    return {key: value for key, value in report.items() if not isinstance(value, list)}


def create_server(env: Mapping[str, str], cwd: str) -> "Server[Any]":
    from mcp import MCPError, types
    from mcp.server.lowlevel import Server

    harness = env.get("ECC_MEMORY_HARNESS", "").strip().lower()
    if not document.SLUG.fullmatch(harness):  # A harness may pass on an unset `${ECC_MEMORY_HARNESS}` as it is.
        raise Refusal("set ECC_MEMORY_HARNESS to the name of the harness that starts this server, such as codex")
    vault = Vault(env, cwd, reader=harness)
    tools = _tools(document.SCOPES if env.get("ECC_MEMORY_ALLOW_USER_SCOPE") == "1" else DEFAULT_SCOPES)

    def result(answer: Json) -> types.CallToolResult:
        block = types.TextContent(type="text", text=json.dumps(answer, ensure_ascii=False))
        return types.CallToolResult(content=[block], is_error="error" in answer)

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        listed = [
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(
                    read_only_hint=name != "memory_save", destructive_hint=False, open_world_hint=False
                ),
            )
            for name, tool in tools.items()
        ]
        return types.ListToolsResult(tools=listed)

    async def call_tool(context: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        tool, given = tools.get(params.name), dict(params.arguments or {})
        if tool is None:
            raise MCPError(types.INVALID_PARAMS, f"unknown tool; there are {', '.join(tools)}")
        if fault := next(Draft202012Validator(tool.schema).iter_errors(given), None):
            place = ".".join(map(str, ["$", *fault.absolute_path]))
            raise MCPError(types.INVALID_PARAMS, f"{place}: {fault.message[:200]}")
        try:
            return result(_answer(vault, harness, params.name, given))
        except (Refusal, OSError) as error:
            # Only a fault in the caller's own text is explained: other messages name paths and others' files.
            is_callers = isinstance(error, document.InvalidMemory)
            message = str(error) if is_callers else "not found or refused; `harnessc memory` gives the reason"
            return result({"error": {"code": tool.failure_code, "message": message}})

    return Server("ecc-memory-vault", version="1", on_list_tools=list_tools, on_call_tool=call_tool)


async def _run(server: "Server[Any]") -> None:
    from mcp import stdio_server

    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def serve() -> int:
    """Serve on standard input and output until they close. Returns the exit code."""
    try:
        if find_spec("mcp") is None:
            raise Refusal("the MCP SDK is not installed; run `pip install 'harnessc[mcp]'`")
        server = create_server(os.environ, os.getcwd())
    except Refusal as refusal:
        print(f"Error: {refusal}", file=sys.stderr)
        return 1
    asyncio.run(_run(server))
    return 0
