"""The `harnessc` command. Each subcommand's module loads only when it runs, so a quick one starts quickly."""

import errno
import os
from importlib import import_module
from typing import Any

import click

from harnessc.cli.collector import without_cycle_collection
from harnessc.diagnostics.errors import PackError, UsageError, unknown

COMMANDS = {
    "build": "build",
    "check": "check",
    "explain": "explain",
    "verify": "verify",
    "context": "context",
    "install": "install",
    "doctor": "doctor",
    "repair": "repair",
    "uninstall": "uninstall",
    "list": "listing",
    "report": "report",
    "matrix": "matrix",
    "ir": "ir",
    "hooks": "hooks",
    "init": "init",
    "new": "new",
    "memory": "memory",
    "instinct": "instinct",
}
_ON_A_WHOLE_PACK = frozenset("build check install repair uninstall list report ir".split())


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = getattr(import_module(f"{__name__}.{COMMANDS[cmd_name]}"), COMMANDS[cmd_name])
            return command
        if ctx.resilient_parsing:
            return None
        raise click.UsageError(str(unknown("command", cmd_name, COMMANDS)), ctx)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] in _ON_A_WHOLE_PACK:
            ctx.with_resource(without_cycle_collection())
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        """The one place where an exception becomes a message and an exit code."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, EOFError):
            raise
        except UsageError as error:
            raise click.UsageError(str(error)) from error
        except PackError as error:
            from harnessc.cli.output.messages import print_diagnostics

            print_diagnostics(error.diagnostics)
            ctx.exit(1)
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from error
        except Exception as error:
            if os.environ.get("HARNESSC_TRACEBACK"):
                raise
            hint = "this is a fault in harnessc; set HARNESSC_TRACEBACK=1 for the details, and please report it"
            raise click.ClickException(f"{type(error).__name__}: {error}\n  {hint}") from error


@click.group("harnessc", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="harnessc", message="harnessc %(version)s")
def main() -> None:
    """Compile one pack of agents, skills, commands, rules and hooks for every coding-agent harness.

    PACK is a plugin, a project with a .claude folder, or a marketplace. It defaults to source/ if that exists, and
    else to the current folder; @core is the pack that comes with harnessc.
    """
