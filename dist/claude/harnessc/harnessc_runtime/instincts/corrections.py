"""Corrections that the user repeats. Only English is recognised."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from harnessc_runtime.instincts.habit import Habit, is_usual
from harnessc_runtime.instincts.history import Step
from harnessc_runtime.instincts.instinct import QUOTED
from harnessc_runtime.instincts.observations import CORRECTION
from harnessc_runtime.lib.console import one_line
from harnessc_runtime.lib.secrets import redact

# The words that matter, each with whether it is asked for (True) or ruled out.
Meaning = frozenset[tuple[str, bool]]

MAX_CHARS = 200
MAX_COMPARED = 500
MIN_LIKENESS = 0.6
_CUE = (
    r"(?i)(?!never mind)(?:(?:no|nope|wrong|actually|again|please|remember)\W+)*"
    r"(?:(?:we )?(?:don'?t|do not|never|always)|stop \w+ing|i (?:said|told you)|(?:we )?(?:use|prefer) .*"
    r"\b(?:not|instead|rather than))\b|(?:no|nope|wrong)(?:[,:;!]| ?- )"
)
# A clause about how things stand at this moment. People repeat these most of all, and they hold for no later session.
_REMARK = (
    r"\b(?:still|yet|for now|this time|same (?:error|issue|problem|result|thing)|the other|go ahead|keep going"
    r"|continue|try again|never (?:heard|saw|seen)|dont (?:care|know|see|think|understand|worry)"
    r"|(?:not|didnt|doesnt|isnt) (?:correct|fixed|right|what|work|working))\b"
)
_NEGATIONS = frozenset("not dont never stop instead rather avoid without".split())
_FILLER = frozenset(
    "a actually again all always an and any are be but do does doing for here i in is it its just me meant my no nope "
    "of on one please prefer project remember repo said should so than thanks that thats the this to told use "
    "using we with wrong you your".split()
)


def sentence_of(prompt: str) -> str:
    """The part of a prompt that corrects the agent, or "". The rest of a prompt is never recorded."""
    opening = redact(prompt.strip()[:2_000], prose=True).replace("\u2019", "'")
    for sentence in re.split(r"(?<=[.!?])\s+|\n", opening)[:2]:
        if len(sentence) <= MAX_CHARS and re.match(_CUE, sentence) and not sentence.endswith("?") and meaning(sentence):
            return one_line(sentence, MAX_CHARS)
    return ""


def meaning(sentence: str) -> Meaning:
    """The same for "No, use pnpm, not npm" and "don't use npm; use pnpm", and the opposite for "npm, not pnpm"."""
    found = set()
    text = re.sub(r"\b(?:dont|do not|never) forget\b", "", sentence.lower().replace("'", ""))
    for clause in (each for each in re.split(r"[,;:!]| - ", text) if not re.search(_REMARK, each)):
        wanted = True
        for word in re.findall(r"\w+(?:[.+#-]\w+)*", clause):
            wanted = wanted and word not in _NEGATIONS
            if word not in _FILLER and word not in _NEGATIONS:
                found.add((word, wanted))
    return frozenset(found)


def _are_alike(one: Meaning, other: Meaning) -> bool:
    return len(one & other) >= MIN_LIKENESS * len(one | other)


def habits(steps: list[Step]) -> Iterator[Habit]:
    corrections = [step for step in steps if step.tool == CORRECTION][-MAX_COMPARED:]
    said = [(step, words) for step in corrections if (words := meaning(step.input[:MAX_CHARS]))]
    leaders: list[Meaning] = []
    # Among equals the first said leads, so that an instinct keeps its id as more is said.
    for words, _ in Counter(words for _, words in said).most_common():
        if not any(_are_alike(words, leader) for leader in leaders):
            leaders.append(words)
    for leader in leaders:
        opposite = frozenset((word, not wanted) for word, wanted in leader)
        occasions = [
            (step, _are_alike(words, leader))
            for step, words in said
            if _are_alike(words, leader) or _are_alike(words, opposite)
        ]
        sentence = one_line([step.input for step, words in said if words == leader][-1], MAX_CHARS)
        terms = sorted(leader, key=lambda term: (not term[1], term[0]))
        name = " ".join(["user says", *(word if wanted else f"not {word}" for word, wanted in terms)])
        trigger = "when work involves " + ", ".join(word for word, _ in terms)
        action = f'The user has said repeatedly: "{sentence}"'
        # A person may change their mind, so only the latest words have to agree.
        is_established = is_usual(occasions[-4:])
        said_in = frozenset(step.harness for step, words in said if words == leader)
        yield Habit(name, trigger, action, "preference", occasions, is_established, QUOTED, said_in)
