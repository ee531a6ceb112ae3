"""A pack's name, version and the like, from the first place that has each."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from harnessc.diagnostics.errors import PackError
from harnessc.read.syntax.document import parse_json
from harnessc.read.tree import Tree
from harnessc_targets.emit.naming import slug

ABOUT_KEYS = ("name", "version", "description", "author", "license", "homepage")
LICENSE_FILES = ("license", "license.md", "license.txt", "licence", "licence.md", "licence.txt", "copying")


def read_about(tree: Tree, manifests: Iterable[Mapping[str, Any]]) -> dict[str, str]:
    about = {"name": os.path.basename(tree.root), "version": "0.0.0", **_license(tree)}
    version = {"version": _optional_text(tree, "VERSION").strip().partition("\n")[0]}
    for source in reversed([*manifests, _package(tree), version]):
        about |= {key: text for key in ABOUT_KEYS if (text := _text(source.get(key)))}
    return about | {"name": slug(about["name"])}


def _text(value: Any) -> str:
    value = value.get("name") if isinstance(value, dict) else value
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _optional_text(tree: Tree, path: str) -> str:
    """These files belong to other tools, so one that cannot be read is no fault of the pack."""
    with suppress(PackError):
        return tree.text(path)
    return ""


def _package(tree: Tree) -> Mapping[str, Any]:
    with suppress(PackError):
        data = parse_json(_optional_text(tree, "package.json"), "package.json").data
        return data if isinstance(data, dict) else {}
    return {}


def _license(tree: Tree) -> dict[str, str]:
    """A plugin with no licence of its own is under that of its marketplace."""
    for name in tree.entries(""):
        if name.lower() in LICENSE_FILES and (text := _optional_text(tree, name)):
            return {"license_file": name, "license_text": text}
    if tree.root == tree.boundary:
        return {}
    marketplace = Tree(tree.boundary, hidden=tree.hidden)
    found = _license(marketplace)
    tree.footprint |= {path: status for path, status in marketplace.footprint.items() if os.path.isfile(path)}
    return found
