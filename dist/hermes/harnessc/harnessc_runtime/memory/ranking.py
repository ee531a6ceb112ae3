"""ECC's ranking, so that a vault answers a query in the same order under either tool."""

from __future__ import annotations

import re

from harnessc_runtime.memory.document import Memory

EXCERPT_CHARS = 240
EXCERPT_LEAD = 60


def tokens_of(query: str) -> set[str]:
    return set(re.findall(r"[\w-]+", query.lower()))


def score(memory: Memory, phrase: str, tokens: set[str]) -> int:
    title, body = memory["title"].lower(), memory["body"].lower()
    metadata = " ".join([memory["kind"], memory["scope"], memory["sourceHarness"], *memory["targetHarnesses"]])
    points = 20 if phrase in title else 5 if phrase in body else 0
    for token in tokens:
        points += 8 * (token in title) + 6 * (token in memory["tags"]) + 3 * (token in metadata)
        points += min(body.count(token), 5)
    return points


def rank(memories: list[Memory], query: str) -> list[tuple[int, Memory]]:
    """Best first, then newest, then by id. An empty query lists everything."""
    phrase, tokens = query.lower(), tokens_of(query)
    scored = [(score(memory, phrase, tokens) if query else 0, memory) for memory in memories]
    scored = sorted((pair for pair in scored if pair[0] or not query), key=lambda pair: pair[1]["id"])
    return sorted(scored, key=lambda pair: (pair[0], pair[1]["updatedAt"]), reverse=True)


def excerpt(body: str, query: str) -> str:
    text = " ".join(body.split())
    if len(text) <= EXCERPT_CHARS:
        return text
    lowered = text.lower()
    first_hit = min((lowered.find(token) for token in tokens_of(query) if token in lowered), default=0)
    start = max(0, first_hit - EXCERPT_LEAD)
    end = start + EXCERPT_CHARS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))
