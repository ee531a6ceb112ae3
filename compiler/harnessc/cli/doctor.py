"""`harnessc doctor`: whether what is installed can work."""

import click

from harnessc.cli import installing, options
from harnessc.cli.output.messages import counted, printable
from harnessc.install.doctor import doctor as examine


@click.command("doctor")
@options.target_option
@installing.scope_option
def doctor(targets: tuple[str, ...], scope: str) -> None:
    """Find missing and edited files, hooks that cannot run or run twice, and consent that a harness waits for."""
    checkup = examine(installing.this_place(scope), targets)
    installing.print_place_diagnostics(checkup.diagnostics)
    packs: dict[str, list[str]] = {}
    for pack, origin, target in checkup.installs:
        packs.setdefault(f"{pack} {origin.version}", []).append(target)
    for pack, names in packs.items():
        click.echo(printable(f"{pack} is installed for {', '.join(names)}"))
    errors = sum(found.severity == "error" for found in checkup.diagnostics)
    if checkup.diagnostics or packs:
        click.echo(f"{counted(errors, 'error')}, {counted(len(checkup.diagnostics) - errors, 'warning')}")
    else:
        click.echo(installing.nothing_installed(scope, bool(targets)))
    if not checkup.ok:
        raise click.exceptions.Exit(1)
