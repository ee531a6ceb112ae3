"""What a detector finds, and the test that tells a habit from a coincidence."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from harnessc_runtime.instincts.history import Step
from harnessc_runtime.instincts.instinct import slug
from harnessc_runtime.lib import state

# What was going on (the subject, or "" if nothing of interest), what accompanied it, and when.
Moment = tuple[str, set[str], Step]
# Each time that the habit could have shown, and whether it did.
Occasions = list[tuple[Step, bool]]

LEARNED = "learned"
MIN_SIGHTINGS = 3
MIN_SHARE = 0.75
# The highest acceptable odds that chance alone gives a family of patterns so good a member.
CHANCE_IF_ALWAYS = 0.05
CHANCE_OTHERWISE = 0.002


class Habit:
    def __init__(
        self,
        name: str,
        trigger: str,
        action: str,
        domain: str,
        occasions: Occasions,
        is_established: bool,
        source: str = LEARNED,
        said_in: frozenset[str] = frozenset(),
    ) -> None:
        # The same habit has the same id in every project, which is what makes it promotable.
        is_plain = re.fullmatch(r"[a-z0-9]+(?: [a-z0-9]+)*", name) and len(name) <= 64
        self.id = slug(name, 64) + ("" if is_plain else f"-{state.digest(name)[:6]}")
        self.trigger = trigger
        self.action = action
        self.domain = domain
        self.occasions = sorted(occasions, key=lambda occasion: occasion[0].time)
        self.is_established = is_established  # If not, it only updates an instinct that exists.
        self.source = source
        self.said_in = said_in  # If it quotes the user: the harnesses in which they typed those words.


def is_usual(occasions: Occasions, share: float = MIN_SHARE) -> bool:
    sightings = sum(seen for _, seen in occasions)
    return sightings >= MIN_SIGHTINGS and sightings >= share * len(occasions)


def chance(total: int, marked: int, drawn: int, hits: int) -> float:
    """Fisher's exact test: how often a shuffle would put `hits` or more of the marked moments among those drawn."""

    def log_choose(size: int, chosen: int) -> float:
        return math.lgamma(size + 1) - math.lgamma(chosen + 1) - math.lgamma(size - chosen + 1)

    return sum(
        math.exp(log_choose(marked, count) + log_choose(total - marked, drawn - count) - log_choose(total, drawn))
        for count in range(hits, min(marked, drawn) + 1)
    )


def associations(moments: list[Moment]) -> Iterator[tuple[str, str, Occasions, bool]]:
    """(subject, companion, occasions, beyond chance) for each pair that was seen often enough."""
    overall = Counter(companion for _, companions, _ in moments for companion in companions)
    by_subject: defaultdict[str, list[Moment]] = defaultdict(list)
    for moment in moments:
        by_subject[moment[0]].append(moment)
    subjects = {subject: own for subject, own in by_subject.items() if subject and len(own) >= MIN_SIGHTINGS}
    tried = len(subjects) * sum(count >= MIN_SIGHTINGS for count in overall.values())
    for subject, own in subjects.items():
        for companion, hits in Counter(companion for moment in own for companion in moment[1]).most_common(10):
            if hits >= MIN_SIGHTINGS:
                occasions = [(step, companion in companions) for _, companions, step in own]
                odds = round(tried * chance(len(moments), overall[companion], len(own), hits), 9)
                limit = CHANCE_IF_ALWAYS if hits == len(own) else CHANCE_OTHERWISE
                yield subject, companion, occasions, is_usual(occasions) and odds <= limit
