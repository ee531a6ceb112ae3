"""What `install --check` fails on: each file that an install would change, with the reason."""

from collections.abc import Callable, Iterator
from dataclasses import asdict

from harnessc.diagnostics import install_codes as codes
from harnessc.install.clones import GitView
from harnessc.install.plan import InstallPlan
from harnessc.write.apply import Change
from harnessc.write.claims import Claim, Owners
from harnessc.write.ledger import Ledger
from harnessc_ir import Diagnostic

CONFLICTED = "a merge left conflict markers in it, and both sides count until it is written again"


def out_of_date(plan: InstallPlan) -> Iterator[Diagnostic]:
    """A file that git kept from a clone is not missed there."""
    base, git = plan.base, GitView(plan.base.root)
    may_be_a_clone = base.place.is_committed and not git.ignores(base.ledger)

    def is_withheld(path: str) -> bool:
        return may_be_a_clone and git.ignores(path)

    hint = f"run {base.place.command('install')}{' and commit the result' * base.place.is_committed}"
    before, after = _by_path(plan.before), _by_path(plan.after)
    sources = {each.claim.path: each.value.source for each in plan.goal.desired if not each.claim.keys}
    changes = [change for change in plan.changes if not (change.is_new and is_withheld(change.path))]
    for change in sorted(changes, key=lambda change: change.path):
        reason = _reason(change, before.get(change.path, {}), after.get(change.path, {}), sources.get(change.path))
        yield codes.OUT_OF_DATE.at(base.at(change.path), reason, hint)
    fault = CONFLICTED if plan.before.is_conflicted else "" if changes else next(_ledger_faults(plan, is_withheld), "")
    if fault:
        yield codes.OUT_OF_DATE.at(base.at(base.ledger), fault, hint)


def _by_path(ledger: Ledger) -> dict[str, dict[Claim, Owners]]:
    paths: dict[str, dict[Claim, Owners]] = {}
    for claim, owners in ledger.claims.items():
        paths.setdefault(claim.path, {})[claim] = owners
    return paths


def _reason(change: Change, before: dict[Claim, Owners], after: dict[Claim, Owners], source: str | None) -> str:
    origin = source or "the source"
    if change.content is None:
        return "the source no longer gives this file"
    if change.is_new:
        return "this file is missing" if before else f"this file is new in what {origin} gives, and is not installed"
    if change.is_shared:
        claims = before.keys() ^ after.keys()
        names = ", ".join(sorted({f"'{'.'.join(claim.keys)}'" for claim in claims}))
        return f"the source has changed what belongs in {names}" if claims else "an entry of the install is missing"
    if before.keys() == after.keys():
        return "this file has gained CRLF line ends, or its mode has changed"
    return f"this differs from what {origin} gives now"


def _ledger_faults(plan: InstallPlan, is_withheld: Callable[[str], bool]) -> Iterator[str]:
    """Not the pack's version, which may be the application's, nor a hash or a row that a merge has left over."""
    before, after = plan.before, plan.after
    for key in sorted(before.records.keys() | after.records.keys()):
        if before.records.get(key) != after.records.get(key):
            yield f"it does not have '{key[0]}' for {key[1]} as an install would now leave it"
    for name in sorted(before.origins.keys() & after.origins.keys()):
        origins = [each.origins[name] for each in (before, after)]
        was, now = (asdict(each.without_outside_paths() if plan.base.place.is_committed else each) for each in origins)
        yield from (f"it has another {key} for '{name}'" for key in was if key != "version" and was[key] != now[key])
    held = [
        {(claim.place, claim.mark, name) for claim, owners in each.claims.items() for name in owners}
        for each in (before, after)
    ]
    for (path, _), _, name in sorted(held[1] - held[0]):
        if not is_withheld(path):
            yield f"it does not list {path} for {name}"
