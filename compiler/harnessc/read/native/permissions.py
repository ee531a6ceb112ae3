"""The restrictions that a project keeps in the permission files of the other harnesses."""

import posixpath
from collections.abc import Iterator

from harnessc.read.claude.fields import tool_grant
from harnessc.read.native.data import read_data
from harnessc.read.native.harnesses import harnesses
from harnessc.read.tree import Tree
from harnessc.write.shared_files import is_text
from harnessc_ir import Effect, Field, Location, Permission
from harnessc_runtime.lib import globs
from harnessc_targets.spec.backwards import LIMIT
from harnessc_targets.spec.permissions import table_of


def native_permissions(tree: Tree) -> Iterator[Permission | Field]:
    """A field stands for a rule that is not carried."""
    for table in filter(None, map(table_of, harnesses())):
        for path in (path for place in table.sources for path in _files(tree, place)):
            found, location = [], Location(path)
            with tree.tolerating():
                found = list(table.read(tree.tolerant_text(path) if is_text(path) else read_data(tree, path).data))
            for effect, written in dict.fromkeys(found):
                if effect is Effect.ALLOW:
                    yield Field(f"{written} in {path}", True, location)
                elif effect:
                    yield Permission(effect, tool_grant(written, location), location)
                else:
                    yield Field(f"{written} in {path}", LIMIT, location)


def _files(tree: Tree, place: str) -> list[str]:
    folder = posixpath.dirname(place)
    paths = [posixpath.join(folder, name) for name in tree.entries(folder)] if not folder or tree.is_dir(folder) else []
    return sorted(path for path in paths if globs.matches(place, path) and tree.is_file(path))
