"""What makes a pack that works cost more context, or route worse, than it should."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import chain

from harnessc.checks.check import Defect, Subject, quoted
from harnessc_ir import Asset, Invocable

_WORD = re.compile(r"\w+")
_SHARED_PERCENT = 80
_SHORTEST_COMPARED = 20
_RIVALS_PER_WORD = 4
_MOST_LINES = 1_000
_FEWEST_TELLING_WORDS = 5
_MOST_CHARACTERS = 40_000
_TRIGGER_WORDS = frozenset(
    "when whenever if before after while during once use used useful for trigger triggers triggered proactively "
    "invoke invoked activate activates ask asks asked".split()
)


def similar_description(subject: Subject) -> Iterator[Defect]:
    """Two agents, two skills or two commands have nearly the same description.

    The model chooses by description alone, so it cannot tell them apart. Two descriptions of 20 characters or more
    are alike when at least 80% of all their words are in both, and neither has a word of its own name that the other
    lacks, such as the language that it is for. Assets that only a person starts are passed over.
    """
    pack = subject.pack
    for assets in (pack.agents, pack.skills, pack.commands):
        described = [asset for asset in assets if len(asset.get("description", "")) >= _SHORTEST_COMPARED]
        chosen = [asset for asset in described if not (isinstance(asset, Invocable) and asset.explicit_only)]
        for asset, earlier in _similar_pairs(chosen):
            if _names_its_difference(asset, earlier) or _names_its_difference(earlier, asset):
                continue
            message = f"{asset.kind} {quoted(asset.name)} is described almost as {quoted(earlier.name)} is"
            yield Defect(asset.locate_key("description"), message, "say what sets it apart, or merge the two")


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def _names_its_difference(asset: Asset, other: Asset) -> bool:
    """A name may shorten the word, as `py` does."""
    marks = tuple(word for word in _words(asset.name) - _words(other.name) if len(word) > 1)
    return any(word.startswith(marks) for word in _words(asset.description) - _words(other.description))


def _similar_pairs(assets: Sequence[Asset]) -> Iterator[tuple[Asset, Asset]]:
    """Two sets that are alike share one of their rarest words, so each is compared only with a few that do."""
    words = [_words(asset.description) for asset in assets]
    counts = Counter(chain.from_iterable(words))
    rank = {word: place for place, word in enumerate(sorted(sorted(counts), key=counts.__getitem__))}
    holders: defaultdict[str, deque[int]] = defaultdict(lambda: deque(maxlen=_RIVALS_PER_WORD))
    for index, own in enumerate(words):
        rarest = sorted(own, key=rank.__getitem__)[: len(own) * (100 - _SHARED_PERCENT) // 100 + 1]
        keys = [word for word in rarest if counts[word] > 1]
        rivals = sorted({rival for word in keys for rival in holders[word]})
        twin = next((rival for rival in rivals if _are_alike(own, words[rival])), None)
        if twin is not None:
            yield assets[index], assets[twin]
            continue
        for word in keys:
            holders[word].append(index)


def _are_alike(one: set[str], other: set[str]) -> bool:
    shared = len(one & other)
    return 100 * shared >= _SHARED_PERCENT * (len(one) + len(other) - shared)


def oversized_skill(subject: Subject) -> Iterator[Defect]:
    """A skill's body has more than 1,000 lines or 40,000 characters.

    That is twice the 500 lines that the Agent Skills format advises. All of it enters the context whenever the skill is
    used. Files beside the skill cost nothing until they are read.
    """
    for skill in subject.pack.skills:
        lines = sum(part.text.count("\n") for part in skill.body)
        characters = sum(len(part.text) for part in skill.body)
        for size, limit, unit in ((lines, _MOST_LINES, "lines"), (characters, _MOST_CHARACTERS, "characters")):
            if size > limit:
                message = f"skill {quoted(skill.name)} has {size:,} {unit}, which all load whenever it is used"
                yield Defect(skill.location, message, "move the detail into references/ and link to it")
                break


def no_trigger(subject: Subject) -> Iterator[Defect]:
    """The description of an agent or skill says too little for the model to know when to use it.

    The model sees nothing else when it decides. The description has fewer than five words besides those of the name,
    and no English word such as "when", "before", "for" or "use". The check passes over descriptions with letters
    outside ASCII, and skills that have `when_to_use` or `paths` or that only a person starts.
    """
    skills = (s for s in subject.pack.skills if not (s.explicit_only or s.get("when_to_use") or s.get("paths")))
    for asset in (*subject.pack.agents, *skills):
        words = _words(asset.get("description", ""))
        is_bare = words and len(words - _words(asset.name)) < _FEWEST_TELLING_WORDS
        if is_bare and _TRIGGER_WORDS.isdisjoint(words) and all(map(str.isascii, words)):
            message = f"the description of {asset.kind} {quoted(asset.name)} does not say when to use it"
            yield Defect(asset.locate_key("description"), message, 'add a sentence that starts "Use when"')
