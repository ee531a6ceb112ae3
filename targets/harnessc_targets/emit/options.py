"""A plugin's options where nobody asks for them: each has its default, or else comes from the environment."""

from collections.abc import Iterator
from dataclasses import replace

from harnessc_ir import Asset, Grade, Loss, McpServer, Option, Part, PartKind, with_inner
from harnessc_ir.nodes.values import options_in, with_options
from harnessc_targets.emit.plan import Plan
from harnessc_targets.spec.outputs import Emitting


def with_defaults(plan: Plan) -> Emitting[Plan]:
    """Hooks are not changed here, since the dispatcher fills in their options when it runs them."""
    pack = plan.pack
    if plan.layout.mirrors or not pack.options:
        return plan
    options = {option.name: option for option in pack.options}
    yield from _losses(plan, options)
    servers = tuple(_server(server, options) for server in pack.mcp_servers)
    return replace(plan, pack=replace(pack.map_assets(lambda asset: _asset(asset, options)), mcp_servers=servers))


def _losses(plan: Plan, options: dict[str, Option]) -> Iterator[Loss]:
    cause = f"{plan.target.title} asks for no options here, so"
    for server in plan.pack.mcp_servers:
        for option in (options[name] for name in options_in(server.values) if name in options):
            outcome = f"is taken from {option.variable}" if option.default is None else "keeps its default"
            yield plan.loss(server, "option", Grade.APPROXIMATED, f"{cause} '{option.name}' {outcome}")
    for asset in plan.pack.assets:
        for part in with_inner(asset.body):
            if option_of_part := _option_of(part, options):
                outcome = "is put into words" if option_of_part.default is None else "keeps its default"
                message = f"{cause} '{option_of_part.name}' {outcome}"
                yield plan.loss(asset, "option", Grade.APPROXIMATED, message, part.location)


def _server(server: McpServer, options: dict[str, Option]) -> McpServer:
    def spell(name: str) -> str | None:
        option = options.get(name)
        if option and option.default is None:
            return f"${{{option.variable}{'' if option.required else ':-'}}}"
        return option.default if option else None

    values = server.map_values(lambda value: with_options(value, spell))
    return replace(server, args=tuple(values.pop("args")), **values)


def _option_of(part: Part, options: dict[str, Option]) -> Option | None:
    names = options_in([part.text]) if part.kind is PartKind.VARIABLE else ()
    return options.get(names[0]) if names else None


def _asset(asset: Asset, options: dict[str, Option]) -> Asset:
    def filled(part: Part, in_shell: bool = False) -> Part:
        if part.inner:
            return replace(part, inner=tuple(filled(each, in_shell=True) for each in part.inner))
        if not (option := _option_of(part, options)):
            return part
        unknown = f"${{{option.variable}}}" if in_shell else f"<the user's value for {option.name}>"
        return replace(part, kind=PartKind.TEXT, text=unknown if option.default is None else option.default)

    return replace(asset, body=tuple(map(filled, asset.body)))
