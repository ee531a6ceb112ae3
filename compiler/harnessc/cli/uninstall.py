"""`harnessc uninstall`: give back what was there before."""

import click

from harnessc import install as installer
from harnessc.cli import installing, options
from harnessc.cli.output.messages import print_lines
from harnessc.install import remains
from harnessc.write.claims import pack_and_target
from harnessc.write.paths import LOCAL_LEDGER
from harnessc_runtime.recorded import Remainder


@click.command("uninstall")
@options.target_option
@installing.scope_option
@installing.local_option
@click.option("--pack", "packs", multiple=True, metavar="NAME", help="Only this pack. May be repeated.")
@click.option("--purge", is_flag=True, help="Also remove what the hooks recorded. Memories and instincts stay.")
@installing.dry_run_option
@installing.force_option
def uninstall(
    targets: tuple[str, ...], scope: str, local: bool, packs: tuple[str, ...], purge: bool, dry_run: bool, force: bool
) -> None:
    """Remove what was installed, and keep what you have changed since."""
    place = installing.this_place(scope, local)
    result = installer.uninstall(place, targets, packs, force=force, dry_run=dry_run)
    installing.report(result, listing=dry_run, diffs=dry_run)
    installs = sorted(pack_and_target(name) for plan in result.plans for name in plan.goal.leaving - plan.before.strays)
    gone = [f"{pack} for {names}" for pack, names in installing.with_targets(installs)]
    verb = "Would remove" if dry_run else "Removed"
    if gone:
        print_lines(f"{verb} {'; '.join(gone)}: {installing.changed(result)}.")
    else:
        click.echo(installing.nothing_installed(place, bool(targets or packs)))
    if place.is_committed and (place.anchor / LOCAL_LEDGER).exists():
        click.echo("Your personal layer stays. To remove it, run `harnessc uninstall --local`.")
    found = remains.remains(place)
    if purge:
        if not dry_run:
            remains.purge(place)
        purged = [each for each in found if each.is_recorded]
        _list(f"{verb} what the hooks recorded:" if purged else "Nothing is recorded.", purged)
    if left := [each for each in found if not (purge and each.is_recorded)]:
        _list("These remain:", left)
    if any(each.is_recorded for each in left):
        click.echo(f"To remove what the hooks recorded, run {place.command('uninstall --purge')}.")


def _list(title: str, remainders: list[Remainder]) -> None:
    print_lines(title, *(f"  {each.what}: {each.path}" for each in remainders))
