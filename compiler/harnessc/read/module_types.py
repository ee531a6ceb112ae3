"""How Node reads a pack's scripts. It goes by the nearest `package.json`, which a move would change."""

import json
import posixpath
from collections.abc import Iterable, Mapping
from contextlib import suppress

from harnessc.diagnostics.errors import PackError
from harnessc.read.tree import Tree
from harnessc_ir import Skill

ModuleType = Mapping[str, str]  # A `package.json` that says only this.
_PACKAGE = "package.json"


def module_type(tree: Tree, folder: str, paths: Iterable[str]) -> ModuleType | None:
    """For these files of a folder. None if they have no script, or their own `package.json`."""
    paths = list(paths)
    if _PACKAGE in paths or not any(path.endswith((".js", ".ts")) for path in paths):
        return None
    while folder and not tree.is_file(posixpath.join(folder, _PACKAGE)):
        folder = posixpath.dirname(folder)
    with suppress(PackError, ValueError, KeyError, TypeError):
        return {"type": str(json.loads(tree.text(posixpath.join(folder, _PACKAGE)))["type"])}
    return {}


def of_skills(tree: Tree, skills: Iterable[Skill]) -> dict[str, ModuleType]:
    """By the names of those that need one."""
    found = {skill.name: module_type(tree, skill.folder, (file.path for file in skill.resources)) for skill in skills}
    return {name: each for name, each in found.items() if each is not None}
