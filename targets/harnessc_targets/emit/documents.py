"""One asset as one file, and data as a file."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

from harnessc_ir import Asset
from harnessc_targets.emit.body import body_text
from harnessc_targets.emit.headers import finished_header, table_header
from harnessc_targets.emit.plan import Plan
from harnessc_targets.emit.quirks import Adapted, Quirks
from harnessc_targets.emit.render import json_text, markdown_text, toml_text
from harnessc_targets.spec.assets import FileFormat
from harnessc_targets.spec.outputs import File, Output


def native_asset(plan: Plan, quirks: Quirks, asset: Asset) -> Iterator[Output]:
    """An agent, a command or a rule that the harness takes as what it is."""
    adapt = quirks.adapt.get(asset.kind)
    adapted = (adapt and (yield from adapt(plan, asset))) or Adapted(asset)
    plan = replace(plan, layout=adapted.layout) if adapted.layout else plan
    header, carried = yield from table_header(plan, plan.target.files[asset.kind], adapted)
    yield from asset_file(plan, quirks, adapted.node, header, carried)


def asset_file(
    plan: Plan, quirks: Quirks, asset: Asset, header: Mapping[str, Any], carried: Collection[str]
) -> Iterator[Output]:
    """The asset at its planned path. `carried` names the keys of the source that `header` accounts for."""
    placement = plan.placement(asset)
    file = plan.target.files[placement.form]
    data = yield from finished_header(plan, asset, header, carried)
    body = yield from body_text(plan, asset)
    if file.needs_body:
        body = body.lstrip("\n") if body.strip() else placement.description
    if file.format is FileFormat.TOML:
        data[file.body_key] = body
        text = toml_text(data)
    else:
        text = quirks.serialise.get(placement.form, markdown_text)(data, body)
    yield File(placement.path, text.encode(), asset.location.path, data=data, schema=placement.form)


def json_file(path: str, data: Mapping[str, Any], schema: str, source: str = "") -> File:
    return File(path, json_text(data).encode(), source, data=data, schema=schema)
