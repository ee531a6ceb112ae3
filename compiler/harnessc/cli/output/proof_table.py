"""The proofs as a person reads them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from harnessc.cli.output.table import table as columns
from harnessc.verify.findings import Aspect, Finding, Proof, Status

COLUMNS = {
    "agent": "agents",
    "skill": "skills",
    "command": "commands",
    "rule": "rules",
    "permission": "permissions",
    "hook": "hooks",
    "mcp": "servers",
    "other": "other",  # The plugin itself, its options, programs and files, and so on.
}
OF_INSTRUCTIONS = (Aspect.TOLD, Aspect.SCOPED)
UNDECIDED = (Status.WIDENED, Status.EXPLAINED, Status.NOT_OBSERVABLE, Status.NOT_RUN)


def _column(found: Finding) -> str:
    return found.kind if found.kind in (*COLUMNS, "harness") else "other"


def counts(proof: Proof, check: Aspect, kind: str) -> Counter[Status]:
    """Hooks count by scenario. An asset counts once, and as missed if any finding says so."""
    own = [found for found in proof.findings if found.check is check and _column(found) == kind]
    if kind == "hook":
        return Counter(found.status for found in own)
    return Counter({(f.kind, f.asset): f.status for f in sorted(own, key=lambda f: f.status is Status.MISSED)}.values())


def _cell(tally: Counter[Status]) -> str:
    decided = tally[Status.PASSED] + tally[Status.MISSED]
    parts = [f"{tally[Status.PASSED]}/{decided}"] if decided else []
    return ", ".join(parts + [f"{tally[status]} {status}" for status in UNDECIDED if tally[status]]) or "-"


def _rows(proof: Proof, kinds: Sequence[str], names_pack: bool) -> Iterator[list[str]]:
    title = f"{proof.pack}/" * names_pack + f"{proof.target} {proof.version}".strip()
    checks = [check for check in Aspect if any(counts(proof, check, kind) for kind in kinds)]
    for check in checks:
        yield [title if check is checks[0] else "", check, *(_cell(counts(proof, check, kind)) for kind in kinds)]
    if not checks:
        yield [title, proof.status, *("-" for _ in kinds)]


def table(proofs: Sequence[Proof]) -> list[str]:
    kinds = [kind for kind in COLUMNS if any(_column(found) == kind for proof in proofs for found in proof.findings)]
    rows = [["harness", "check", *(COLUMNS[kind] for kind in kinds)]]
    is_marketplace = len({proof.pack for proof in proofs}) > 1
    rows += [row for proof in proofs for row in _rows(proof, kinds, is_marketplace)]
    return columns(rows).split("\n")


def notes(proof: Proof) -> Iterator[str]:
    """Why something is neither passed nor missed, once for each reason."""
    if proof.message:
        yield f"{proof.target}: {proof.status}: {proof.message}"
    reasons: defaultdict[tuple[Aspect, Status, str], list[Finding]] = defaultdict(list)
    for found in proof.findings:
        if found.status in UNDECIDED:
            reasons[found.check, found.status, found.message].append(found)
    for (check, status, message), group in reasons.items():
        subject = _subject(group)
        yield f"{proof.target}: {check}: {status} for {subject}: {message}"


def _subject(group: Sequence[Finding]) -> str:
    first, kinds = group[0], {found.kind for found in group}
    if len(group) == 1:
        return first.path or f"{first.kind} '{first.asset}'"
    return f"{len(group)} {'assets' if len(kinds) > 1 else COLUMNS.get(first.kind, f'{first.kind}s')}"


def misses(proof: Proof) -> Iterator[str]:
    for found in {(f.kind, f.asset, f.message): f for f in proof.misses}.values():
        subject = "something was" if found.kind == "harness" else f"{found.kind} '{found.asset}'"
        subject = f"{found.path}: {subject}" if found.path else subject
        what = f"{found.path}: not told once" if found.check in OF_INSTRUCTIONS else f"{subject} not {found.check}"
        yield f"{what} in {proof.target}: {found.message}"
