"""`harnessc hooks`: list a pack's hooks, keep their sidecar in line, and try them."""

import json
import os
import tempfile
from typing import Any

import click

from harnessc.build.request import pack_folder
from harnessc.checks.credentials import without_credentials
from harnessc.cli.hooks_run import is_no_pack, run
from harnessc.cli.options import format_option, pack_argument, plugin_option
from harnessc.cli.output.messages import print_lines, printable
from harnessc.cli.output.table import table
from harnessc.diagnostics.codes import errors_among
from harnessc.diagnostics.errors import PackError
from harnessc.read import read, within
from harnessc.read.claude.sidecar import sidecar_of
from harnessc.read.source import Source
from harnessc.scaffold.sidecar_update import save, updated_sidecar
from harnessc_ir import Handler, Hook, Pack
from harnessc_runtime.hooks.hookify import loading
from harnessc_runtime.lib.call import Call, project_root
from harnessc_targets.emit.hook_manifest import hooks_of, rule_entries

_WIDEST = 48  # Of a column.


@click.group("hooks", commands=[run])
def hooks() -> None:
    """List, fingerprint and try the hooks of a pack."""


@hooks.command("list")
@pack_argument
@plugin_option
@format_option()
def list_hooks(pack: str | None, plugin: str | None, form: str) -> None:
    """List the hooks of PACK, its hookify rules, and those of the project in the current folder."""
    reading = read(pack_folder(pack), plugin=plugin)
    # A project that has nothing but its own rules is no pack, and they are still worth listing.
    source = Pack(name="") if is_no_pack(pack, reading) else without_credentials(reading.only_source().pack)
    listing = {"hooks": [_hook(hook) for hook in hooks_of(source)], "rules": _rules(source)}
    click.echo(json.dumps(listing, indent=2) if form == "json" else _text(listing))


def _hook(hook: Hook) -> dict[str, Any]:
    return {
        "id": hook.name,
        "event": hook.event,
        "matcher": hook.matcher,
        "description": hook.description,
        "fingerprint": hook.fingerprint,
        "path": hook.location.path,
        "line": hook.location.line,
        "handlers": [_handler(handler) for handler in hook.handlers],
    }


def _handler(handler: Handler) -> dict[str, Any]:
    return {**handler.written, "type": handler.type, "builtin": handler.builtin or None, "profiles": handler.profiles}


def _rules(pack: Pack) -> list[dict[str, Any]]:
    """By the runtime's own loader, so that a rule is listed as off exactly when it would be."""
    with tempfile.TemporaryDirectory(prefix="harnessc-rules-") as state:
        env = {**os.environ, "HARNESSC_STATE_DIR": state}
        entries = loading.load(Call(env, project_root(os.getcwd()), manifest={"hook_rules": rule_entries(pack)}))
    paths = [rule.path for rule in pack.hook_rules]
    return [
        {key: entry.get("rule", {}).get(key) for key in ("name", "event", "action")}
        | {"enabled": entry.get("rule", {}).get("enabled", False), "problem": entry.get("problem")}
        | {"origin": "pack" if index < len(paths) else "project"}
        | {"path": paths[index] if index < len(paths) else entry["path"], "line": entry["line"]}
        for index, entry in enumerate(entries)
    ]


def _text(listing: dict[str, list[dict[str, Any]]]) -> str:
    hook_rows = [
        [hook["event"], hook["matcher"] or "*", hook["id"], "; ".join(map(_runs, hook["handlers"]))]
        for hook in listing["hooks"]
    ]
    rule_rows = [
        [rule["name"], rule["event"], rule["action"] if rule["enabled"] else "disabled", rule["path"]]
        for rule in listing["rules"]
        if not rule["problem"]
    ]
    broken = [
        printable(f"{rule['path']}:{rule['line']}: not loaded: {rule['problem']}")
        for rule in listing["rules"]
        if rule["problem"]
    ]
    sections = [
        table([["EVENT", "MATCHER", "ID", "RUNS"], *hook_rows], pad_to=_WIDEST) if hook_rows else "No hooks.",
        table([["HOOKIFY RULE", "EVENT", "ACTION", "FILE"], *rule_rows], pad_to=_WIDEST) if rule_rows else "",
        "\n".join(broken),
    ]
    return "\n\n".join(filter(None, sections))


def _runs(handler: dict[str, Any]) -> str:
    if handler["builtin"]:
        return f"built in: {handler['builtin']}" + (f" ({', '.join(handler['profiles'])})" * bool(handler["profiles"]))
    if handler["type"] != "command":
        return f"({handler['type']})"
    command = printable(" ".join([handler["command"], *handler.get("args", ())]))
    return command if len(command) <= 60 else command[:57] + "..."


@hooks.command("fingerprint")
@pack_argument
@plugin_option
@click.option("--update", is_flag=True, help="Rewrite the sidecar, following each hook that moved.")
@click.option("--by-position", is_flag=True, help="Update, taking an edited hook to be the one that was in its place.")
def fingerprint(pack: str | None, plugin: str | None, update: bool, by_position: bool) -> None:
    """Check that hooks/hooks.metadata.json lines up with hooks/hooks.json.

    With --update, an id follows its hook, a new hook gets an id, and the id of a removed one goes. Where it is not
    certain which hook an id belongs to, nothing is written.
    """
    reading = read(pack_folder(pack), plugin=plugin)
    pairs = [(s, path) for s in reading.sources for path in s.hook_files if s.tree.exists(sidecar_of(path))]
    if not pairs:
        reading.raise_errors()
        click.echo(
            'There is no sidecar. To start one, write {"entries": {}} to hooks/hooks.metadata.json and --update.'
        )
    elif update or by_position:
        _update(pairs, by_position)
    else:
        _check(pairs)


def _check(pairs: list[tuple[Source, str]]) -> None:
    faults = [
        within(source, found)
        for source, path in pairs
        for found in errors_among(source.tree.diagnostics)
        if found.location.path in (path, sidecar_of(path))
    ]
    if faults:
        raise PackError(*faults)
    for source, path in pairs:
        click.echo(f"{source.prefix}{sidecar_of(path)} matches {path}.")


def _update(pairs: list[tuple[Source, str]], by_position: bool) -> None:
    plans = []
    for source, path in pairs:
        try:
            plans.append((source, updated_sidecar(source.tree, path, by_position)))
        except PackError as error:
            raise PackError(*(within(source, found) for found in error.diagnostics)) from error
    for source, update in plans:
        if update.changes:
            save(source.tree, update)
        click.echo(f"{source.prefix}{update.path} {'was updated:' if update.changes else 'is up to date.'}")
        for change in update.changes:
            print_lines(f"  {change}")
