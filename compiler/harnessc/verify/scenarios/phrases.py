"""Phrases by which an asset's body is recognised in a request.

They are taken from the source, so that text which an emitter lost is missed too, and are plain words only, which
no harness escapes and no emitter rewrites.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from harnessc_ir import Asset, Kind, PartKind
from harnessc_ir.nodes.body import without_mentions

WORD = re.compile(r"[^\W_][\w,.-]*")
LONG_ENOUGH = 16
# A harness may cut a long skill short, as it would any tool's result.
SURE_TO_ARRIVE = 6_000


def telling_phrases(assets: Sequence[Asset]) -> dict[tuple[Kind, str], list[str]]:
    """For each asset its first and its last telling phrase; none if it has no plain word."""
    phrases = [list(dict.fromkeys(_phrases(asset))) for asset in assets]
    uses = Counter(phrase for own in phrases for phrase in own)
    descriptions = "\n".join(asset.description for asset in assets)

    def ends(own: list[str]) -> list[str]:
        long = [phrase for phrase in own if len(phrase) >= LONG_ENOUGH] or own
        unique = [phrase for phrase in long if uses[phrase] == 1] or long
        sides = (unique, unique[::-1]) if unique else ()
        return [next((phrase for phrase in side if phrase not in descriptions), side[0]) for side in sides]

    return {(asset.kind, asset.name): ends(own) for asset, own in zip(assets, phrases, strict=True)}


def _phrases(asset: Asset) -> Iterator[str]:
    text = "".join(part.text if part.kind is PartKind.TEXT else " \0 " for part in without_mentions(asset.body))
    # Harnesses strip HTML comments from rules.
    text = re.sub(r"<!--.*?(-->|\Z)", " \0 ", text, flags=re.DOTALL)
    for line in (text[:SURE_TO_ARRIVE] if asset.kind is Kind.SKILL else text).split("\n"):
        for is_plain, words in groupby(line.split(" "), lambda word: bool(WORD.fullmatch(word))):
            if is_plain:
                yield " ".join(words)
