"""The personal layer: what one person adds to a project, in files that are neither git's nor the team's install's."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from harnessc.install.clones import GitView
from harnessc.install.exclude import Excludes, hiding
from harnessc.install.place import Base, read_ledger
from harnessc.install.plan import Goal, InstallPlan
from harnessc.write.claims import Desired, pack_and_target
from harnessc.write.ledger import Ledger
from harnessc.write.paths import RUNTIMES, parents
from harnessc_targets import load_target
from harnessc_targets.spec.host import host_of

_LEAVING = "the personal layer"  # No install has this name, so its claims end with the next run, killed or not.


def personal_file(target: str, path: str) -> str:
    """The harness's file for one person's share of these settings, or else the same file."""
    return host_of(load_target(target)).personal_settings.get(path, path) if target else path


class Room:
    """Where a personal layer may write."""

    def __init__(self, base: Base, own: Ledger, targets: Iterable[str]) -> None:
        self.team = read_ledger(base.other_layer())
        self._base, self._git = base, GitView(base.root)
        self.packs_at = {
            claim.path: {pack_and_target(name)[0] for name in owners} for claim, owners in self.team.claims.items()
        }
        self._teams = set(self.packs_at)
        self._teams |= {RUNTIMES, *(record.support for record in self.team.records.values()), *_skills(self._teams)}
        self._own = {claim.path for claim in own.claims}
        self._own |= {path for name in targets for path in host_of(load_target(name)).personal_settings.values()}

    def closed(self, desired: Sequence[Desired], supports: Iterable[str]) -> dict[str, str]:
        """Why not, for each of these files that it may not write."""
        base, excludes = self._base, Excludes(self._base.root)
        hidden = hiding({each.claim.path for each in desired}, set(supports))
        lines = excludes.lines(set(hidden.values()))
        then = GitView(base.root, lines)
        shared = {each.claim.path for each in desired if each.claim.keys}

        def cause(path: str) -> str:
            if not self._teams.isdisjoint((path, *parents(path))):
                return "is part of the team's install"
            if self._git.tracks(hidden[path].removesuffix("/")):
                return "is tracked by git"
            if not lines:
                return ""
            if path in shared and path not in self._own and (base.root / path).exists() and not self._git.ignores(path):
                return "is a file of the project that may yet be committed"
            return "" if then.ignores(path) else "cannot be hidden from git, as a `!` line of a .gitignore lets it in"

        return {path: found for path in hidden if (found := cause(path))}


def _skills(paths: Iterable[str]) -> set[str]:
    return {path.removesuffix("/SKILL.md") for path in paths if path.endswith("/SKILL.md")}


def in_the_way(own: Ledger, goal: Goal) -> set[str]:
    """The files of a personal layer whose place the team's install now wants."""
    wanted = {each.claim.path for each in goal.desired}
    wanted |= _skills(wanted) | {record.support for record in goal.records.values()}
    paths = {claim.path for claim in own.claims if not wanted.isdisjoint((claim.path, *parents(claim.path)))}
    # A hook must not stay registered without its scripts.
    emptied = (record for record in own.records.values() if any(record.support in parents(path) for path in paths))
    hooks = {record.hooks for record in emptied}
    return paths | {claim.path for claim in own.claims if claim.path in hooks}


def giving_way(base: Base, own: Ledger, paths: set[str], force: bool) -> InstallPlan:
    """Takes these files out of the personal layer, so that nothing of it gets into a commit."""
    leaving = frozenset([_LEAVING])
    claims = {claim: leaving if claim.path in paths else owners for claim, owners in own.claims.items()}
    return InstallPlan(base, replace(own, claims=claims), Goal(leaving), force)
