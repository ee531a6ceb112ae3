"""The files of a new pack or asset. Nothing that is already there is ever replaced."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from harnessc.diagnostics import codes
from harnessc.diagnostics.errors import PackError, UsageError
from harnessc.read import read
from harnessc.read.claude.discover import FOLDERS
from harnessc.read.syntax.document import SCHEMAS
from harnessc_ir import Kind, Location
from harnessc_targets.emit.naming import NAME_LIMIT, slug
from harnessc_targets.emit.render import yaml_value

PACK_SCHEMA = SCHEMAS / "pack.json"
_NAME = r"[a-z0-9]+(?:-[a-z0-9]+)*"
_NESTING_KINDS = (Kind.COMMAND, Kind.RULE)
_STARTER = (
    "pack.yaml",
    "agents/change-reviewer.md",
    "skills/commit-message/SKILL.md",
    "commands/review-changes.md",
    "rules/common/small-changes.md",
    "hooks/hooks.json",
    ".github/workflows/harnessc.yml",
)

_ENVIRONMENT = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=StrictUndefined,
    keep_trailing_newline=True,
)
_ENVIRONMENT.filters["yaml"] = yaml_value


def start_pack(folder: str) -> list[Path]:
    root = Path(folder)
    if root.exists() and not root.is_dir():
        raise UsageError(f"'{folder}' is not a folder")
    if root.is_dir() and any(source.pack.nodes for source in read(folder).sources):
        hint = "build it as it is, add to it with `harnessc new`, or name another folder"
        raise codes.ALREADY_THERE.refusal(Location(folder), "this folder already holds a pack", hint)
    name = slug(root.resolve().name)
    files = {path: _render(f"starter/{path.lstrip('.')}", name) for path in _STARTER}
    return _create(root, files | {"pack.schema.json": PACK_SCHEMA.read_text(encoding="utf-8")})


def add_asset(folder: str, kind: Kind, name: str) -> list[Path]:
    pattern = f"{_NAME}(?:/{_NAME})*" if kind in _NESTING_KINDS else _NAME
    if not re.fullmatch(pattern, name) or len(name) > NAME_LIMIT or name.rpartition("/")[2] == "readme":
        rule = f"up to {NAME_LIMIT} lower-case letters, digits and single hyphens, other than 'readme'"
        raise UsageError(f"{name!r} cannot name {kind}s; a name is {rule}" + _instead(name))
    reading = read(folder)
    sources = [source for source in reading.sources if len(reading.sources) == 1 or not source.prefix]
    if not sources:
        raise UsageError("this is a marketplace; run the command in the folder of one of its plugins")
    source = sources[0]
    for asset in source.pack.assets:
        if asset.kind is kind and asset.name == name:
            raise codes.ALREADY_THERE.refusal(asset.location, f"the pack already has the {kind} '{name}'")
    base = f"{'.claude/' if source.pack.is_project else ''}{FOLDERS[kind]}/{name}"
    path = f"{base}/SKILL.md" if kind is Kind.SKILL else f"{base}.md"
    return _create(Path(os.path.relpath(source.tree.root)), {path: _render(f"{kind}.md", name)})


def _instead(name: str) -> str:
    suggestion = slug(name.removesuffix(".md"))
    return f": try '{suggestion}'" if re.search("[A-Za-z0-9]", name) and suggestion != "readme" else ""


def _render(template: str, name: str) -> str:
    return _ENVIRONMENT.get_template(f"{template}.j2").render(name=name)


def _create(root: Path, files: Mapping[str, str]) -> list[Path]:
    """All of the files or, if one is in the way, none."""
    paths = [root / path for path in files]
    if blocked := sorted({obstacle for path in files if (obstacle := _obstacle(root, path))}):
        raise PackError(*(codes.ALREADY_THERE.at(Location(path.as_posix()), why) for path, why in blocked))
    for path, text in zip(paths, files.values(), strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    return paths


def _obstacle(root: Path, path: str) -> tuple[Path, str] | None:
    for parent in (root / parent for parent in reversed(Path(path).parents)):
        if os.path.lexists(parent) and not (parent.is_dir() and parent.resolve().is_relative_to(root.resolve())):
            return parent, "this is not a folder inside the pack, so nothing was written"
    return (root / path, "this file already exists, so nothing was written") if os.path.lexists(root / path) else None
