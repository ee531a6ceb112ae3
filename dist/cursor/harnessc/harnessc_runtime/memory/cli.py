"""`memory init|save|handoff|search|read|doctor`, with ECC's flags."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Callable, Iterable

from harnessc_runtime.lib import Any, console, state
from harnessc_runtime.lib.console import Refusal
from harnessc_runtime.memory import display
from harnessc_runtime.memory.document import KINDS, MAX_FILE_BYTES, SCOPES
from harnessc_runtime.memory.vault import DEFAULT_LIMIT, DEFAULT_SCOPES, MAX_LISTED, Vault

# By the name in an answer's `schemaVersion`: what the vault is asked, and how the answer is shown without --json.
_REQUESTS: dict[str, Callable[[Vault, argparse.Namespace], dict[str, Any]]] = {
    "init": lambda vault, args: vault.init(args.scope),
    "write": lambda vault, args: vault.save(
        args.title, _body(args), args.kind, args.scope, args.source, args.target, args.tag, args.link
    ),
    "search": lambda vault, args: vault.search(" ".join(args.words), args.scope, args.kind or KINDS, args.limit),
    "read": lambda vault, args: vault.read(args.id, args.scope),
    "doctor": lambda vault, args: vault.doctor(args.scope),
}
_DISPLAYS = {
    "init": display.init,
    "write": display.write,
    "search": display.search,
    "read": display.read,
    "doctor": display.doctor,
}


def main(argv: list[str]) -> int:
    return console.run(_parser(), argv)


def _run(args: argparse.Namespace) -> Iterable[str]:
    args.scope = args.scope or DEFAULT_SCOPES
    answer = _REQUESTS[args.schema](Vault(os.environ, os.getcwd(), args.target_harness), args)
    if args.json:
        return [json.dumps({"schemaVersion": f"ecc.memory.{args.schema}.v1", **answer}, indent=2)]
    return _DISPLAYS[args.schema](answer)


def _mcp(args: argparse.Namespace) -> Iterable[str]:
    raise Refusal("the server needs the package harnessc[mcp]; start it as `harnessc memory mcp`")


def _body(args: argparse.Namespace) -> str:
    if args.stdin:
        data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1)
    elif os.path.islink(args.body_file):
        raise Refusal(f"{args.body_file} is a symbolic link, which the vault never follows")
    else:
        data = state.read_bytes(args.body_file, MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise Refusal("the body is larger than 64 KiB")
    return data.decode("utf-8-sig", "surrogateescape")  # Validation refuses what is not UTF-8, by name.


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _add_write_options(verb: argparse.ArgumentParser, is_handoff: bool) -> None:
    verb.add_argument("--title", required=True)
    body = verb.add_mutually_exclusive_group(required=True)
    body.add_argument("--stdin", action="store_true", help="read the body from standard input")
    body.add_argument("--body-file", metavar="FILE")
    kinds, kind = (["handoff"], "handoff") if is_handoff else (list(KINDS), "note")
    verb.add_argument("--kind", type=str.lower, choices=kinds, default=kind)
    verb.add_argument("--scope", type=str.lower, choices=SCOPES, default="project")
    verb.add_argument(
        "--source-harness",
        "--from",
        dest="source",
        metavar="HARNESS",
        default="",
        required=is_handoff and not os.environ.get("ECC_MEMORY_HARNESS"),
        help="default: $ECC_MEMORY_HARNESS",
    )
    repeated: dict[str, Any] = {"action": "append", "default": []}
    verb.add_argument("--target", metavar="HARNESS", required=is_handoff, help="who it is for, or `all`", **repeated)
    verb.add_argument("--tag", **repeated)
    verb.add_argument("--link", metavar="ID", help="a related memory", **repeated)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="harnessc memory", description="Notes that every harness can save and recall."
    )
    parser.set_defaults(run=_run, target_harness="")
    verbs = parser.add_subparsers(required=True, dest="command", metavar="COMMAND")

    def add(name: str, schema: str, summary: str) -> argparse.ArgumentParser:
        verb = verbs.add_parser(name, help=summary, description=summary)
        verb.set_defaults(schema=schema)
        verb.add_argument("--json", action="store_true", help="print one JSON document")
        if schema != "write":
            verb.add_argument("--scope", action="append", type=str.lower, choices=SCOPES, help="default: project, team")
        if schema not in ("write", "init"):
            verb.add_argument(
                "--target-harness", type=str.lower, default="", metavar="HARNESS", help="only what is addressed to it"
            )
        return verb

    add("init", "init", "create the vault's folders")
    _add_write_options(add("save", "write", "save a new memory"), is_handoff=False)
    _add_write_options(add("handoff", "write", "leave work for another harness"), is_handoff=True)
    search = add("search", "search", "rank the active memories; with no words, list the newest")
    search.add_argument("words", nargs="*")
    search.add_argument("--kind", action="append", type=str.lower, choices=KINDS)
    search.add_argument("--limit", type=positive, default=DEFAULT_LIMIT, help=f"at most {MAX_LISTED}")
    add("read", "read", "show one memory").add_argument("id")
    add("doctor", "doctor", "list invalid files, duplicate ids and broken links")
    verbs.add_parser("mcp", help="serve the vault over MCP, on standard input and output").set_defaults(run=_mcp)
    return parser
