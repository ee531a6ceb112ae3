"""What a folder is: a plugin, a pack of another harness, or a project.

The targets' tables are loaded only for a folder that could be more than a plugin of Claude Code.
"""

import os
import re
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING

from harnessc.diagnostics.errors import PackError
from harnessc.read.claude.discover import find, is_markdown, is_visible, skill_file
from harnessc.read.claude.manifest import PLUGIN_MANIFEST
from harnessc.read.claude.places import HOOKS_FILE
from harnessc.read.installed import source_tree
from harnessc.read.instructions.discover import INSTRUCTION_FILES, in_another_case, instruction_files
from harnessc.read.tree import OWN_INSTRUCTIONS, Tree
from harnessc_ir import Kind

if TYPE_CHECKING:
    from harnessc.read.native.packs import PackManifest
    from harnessc_targets.spec.target import Target

MAY_DECLARE_A_PACK = re.compile(r"\.\w+-plugin|\.agents|\.github|(?!pack\.)\w[\w-]*\.(?:json|yaml)")  # At the root.
_NAMES_ITSELF = re.compile(r"""^["']?name["']?[ \t]*:""", re.MULTILINE)


def personal_places() -> frozenset[str]:
    """The files and folders at a project's root that hold configuration, which one person may keep from git."""
    paths = (".claude", OWN_INSTRUCTIONS, *INSTRUCTION_FILES, *_project_places())
    return frozenset(path.partition("/")[0] for path in paths)


def has_project_files(tree: Tree) -> bool:
    if any(map(tree.exists, [".claude", *INSTRUCTION_FILES])):
        return True
    from harnessc.read.native.harnesses import project_places

    if any(tree.exists(path) for path in project_places() if path != ".mcp.json"):  # A plugin has that too.
        return True
    return _is_a_plain_repository(tree) and any(chain(in_another_case(tree), instruction_files(tree)))


def _is_a_plain_repository(tree: Tree) -> bool:
    """In a product, or in a folder of several packs, the instructions of a sub-folder make no project."""
    if not os.path.lexists(os.path.join(tree.root, ".git")) or tree.exists(os.path.dirname(PLUGIN_MANIFEST)):
        return False
    return not (_is_a_plugin(tree) or native_marketplace(tree) or native_manifests(tree))


def _is_a_plugin(tree: Tree) -> bool:
    return tree.exists(PLUGIN_MANIFEST) or tree.exists(HOOKS_FILE) or _has_kinds(tree)


def is_project(tree: Tree) -> bool:
    """A repository's own `commands/` or `hooks/` folder of code does not make it a plugin."""
    if _is_a_plugin(tree):
        return False
    return (tree.has(".claude") or has_project_files(tree)) and not any(
        manifest.path not in _project_places() for manifest in native_manifests(tree)
    )


def _project_places() -> list[str]:
    from harnessc.read.native.harnesses import project_places

    return project_places()


def _scout(tree: Tree) -> Tree:
    """It reports nothing, and what it looks at is on record."""
    scout = source_tree(tree.root, tree.boundary, tree.hidden)
    scout.footprint = tree.footprint
    return scout


def _has_kinds(tree: Tree, folders: tuple[str, ...] = ("skills", "agents", "commands", "rules")) -> bool:
    scout = _scout(tree)
    if "skills" in folders and (skill_file(scout, "") or find(scout, Kind.SKILL, ["skills"])):
        return True
    return any(is_markdown(path) for each in folders if each != "skills" for path in scout.walk(each, is_visible))


def _is_in_the_source_format(tree: Tree) -> bool:
    """A pack.yaml that names the pack is its manifest."""
    with suppress(PackError):
        return tree.exists(PLUGIN_MANIFEST) or bool(_NAMES_ITSELF.search(tree.text("pack.yaml")))
    return False


def _may_declare(tree: Tree) -> bool:
    return not _is_in_the_source_format(tree) and any(map(MAY_DECLARE_A_PACK.fullmatch, tree.entries("")))


def native_marketplace(tree: Tree) -> "tuple[str, Target] | None":
    """Another harness's list of plugins, and that harness."""
    if not _may_declare(tree):
        return None
    from harnessc.read.native.packs import marketplaces

    return next(((path, target) for path, target in marketplaces().items() if tree.is_file(path)), None)


def native_manifests(tree: Tree, listed_by: "Target | None" = None) -> "list[PackManifest]":
    """Empty for a pack in the source format. `listed_by` is the harness whose marketplace has the pack."""
    if _is_in_the_source_format(tree) or not (listed_by or _may_declare(tree) or _skill_groups(tree)):
        return []
    from harnessc.read.native.harnesses import harnesses
    from harnessc.read.native.packs import PackManifest, manifests_in

    found = manifests_in(tree)
    # The settings of a project declare a pack only where nothing else says what the folder is.
    declared = [each for each in found if each.path not in _project_places()]
    is_only_settings = not any(map(tree.exists, [".claude", HOOKS_FILE, *INSTRUCTION_FILES]))
    if found := declared or (found if is_only_settings else []):
        return sorted(found, key=lambda manifest: manifest.target is not listed_by)
    if listed_by:
        return [PackManifest(listed_by, "")]
    return [PackManifest(harnesses()[0], "", group) for group in _skill_groups(tree)]


def _skill_groups(tree: Tree) -> list[str]:
    """The folder of a pack that has only skills, where Claude Code would not find them."""
    if tree.exists(HOOKS_FILE) or tree.exists(".mcp.json") or _has_kinds(tree, ("agents", "commands", "rules")):
        return []
    scout = _scout(tree)
    if skill_file(scout, "") or skill_file(scout, "skills"):
        return []
    groups = [f"skills/{name}" for name in scout.entries("skills") if not skill_file(scout, f"skills/{name}")]
    if any(skill_file(scout, f"{group}/{name}") for group in groups for name in scout.entries(group)):
        return ["skills"]
    folders = [name for name in scout.entries("") if is_visible(name) and scout.is_dir(name)]
    return [""] * (2 * sum(bool(skill_file(scout, name)) for name in folders) > len(folders))
