"""The arguments that several commands share."""

import os
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import click

from harnessc.build.request import Request, pack_folder
from harnessc_targets import TARGETS

Function = TypeVar("Function", bound=Callable[..., Any])


def _complete_target(ctx: click.Context, param: click.Parameter, start: str) -> list[str]:
    return [name for name in TARGETS if name.startswith(start)]


def _names(ctx: click.Context, param: click.Parameter, values: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name.strip().lower() for value in values for name in value.split(",")))


pack_argument = click.argument("pack", required=False, type=click.Path(readable=False))
target_option = click.option(
    "--target",
    "targets",
    multiple=True,
    metavar="T",
    callback=_names,
    shell_complete=_complete_target,
    help=f"One of {', '.join(TARGETS)}. May be repeated.",
)
plugin_option = click.option("--plugin", metavar="NAME", help="Take only this plugin of a marketplace.")
config_option = click.option(
    "--config", type=click.Path(exists=True, dir_okay=False), help="A pack.yaml for a pack that you do not own."
)
strict_option = click.option("--strict", is_flag=True, help="Fail on any warning that pack.yaml does not accept.")
_SELECTION = (
    target_option,
    click.option("--profile", metavar="P", help="Take only this profile of the pack."),
    click.option("--with", "include", multiple=True, metavar="SEL", help="Add assets, such as skill:python-*."),
    click.option("--without", "exclude", multiple=True, metavar="SEL", help="Leave assets out, such as hook:*."),
    click.option("--mcp", multiple=True, metavar="NAME", help="Enable this server of the pack's catalogue."),
    plugin_option,
    config_option,
)


def selection_options(function: Function) -> Function:
    """Adds the keyword arguments that `request_for` takes, except `strict`."""
    for option in reversed(_SELECTION):
        function = option(function)
    return function


def format_option(*choices: str) -> Callable[[Function], Function]:
    return click.option("--format", "form", type=click.Choice(choices or ("text", "json")), default="text")


def request_for(pack: str | None, **options: Any) -> Request:
    return Request(os.path.normpath(pack_folder(pack)), **options)
