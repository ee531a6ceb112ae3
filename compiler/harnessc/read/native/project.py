"""The files that a project keeps for the harnesses other than Claude Code."""

from harnessc.read.instructions.discover import folders_with
from harnessc.read.native.gather import Gathered
from harnessc.read.native.harnesses import harnesses
from harnessc.read.tree import Tree
from harnessc_ir import Kind
from harnessc_targets.spec.backwards import backwards_of, hook_places, project_folders, server_places
from harnessc_targets.spec.layout import Scope


def gather_project(tree: Tree) -> Gathered:
    nested = {
        each.path
        for target in harnesses()
        for each in project_folders(target)
        if each.kind in backwards_of(target).nested
    }
    gathered = Gathered(tree, Scope.PROJECT)
    directories = [folder for folder, _ in folders_with(tree, sorted(nested)) if folder]
    gathered.is_new(Kind.MCP, ".mcp.json")  # The reader of the source format has it.
    for target in harnesses():
        for folder in project_folders(target):
            for directory in ["", *directories] if folder.kind in backwards_of(target).nested else [""]:
                gathered.add_folder(target, folder, directory)
        for place in server_places(target, Scope.PROJECT):
            gathered.add_server_file(target, place)
        for path in hook_places(target, Scope.PROJECT):
            gathered.add_hook_place(target, path)
        gathered.add_uncarried(target)
    return gathered
