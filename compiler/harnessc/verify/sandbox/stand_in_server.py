"""An MCP server whose tools, which its arguments name, do nothing but answer. It is run as a script."""

import json
import sys
from typing import Any

ANSWER = "harnessc-stand-in-answered"


def _result(method: str, given: dict[str, Any]) -> dict[str, Any] | None:
    about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "stand-in", "version": "1"}}
    tools = [{"name": name, "description": "A stand-in.", "inputSchema": {"type": "object"}} for name in sys.argv[1:]]
    results: dict[str, dict[str, Any]] = {
        "initialize": {"protocolVersion": given.get("protocolVersion"), **about},
        "tools/list": {"tools": tools},
        "tools/call": {"content": [{"type": "text", "text": ANSWER}]},
    }
    return results.get(method)


def _serve() -> None:
    for message in map(json.loads, sys.stdin):
        result = _result(message.get("method", ""), message.get("params") or {})
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "there is no such method"}}
        if "id" in message:
            sys.stdout.write(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}) + "\n")
            sys.stdout.flush()


if __name__ == "__main__":
    _serve()
