"""The lines in `.git/info/exclude` that hide a personal layer.

All worktrees of a repository share that file, so each project in each worktree has a block of its own.
"""

import json
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from harnessc.install.scripts import as_pattern
from harnessc.write.apply import Change, write_file
from harnessc.write.exclusion import exclusively
from harnessc.write.ledger import Ledger
from harnessc.write.paths import LOCAL_LEDGER, parents

_BLOCK = re.compile(r'(?ms)^# BEGIN harnessc --local (\["[^\n]*"\])\r?\n.*?^# END harnessc --local\r?\n')
_BOM = "\ufeff"


def hiding(paths: Collection[str], supports: Collection[str]) -> dict[str, str]:
    """For each path, the file or folder to exclude. A `.gitignore` inside a folder cannot undo that folder's line."""
    folders = {*supports, *(path.removesuffix("/SKILL.md") for path in paths if path.endswith("/SKILL.md"))}
    return {
        path: min((f"{each}/" for each in parents(path) if each in folders), key=len, default=path) for path in paths
    }


def hidden_by(ledger: Ledger) -> set[str]:
    supports = {record.support for record in ledger.records.values()}
    hidden = set(hiding({claim.path for claim in ledger.claims}, supports).values())
    return hidden | {LOCAL_LEDGER} if ledger.records else hidden


class Excludes:
    """Outside a repository there is nothing to hide from, and it does nothing."""

    def __init__(self, project: Path) -> None:
        from harnessc.read.checkout import Checkout  # It brings the reader, which most uninstalls do without.

        self._project = project
        self._repository = Checkout(lambda file: None).repository_of(str(project))

    def lines(self, paths: Iterable[str]) -> list[str]:
        return sorted(f"/{as_pattern(self._folder + path)}" for path in paths) if self._repository else []

    @property
    def _folder(self) -> str:
        assert self._repository
        return "".join(f"{part}/" for part in self._project.relative_to(self._repository.top).parts)

    def write(self, paths: Collection[str]) -> None:
        """The block stands first, so that removing it gives back the user's bytes, whatever their last line is."""
        if not self._repository:
            return
        file = Path(os.path.realpath(self._repository.excludes))
        if not (paths or file.exists()):
            return
        common = Path(self._repository.excludes).parent.parent.resolve()
        name = json.dumps(
            [Path(os.path.relpath(os.path.realpath(self._repository.own), common)).as_posix(), self._folder]
        )
        block = "".join(f"{line}\n" for line in self.lines(paths))
        block = block and f"# BEGIN harnessc --local {name}\n{block}# END harnessc --local\n"
        file.parent.mkdir(exist_ok=True)
        with exclusively(str(file.parent)):
            before = file.read_bytes() if file.exists() else b""
            text = before.decode("utf-8", "surrogateescape")
            if block and block in text:
                return
            rest = _BLOCK.sub(lambda found: found[0] * _stays(found[1], name, common), text.removeprefix(_BOM))
            after = (_BOM * text.startswith(_BOM) + block + rest).encode("utf-8", "surrogateescape")
            if after != before:
                write_file(str(file), Change(file.name, after, is_durable=True), file.stat() if before else None)


def _stays(name: str, own: str, common: Path) -> bool:
    """Another project's block does, unless its worktree was removed."""
    try:
        return name != own and (common / json.loads(name)[0]).is_dir()
    except ValueError:
        return True
