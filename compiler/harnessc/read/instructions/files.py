"""A project's files as text: those of the team, or all that are on this machine."""

import os
import posixpath
from abc import ABC, abstractmethod
from contextlib import suppress
from glob import glob
from typing import ClassVar

from harnessc.diagnostics import limits
from harnessc.diagnostics.errors import PackError
from harnessc.read.syntax.hits import as_text
from harnessc.read.tree import Tree, inside, read_file
from harnessc.write.shared_files import blocks


class Files(ABC):
    """Paths are relative to `root`."""

    has_ours: ClassVar[bool]

    def __init__(self, root: str) -> None:
        self.root = os.path.realpath(root)
        self._texts: dict[str, str | None] = {}

    def text(self, path: str) -> str | None:
        if path not in self._texts:
            self._texts[path] = None
            with suppress(PackError):
                self._texts[path] = self._read(path)
        return self._texts[path]

    def real(self, path: str) -> str:
        """Where its symlinks lead, if that is in the project."""
        return inside("", os.path.relpath(os.path.realpath(os.path.join(self.root, path)), self.root)) or path

    def beside(self, file: str, written: str) -> str | None:
        """A path as it is written in that file; None if it leads out of the project."""
        return None if written.startswith("~") else inside(posixpath.dirname(self.real(file)), written)

    def matching(self, pattern: str, hidden: bool = False) -> list[str]:
        within = "\0" not in pattern and inside("", pattern)
        found = glob(within, root_dir=self.root, recursive=True, include_hidden=hidden) if within else []
        return [path for path in sorted(found) if self.text(path) is not None]

    @abstractmethod
    def _read(self, path: str) -> str | None: ...


class TeamFiles(Files):
    """What every clone has, less what we installed."""

    has_ours = False

    def __init__(self, tree: Tree) -> None:
        super().__init__(tree.root)
        self._tree = tree

    def _read(self, path: str) -> str | None:
        return without_our_blocks(as_text(self._tree.resource(path, limits.MARKDOWN_BYTES).content))


class LocalFiles(Files):
    """What a harness finds here, with the personal files and ours."""

    has_ours = True

    def _read(self, path: str) -> str | None:
        absolute = os.path.join(self.root, path)
        is_there = os.path.isfile(absolute)
        return as_text(read_file(absolute, path, limits.RESOURCE_BYTES, {}).content) if is_there else None


def without_our_blocks(text: str) -> str:
    """Also where no ledger lists them."""
    with suppress(ValueError):
        return blocks.drop(text, (), list(blocks.load(text)), "")
    return text
