"""What a clone of a project does not get, because git ignores it."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from harnessc.diagnostics import install_codes as codes
from harnessc.install.plan import InstallPlan
from harnessc.read.checkout import Checkout
from harnessc.write.paths import RUNTIMES, parents
from harnessc_ir import Diagnostic


class GitView:
    """What git makes of the paths of one project. `excluded` are lines that its exclude file is about to gain."""

    def __init__(self, project: Path, excluded: Sequence[str] = ()) -> None:
        self._project, self._checkout = project, Checkout(lambda file: None, excluded)

    def ignores(self, path: str, is_folder: bool = False) -> bool:
        return self._checkout.ignores(str(self._project / path), is_folder)

    def tracks(self, path: str) -> bool:
        return self._checkout.tracks(str(self._project / path))


def clones_lack_the_runtime(project: Path, supports: Iterable[str]) -> bool:
    """Whether git ignores the project's runtime, but not the hooks in these folders, which would start it."""
    git = GitView(project)
    # Git would keep a version that it tracks already, but take no new one, nor a further module.
    return git.ignores(f"{RUNTIMES}/new", True) and not all(git.ignores(each, True) for each in supports)


def ignored_files(plan: InstallPlan) -> Iterator[Diagnostic]:
    """Of those that this run adds to the ledger, by the topmost folder that git ignores."""
    base, git = plan.base, GitView(plan.base.root)
    if not base.place.is_committed or git.ignores(".", True):
        return
    paths = {claim.path for claim in plan.after.claims} - {claim.path for claim in plan.before.claims}
    paths |= {base.ledger} if plan.after.records and not plan.before.records else set()
    tops: dict[str, list[str]] = {}
    for path in sorted(filter(git.ignores, paths)):
        top = min((folder for folder in parents(path) if git.ignores(folder, True)), key=len, default=path)
        tops.setdefault(top, []).append(path)
    for top, below in tops.items():
        what = "this file" if below == [top] else f"what was installed here ({len(below):,} of the files)"
        message = f"git ignores this, so teammates will not get {what}"
        hint = "stop ignoring it, or have each teammate run `harnessc install`"
        if base.ledger in below:
            message = "git ignores the ledger, so a clone can neither check, update nor remove the install"
            hint = "stop ignoring it; for an install that is yours alone, use --local"
        yield codes.IGNORED_FILE.at(base.at(top), message, hint)
