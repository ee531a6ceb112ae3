"""`harnessc hooks run`: which of a pack's hooks fire for a call, what each says, and how long it takes."""

import json
import os
import sys
import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from harnessc.build.request import CORE, pack_folder
from harnessc.cli.options import format_option
from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import UsageError, unknown
from harnessc.read import Reading, read
from harnessc.read.claude.hooks import EVENTS
from harnessc.verify.hook_run import HookRun, attempt
from harnessc_ir import Hook, Pack
from harnessc_ir.tools import KNOWN_TOOLS, TOOL_ALIASES
from harnessc_runtime.dispatch.dialects import first_text
from harnessc_runtime.lib.call import project_root
from harnessc_runtime.lib.events import TOOL_EVENTS, Verdict
from harnessc_targets.emit.hook_manifest import hooks_of

_PARTS = ("deny", "ask", "context", "notice", "rewrite", "output")
_SPELLINGS = {name.lower(): name for name in (*KNOWN_TOOLS, *TOOL_ALIASES)}


@click.command("run")
@click.argument("event")
@click.argument("pack", required=False)
@click.option("--tool", help="The tool's name in Claude Code. Default: Bash with --command, Edit with --file.")
@click.option("--command", help="The shell command of the call.")
@click.option("--file", "file_path", help="The file of the call.")
@click.option("--input", "tool_input", metavar="JSON", help="The tool's input, or more of it.")
@click.option("--prompt", help="The user's prompt, for UserPromptSubmit.")
@click.option("--plugin", metavar="NAME", help="Which plugin of a marketplace.")
@format_option()
def run(event: str, pack: str | None, plugin: str | None, form: str, **call: str | None) -> None:
    """Try an event against the hooks of PACK, with the current folder as the project.

    Describe the call with the options, or pipe in a Claude Code payload. This runs the pack's own hook scripts, with a
    throwaway home folder, but never the call itself. Exits 0 whatever the verdict.
    """
    name = next((name for name in EVENTS if name.lower() == event.lower()), None)
    if name is None:
        raise unknown("event", event, EVENTS)
    payload = _payload(name, **call)
    reading = read(pack_folder(pack), plugin=plugin)
    if is_no_pack(pack, reading):
        click.echo(f"There is no pack here, so this tries {CORE}, which applies the project's hookify rules.", err=True)
        reading = read(pack_folder(CORE))
    source = reading.only_source()
    tried = source.pack if pack else _with_project_rules(source.pack)
    hook_run = attempt(tried, source.tree.root, name, payload, os.environ)
    click.echo(json.dumps(_report(name, hook_run), indent=2) if form == "json" else _text(hook_run))


def is_no_pack(named: str | None, reading: Reading) -> bool:
    """Whether the user named no pack, and the current folder is none."""
    return named is None and [found.code for found in reading.diagnostics] == [codes.EMPTY_PACK.code]


def _with_project_rules(pack: Pack) -> Pack:
    """A project's hookify rules are applied by the core pack, and not by the pack that the project itself may be."""
    if _hookify_hooks(pack) or not any(Path(project_root(os.getcwd()), ".claude").glob("hookify.*.local.md")):
        return pack
    click.echo(f"This also tries the project's hookify rules, as {CORE} would apply them.", err=True)
    return replace(pack, hooks=(*pack.hooks, *_hookify_hooks(read(pack_folder(CORE)).only_source().pack)))


def _hookify_hooks(pack: Pack) -> list[Hook]:
    return [hook for hook in hooks_of(pack) if any(handler.builtin == "hookify" for handler in hook.handlers)]


def _payload(event: str, **call: str | None) -> dict[str, Any]:
    if all(value is None for value in call.values()):
        text = "" if sys.stdin.isatty() else sys.stdin.buffer.read().decode("utf-8-sig", "replace")
        payload = _object(text, "the payload on stdin")
    else:
        given = _object(call["tool_input"] or "", "--input")
        given |= {key: call[key] for key in ("command", "file_path") if call[key] is not None}
        usual = "Bash" if "command" in given else "Write" if "content" in given else "Edit" * ("file_path" in given)
        tool = _SPELLINGS.get((call["tool"] or "").lower(), call["tool"])  # Matchers respect case.
        payload = {"tool_name": tool or usual, "tool_input": given, "prompt": call["prompt"]}
    if event in TOOL_EVENTS and not first_text(payload, "tool_name"):
        raise UsageError(f"{event} needs a call: give --command, --file or --tool, or a payload on stdin")
    return payload


def _object(text: str, what: str) -> dict[str, Any]:
    try:
        value = json.loads(text.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{what} is not JSON: {error}") from error
    if not isinstance(value, dict):
        raise UsageError(f"{what} is not a JSON object")
    return value


def _said(verdict: Verdict | None) -> dict[str, Any]:
    return {part: getattr(verdict, part, None) or None for part in _PARTS}


def _report(event: str, hook_run: HookRun) -> dict[str, Any]:
    hooks = [
        {"id": each.hook["id"], "status": each.status, "ms": round(each.seconds * 1000, 1), "note": each.note or None}
        | _said(each.verdict)
        for each in hook_run.outcomes
    ]
    about = {"event": event, "profile": hook_run.profile, "problems": hook_run.problems}
    return about | {"denied": bool(hook_run.verdict.deny), "hooks": hooks} | _said(hook_run.verdict)


def _text(hook_run: HookRun) -> str:
    lines = list(hook_run.problems)
    width = max((len(each.hook["id"]) for each in hook_run.outcomes), default=0)
    for each in hook_run.outcomes:
        took = f"{each.seconds * 1000:.1f} ms" if each.seconds else ""
        lines.append(f"{each.hook['id']:{width}}  {each.status:7} {'  '.join(filter(None, (took, each.note)))}")
        for part, said in _said(each.verdict).items():
            if said:
                lines.append(textwrap.indent(f"{part}: {json.dumps(said) if part == 'rewrite' else said}", "    "))
    if hook_run.verdict.deny:
        return "\n".join([*lines, "", f"Denied: {hook_run.verdict.deny}"])
    if hook_run.verdict.ask:
        return "\n".join([*lines, "", f"Needs approval: {hook_run.verdict.ask}"])
    ending = ["", f"Not denied (profile {hook_run.profile})."] if hook_run.outcomes else ["No hook matches."]
    return "\n".join([*lines, *ending])
