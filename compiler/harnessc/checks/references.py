"""Names of agents and skills that the pack lacks, told from names that are only spoken of."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from harnessc.checks.assets import is_built_in, own_name
from harnessc.checks.check import Defect, Subject, quoted
from harnessc.diagnostics.errors import did_you_mean
from harnessc.read.syntax.hits import as_text
from harnessc_ir import Kind

_MOST_CANDIDATES = 30
_REACH = 200  # How much of its line is read on either side of a name.
_SENTENCE_END = r"[.!?;][*_)]* +|\|"
_SENDS_THERE = (
    r"(?i)(?:\bthe|\b(?:use|using|invoke|run|ask|load|call|see|read|follow|apply|spawn|launch|dispatch|via|with|to))"
    r" [*_]*`$|subagent_type\W+$"
)
_IS_NO_ASSET = r"` \w+ (?:type|role|name|folder|director|file|format|template)"
_SPEAKS_OF_IT = (
    # An example, or something that the model is to make.
    r"(?i)\bexample\b|\be\.g\.|\bsuch as\b|\bfor instance\b|\b(?:suppose|imagine|hypothetical)\b"
    # Credit, and history.
    r"|\b(?:adapted|derived|ported|forked|borrowed|taken) from\b|\b(?:inspired by|modell?ed (?:on|after))\b"
    r"|\b(?:replaces|supersedes|formerly|renamed|removed|retired|deprecated|legacy)\b"
    # The author knows that it is elsewhere, or nowhere.
    r"|\bfrom (?:the )?\S+ (?:plugin|pack|marketplace)\b|\b(?:built-in|bundled|external|third-party|upstream)\b"
    r"|\b(?:if|when|where)\b[^,]*\b(?:available|installed|present|exists)\b"
    r"|(?:\bnot|n't) (?:yet|exist|ship|present|installed|call|invoke)\b"
)
_STAND_IN = r"(?i)(?:my|your|some|example|foo|other)(?:-.*)?|(?:.*-)?name|xx+|x-y"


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
        typo = did_you_mean(name, alike[kind, name[:2].lower()][:_MOST_CANDIDATES], cutoff=0.85)
        line = "".join(lines(at.path)[at.line - 1 : at.line])
        is_in_header = any(field.location == at for field in holder.header)
        if is_in_header or _is_counted_on(line, at.column - 1, reference.name, bool(typo) or name != reference.name):
            other = Kind.SKILL if kind is Kind.AGENT else Kind.AGENT
            hint = f"write '{other}', since that is what it is" if (other, name.lower()) in known else typo
            message = f"the pack has no {kind} {quoted(name)}"
            yield Defect(at, message, hint or "add it, remove the mention, or write another plugin's as plugin:name")


def _is_counted_on(line: str, start: int, name: str, looks_like_ours: bool) -> bool:
    end = start + len(name)
    lead = line[max(start - _REACH, 0) : start].replace("e.g.", "such as")
    before, after = re.split(_SENTENCE_END, lead)[-1], re.split(_SENTENCE_END, line[end : end + _REACH])[0]
    if re.search(_SPEAKS_OF_IT, before + after) or re.match(_IS_NO_ASSET, after) or re.fullmatch(_STAND_IN, name):
        return False
    return looks_like_ours or bool(re.search(_SENDS_THERE, before))
