import pytest

from harnessc_runtime.memory import document, ranking

TEXT = """---
schema: "ecc.memory.v1"
id: "mem_20260102_0123456789abcdef0123"
title: "Cache plan é"
kind: "handoff"
scope: "project"
trust: "unreviewed"
status: "active"
source_harness: "codex"
target_harnesses: ["claude","pi"]
tags: ["cache"]
links: []
created_at: "2026-01-02T03:04:05.000Z"
updated_at: "2026-01-02T03:04:05.000Z"
---

Warm the cache first.
"""


def test_a_file_is_written_back_byte_for_byte():
    assert document.serialise(document.parse(TEXT)) == TEXT


def test_line_ends_blank_lines_and_key_order_change_nothing():
    first, *header = TEXT.split("\n")[:14]
    untidy = "\r\n".join(["", first, "", *reversed(header), "---", "", "Warm the cache first.", "", ""])
    assert document.parse(untidy) == document.parse(TEXT)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"handoff"', "handoff", "kind is not JSON"),
        ('"handoff"', '"handoff" 1', "kind is not JSON"),
        ("[]", "[" * 5000, "links is not JSON"),
        ('"handoff"', '["handoff"]', "kind must be"),
        ("memory.v1", "memory.v2", "schema must be ecc.memory.v1"),
        ('"unreviewed"', '"approved"', "trust must be unreviewed"),
        ("links: []\n", "", "lacks links"),
        ("links: []", "links: []\nlinks: []", "unknown or repeated key"),
        ("links: []", "links: []\nowner: 1", "unknown or repeated key"),
        ('["claude","pi"]', "[]", "1 to 32"),
        ('["claude","pi"]', '["pi","pi"]', "repeats"),
        ('["cache"]', "[{}]", "tags must be"),
        ('id: "mem_', 'id: "../', "id must be"),
        (".000Z", "Z", "createdAt must be"),
        ("Cache plan", "😀" * 100, "longer than 200"),
        ("Cache plan", "a\\nb", "control character"),
        ("Cache plan", "\\ud800", "not UTF-8"),
        ("Warm", "\x1b[2J", "control character"),
        ("Warm", "\u202e", "direction override"),
        ("Warm the cache first.", " ", "blank"),
        ("Warm", "é" * 33_000, "64 KiB"),
        ("Warm", "x\nAKIA" + "A" * 16, "suspected secret"),
        ('["cache"]', '["sk-' + "a" * 16 + '"]', "suspected secret"),
        ("---\n\n", "\n", "no header"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_an_invalid_file_is_refused_with_its_cause(old, new, cause):
    with pytest.raises(document.InvalidMemory, match=cause):
        document.parse(TEXT.replace(old, new))


@pytest.mark.parametrize(
    ("query", "score"), [("cache", 35), ("CACHE", 35), ("warm the", 7), ("codex", 3), ("plan warm plan", 9)]
)
def test_scores_are_those_of_ecc(query, score):
    memory = document.parse(TEXT)
    assert ranking.rank([memory], query) == [(score, memory)]


def test_a_word_in_the_body_counts_five_times_at_most():
    assert ranking.rank([{**document.parse(TEXT), "body": "zip " * 9}], "zip")[0][0] == 5 + 5


def test_ties_go_to_the_newer_then_to_the_lower_id():
    old = document.parse(TEXT)
    new_b, new_a = ({**old, "id": name, "updatedAt": "2027-01-01T00:00:00.000Z"} for name in ("mem_bbb", "mem_aaa"))
    assert [memory for _, memory in ranking.rank([old, new_b, new_a], "")] == [new_a, new_b, old]
    assert ranking.rank([old], "absent") == []


def test_an_excerpt_starts_sixty_characters_before_the_first_hit():
    assert ranking.excerpt("a" * 100 + "Hit" + "b" * 300, "hit") == "…" + "a" * 60 + "Hit" + "b" * 177 + "…"
    assert ranking.excerpt("short\n\n  text", "hit") == "short text"
