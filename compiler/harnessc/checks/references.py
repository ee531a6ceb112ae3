"""Names of agents and skills that the pack lacks, told from names that are only spoken of."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from harnessc.checks.assets import is_built_in, own_name
from harnessc.checks.check import Defect, Subject, quoted
from harnessc.diagnostics.errors import did_you_mean
from harnessc.read.syntax.hits import as_text
from harnessc_ir import Kind, Reference

_MOST_CANDIDATES = 30
_REACH = 200  # How many characters are read on either side of a name.
_SENTENCE_END = r"[.!?;][*_)]* +(?![Ii]nstall )|\|"
_BLOCK_START = r"\s*(?:[-*+#|>]|\d+[.)] |$)"
# "a `pdf` skill" is any such skill, and so is one that is still to be made.
_ANY_SUCH = r"(?i)(?:\b(?:an?|any|each|every)(?: [\w-]+)?|\b(?:creat|generat|produc)(?:e|es|ing):?) [*_]*`$"
_IS_NO_ASSET = r"` \w+ (?:type|role|name|folder|director|file|format|template)"
_SPEAKS_OF_IT = (
    # An example, or something that the model is to make.
    r"(?i)\bexample\b|\be\.g\.|\bsuch as\b|\bfor instance\b|\b(?:suppose|imagine|hypothetical)\b"
    # Credit, and history.
    r"|\b(?:adapted|derived|ported|forked|borrowed|taken) from\b|\b(?:inspired by|modell?ed (?:on|after))\b"
    r"|\b(?:replaces|supersedes|formerly|renamed|removed|retired|deprecated|legacy)\b"
    # The author knows that it is elsewhere, or nowhere.
    r"|\bfrom (?:the )?\S+ (?:plugin|pack|marketplace)\b|\bplugin's\b|\binstall (?:it|that)\b"
    r"|\b(?:built-in|bundled|external|third-party|official)\b"
    r"|\b(?:if|when|where)\b[^,]*\b(?:available|installed|present|exists)\b"
    r"|(?:\bnot|n't) (?:yet|exist|ship|present|installed|call|invoke)\b"
)
_STAND_IN = r"(?:my|your|some|example|foo|other)(?:-.*)?|(?:.*-)?name|xx+|[A-Z_]+"


def missing_reference(subject: Subject) -> Iterator[Defect]:
    """An asset sends the model to an agent or skill that the pack does not have.

    A reference is a header's `agent:` or `skills:`, a `subagent_type`, or an instruction such as "use the `tdd` skill".
    A sentence that gives an example or credit, or says that the asset is elsewhere or may be absent, is none. Claude
    Code's built-ins are known. Write another plugin's asset as `plugin:name`.
    """
    pack = subject.pack
    known = {(asset.kind, name.lower()) for asset in pack.assets for name in (asset.name, asset.get("name", ""))}
    known |= {(Kind.SKILL, command.name.lower().replace("/", ":")) for command in pack.commands}
    alike = defaultdict(list)  # Comparing every miss with every name would take quadratic time.
    for asset in pack.assets:
        alike[asset.kind, asset.name[:2].lower()].append(asset.name)

    @cache
    def lines(path: str) -> list[str]:
        return as_text(subject.texts.get(path, b"")).split("\n")

    holders = {reference: asset for asset in pack.assets for reference in asset.references}
    for reference, holder in holders.items():
        kind, name, at = reference.kind, own_name(pack, reference), reference.location
        if not name or (kind, name.lower()) in known or is_built_in(kind, name):
            continue
        is_in_header = any(field.location == at for field in holder.header)
        if is_in_header or _is_counted_on(name, *_sentence_around(lines(at.path), reference)):
            typo = did_you_mean(name, alike[kind, name[:2].lower()][:_MOST_CANDIDATES], cutoff=0.85)
            other = Kind.SKILL if kind is Kind.AGENT else Kind.AGENT
            hint = f"write '{other}', since that is what it is" if (other, name.lower()) in known else typo
            message = f"the pack has no {kind} {quoted(name)}"
            yield Defect(at, message, hint or "add it, remove the mention, or write another plugin's as plugin:name")


def _sentence_around(lines: Sequence[str], reference: Reference) -> tuple[str, str]:
    """What stands before the name and after it. A sentence may go on from the line above, or onto the next."""
    number, start = reference.location.line, reference.location.column - 1
    above, line, below = (lines[at] if 0 <= at < len(lines) else "" for at in range(number - 2, number + 1))
    end = start + len(reference.name)
    before, after = line[max(start - _REACH, 0) : start], line[end : end + _REACH]
    if not re.match(_BLOCK_START, line):
        before = f"{above[-_REACH:].rstrip()} {before.lstrip()}"
    if not re.match(_BLOCK_START, below):
        after = f"{after.rstrip()} {below[:_REACH].lstrip()}"
    before = before[-_REACH:].replace("e.g.", "such as")
    return re.split(_SENTENCE_END, before)[-1], re.split(_SENTENCE_END, after[:_REACH])[0]


def _is_counted_on(name: str, before: str, after: str) -> bool:
    is_generic = re.search(_ANY_SUCH, before) or re.match(_IS_NO_ASSET, after) or re.fullmatch(_STAND_IN, name)
    return not (is_generic or re.search(_SPEAKS_OF_IT, before + after))
