"""`harnessc install`: from a pack to a working set-up."""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import click

from harnessc import install as installer
from harnessc.build.result import asset_counts, diagnostic_data
from harnessc.cli import installing, options
from harnessc.cli.output.messages import print_lines
from harnessc.diagnostics.install_codes import EDITED_FILE
from harnessc.install import InstallResult, NoTarget
from harnessc.install.origins import KINDS
from harnessc.install.staleness import out_of_date
from harnessc.write.claims import pack_and_target
from harnessc_ir import Diagnostic, Kind, Loss
from harnessc_runtime.dispatch.flags import PROFILES
from harnessc_runtime.recorded import SWITCH

_MOST_NAMED = 5


@click.command("install")
@options.pack_argument
@options.selection_options
@installing.scope_option
@installing.local_option
@click.option("--hook-profile", type=click.Choice(PROFILES, case_sensitive=False), help="Which built-in hooks run.")
@click.option(
    "--as", "kind", type=click.Choice(KINDS), help="What PACK stands for, if it is both a project and a product."
)
@installing.dry_run_option
@click.option("--check", is_flag=True, help="Write nothing, and exit 1 if the install is not up to date.")
@installing.force_option
@options.format_option()
def install(
    pack: str | None,
    scope: str,
    local: bool,
    hook_profile: str | None,
    kind: str | None,
    dry_run: bool,
    check: bool,
    force: bool,
    form: str,
    **selection: Any,
) -> None:
    """Put a pack where each harness reads it, merging with your own files.

    With no --target it repeats the last choice, and with no PACK either it does so for every installed pack.
    """
    place, request = installing.this_place(scope, local), options.request_for(pack, **selection)
    run = partial(
        installer.install,
        is_named=pack is not None,
        hook_profile=hook_profile,
        kind=kind,
        force=force,
        dry_run=dry_run or check,
    )
    try:
        result = run(request, place)
    except NoTarget as error:
        if check or form == "json" or not (error.found and sys.stdin.isatty()):
            raise
        click.confirm(f"Install for {', '.join(error.found)}?", default=True, abort=True)
        result = run(replace(request, targets=error.found), place)
    stale = [found for plan in result.plans for found in out_of_date(plan)] if check and result.ok else []
    if form == "json":
        data = _as_data(result, stale, is_ok=result.ok and not (check and _fault(result, stale)))
        click.echo(json.dumps(data))
        raise click.exceptions.Exit(0 if data["ok"] else 1)
    installing.report(result, listing=dry_run, diffs=dry_run)
    installing.print_place_diagnostics(stale)
    if not check:
        _summarise(result, dry_run)
    elif fault := _fault(result, stale):
        raise click.ClickException(fault)
    else:
        click.echo("The install is up to date.")


def _fault(result: InstallResult, stale: list[Diagnostic]) -> str:
    """What `--check` fails on."""
    if any(found.code == EDITED_FILE.code for found in result.diagnostics):
        return "installed files were edited by hand; change the pack instead"
    return "the install is not up to date; run this again without --check" if stale else ""


def _as_data(result: InstallResult, stale: list[Diagnostic], is_ok: bool) -> dict[str, Any]:
    diagnostics = [found for compilation in result.compilations for found in compilation.diagnostics]
    changes = [
        {"action": installing.verb_for(change), "path": plan.base.at(change.path).path}
        for plan in (result.plans if result.ok else ())
        for change in plan.changes
    ]
    return {
        "ok": is_ok,
        "diagnostics": diagnostic_data([*diagnostics, *result.diagnostics, *stale]),
        "changes": changes,
        "commands": _commands(result) if result.ok else [],
        "recording": result.is_recording,
        "backups": result.backups,
        "steps": result.steps,
        "notes": result.notes,
        "undone": [
            {"pack": pack, "target": target, "what": what}
            for (pack, target), each in result.undone.items()
            for what in each
        ],
    }


def _commands(result: InstallResult) -> list[dict[str, Any]]:
    """Each once, with all the targets that it is new for."""
    found: dict[tuple[str, str], dict[str, Any]] = {}
    for owner, launch in (each for plan in result.plans for each in plan.switched_on):
        pack, target = pack_and_target(owner)
        kind = "hook" if launch.kind is Kind.HOOK else "server"
        about = {"pack": pack, "kind": kind, "name": launch.name, "command": launch.shown, "targets": []}
        targets = found.setdefault((pack, launch.digest), about)["targets"]
        targets += [target] * (target not in targets)
    return list(found.values())


def _print_commands(commands: Iterable[dict[str, Any]], dry_run: bool) -> None:
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for each in commands:
        title = f"{each['pack']} {'would run' if dry_run else 'now runs'} in {', '.join(each['targets'])}:"
        groups[title].append(f"  {each['kind']} {each['name']}: {each['command']}")
    for title, lines in groups.items():
        print_lines(title, *lines)


def _summarise(result: InstallResult, dry_run: bool) -> None:
    for bundle in result.bundles:
        pack = bundle.source.pack
        assets = asset_counts(bundle)
        lost = Counter(loss.grade for loss in bundle.losses)
        has = ", ".join(f"{count:,} {kind}{'s' * (count != 1 and kind != 'mcp')}" for kind, count in assets.items())
        losses = f" (lost: {', '.join(f'{count:,} {grade}' for grade, count in sorted(lost.items()))})" if lost else ""
        undone, off = (each.get((pack.name, bundle.name), ()) for each in (result.undone, result.switched_off))
        name = pack.name if pack.is_project else f"{pack.name} {pack.version}"
        nothing = "nothing more" if undone or off else "it lacks nothing"
        print_lines(f"{name} for {bundle.plan.target.title}: {has or nothing}{losses}")
        for title, things in (("switched off", list(off)), ("not done", list(undone))):
            more = f" and {len(things) - _MOST_NAMED:,} more" * (len(things) > _MOST_NAMED)
            if things:
                print_lines(f"  {title}: {', '.join(things[:_MOST_NAMED])}{more}")
        if dry_run:
            _print_losses(bundle.losses)
    for name in result.delisted:
        print_lines(f"{'Would remove' if dry_run else 'Removed'} {name}, which left its marketplace.")
    _print_commands(_commands(result), dry_run)
    explains = not dry_run and any(bundle.losses for bundle in result.bundles)
    hint = " With --dry-run, this command tells what is lost." * explains
    click.echo(f"{'Would change' if dry_run else 'Changed'} {installing.changed(result)}.{hint}")
    for note in result.notes:
        print_lines(note)
    if result.is_recording:
        click.echo(
            f"Recording {'would be' if dry_run else 'is'} on: the hooks keep commands, paths and session summaries "
            f"on this machine. To switch it off, set {SWITCH}."
        )
    if result.steps:
        click.echo("\nLeft for you to do:")
    for step in result.steps:
        print_lines(*(f"  {line}" for line in step.split("\n")))


def _print_losses(losses: Iterable[Loss]) -> None:
    """An install has no lock file to look them up in, and its layout has losses that a bundle has not."""
    by_cause: defaultdict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for loss in losses:
        by_cause[loss.grade, loss.message][f"{loss.kind} '{loss.asset}'"] = None
    for (grade, message), assets in sorted(by_cause.items()):
        others = f" and {len(assets) - 1:,} more" * (len(assets) > 1)
        print_lines(f"  {grade}: {next(iter(assets))}{others}: {message}")
