import cProfile
import json
import random
from functools import partial

import pytest

from harnessc.write.claims import Desired
from harnessc.write.decide import decide
from harnessc.write.entries import edit_entries, entries_of, entry_destinations
from harnessc.write.shared_files import Occupied, SharedFile
from harnessc_targets.spec.outputs import Fragment

SERVER = {"command": "x", "args": ["a b", 'say "no": #1', "http://h/*"], "env": {"yes": "on"}}
HOOK = {"command": "sh -c 'a || b'", "timeout": 5}
SAMPLES = {
    "a.json": [
        "",
        " \n",
        "// only a comment\n",
        "{}",
        "{ }\n",
        "{\n}\n",
        "{ /* inside */ }",
        "{ // inside\n}",
        '{"a":1}',
        '{/*mine*/"theme":"x",}',
        '{\n\t"url": "http://x//y", // why\n\t"b": [1, 2,],\n}\n',
        '{\n    "a": 1 // last\n    // more\n}',
        '{\n  "a": 1}',
        '{\n  "a": "http://x"}',
        '{"hooks":{},"servers":{ }}',
        '{"hooks":null,"servers":null}',
        '{\n  "hooks": {\n    "pre": null // none yet\n  },\n  "servers": null\n}\n',
        '{\n  "hooks": {\n    "pre": [\n    ]\n  },\n  "servers": {"mine": {}}\n}\n',
        '{"hooks": {"pre": [{"command": "mine"}]}, "é": "\\u00e9", "n": 1.50}',
        '{"hooks": 1, "hooks": {"pre": [1 /* one */ ,]}}',
    ],
    "a.yaml": [
        "",
        "# only a comment\n",
        "---\n",
        "{}\n",
        "model:   'x'   # why\n\n\nlong: " + "word " * 40 + "\n",
        "hooks: {}\nservers: {}  # none yet\nafter: 1\n",
        "hooks:\nservers: null\n",
        "hooks: ~\n# the end\n",
        "{hooks: {pre: null}, servers: ~}\n",
        "hooks:  # none yet\n\nafter: 1\n",
        "hooks:\n  pre: []\n",
        "hooks:\n    pre:\n    -   command: mine  # why\n\n    # next\n    post:\n    - a\nservers:\n    m: {a: 1}\n",
        "hooks:\n  pre:\n    - command: |\n        two\n        lines\n\nafter: >\n  text\n",
        "hooks: {pre: [mine], post: []}\nservers: {\n  mine: 1  # why\n  }\n",
        "base: &b\n  a: 1\nservers:\n  mine: *b\nwhen: 2020-01-01\n1: .nan\né: 😀\n",
        "servers:\n  mine:\n",
    ],
    "a.toml": [
        "",
        "\n",
        "# only a comment\n",
        'model   = "x"  # why\n\n\n',
        "[servers]\n",
        '[servers.mine]\ncommand = "x"\n\n# about other\n[other]\na = [\n  [1],\n]\n',
        'servers.mine.command = "x"\n',
        "other = {}\nservers = {}\n",
        "  [a]\n\tb = 1\n \n",
        'servers = { mine = { command = "x" } }\n',
        'text = """\n[not a table]\n\n"""\n[[list]]\na = 1\n',
    ],
}
SAVED_AS = {
    "as it is": lambda text: text,
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "no last newline": lambda text: text.removesuffix("\n"),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 1),
}


def edited(path, content, containers, edit):
    document = SharedFile(path, content, containers)
    edit(document)
    document.tidy()
    return document.content(), document.containers


@pytest.mark.parametrize("saved", SAVED_AS)
@pytest.mark.parametrize(("path", "text"), [(path, text) for path, texts in SAMPLES.items() for text in texts])
def test_entries_go_in_and_come_out_leaving_the_same_bytes(path, text, saved):
    original = SAVED_AS[saved](text).encode()
    earlier = len(SharedFile(path, original).get(("hooks", "pre")) or [])
    entries = {("servers", "one"): SERVER, ("servers", "two.b"): SERVER}
    entries |= {} if path.endswith("toml") else {("hooks", "pre", earlier): HOOK}
    content, containers = original, {}
    for keys, value in entries.items():
        content, containers = edited(path, content, containers, lambda document: document.put(keys, value))  # noqa: B023
    assert all(SharedFile(path, content).get(keys) == value for keys, value in entries.items())
    if saved == "BOM and CRLF" and b"\r" in original:
        assert content.startswith(b"\xef\xbb\xbf") and content.count(b"\n") == content.count(b"\r\n")
    for keys in entries:  # In the order that they went in, which is not the order that would simply undo them.
        content, containers = edited(path, content, containers, lambda document: document.drop(keys))  # noqa: B023
    assert content == original
    assert containers == {}


@pytest.mark.parametrize("seed", range(60))
def test_any_json_layout_survives_a_round_trip(seed):
    chance = random.Random(seed)

    def gap():
        return chance.choice(["", "", " ", "\n", "\n\t", "/* , } */", " // c, ]\n  ", "\n\n  "])

    def written(value):
        if not isinstance(value, dict | list):
            return json.dumps(value)
        members = (
            [f"{json.dumps(k)}{gap()}:{gap()}{written(v)}" for k, v in value.items()]
            if isinstance(value, dict)
            else [written(v) for v in value]
        )
        inner = ",".join(gap() + member + gap() for member in members) + chance.choice(["", ","] if members else [""])
        return ("{%s}" if isinstance(value, dict) else "[%s]") % (inner + gap())

    items = chance.choice([[], ["//"], [{"a": "}"}, 2]])
    original = written({"a": "/*", "hooks": {"pre": items}, **chance.choice([{}, {"s": {}}, {"s": {"m": 1}}])}).encode()
    keys = [("hooks", "pre", len(items)), ("s", "ours")]
    content, containers = edited("a.json", original, {}, lambda document: [document.put(each, SERVER) for each in keys])
    assert edited("a.json", content, containers, lambda document: [document.drop(each) for each in keys])[0] == original


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        (
            "a.json",
            '{\n  "s": {\n    "ours": {\n      // mine\n      "a": 1\n    },\n    "b": 2\n  }\n}\n',
            ["// mine", '"b": 2'],
        ),
        ("a.json", '{"s": {"a": 1, // mine\n "ours": 2}}', ["// mine"]),
        ("a.yaml", "s:\n  ours:\n    # mine\n    a: 1\n  # next\n  b: 2\n", ["# mine", "  # next\n  b: 2\n"]),
        ("a.toml", "[s.ours]\na = 1\n\n[s.ours.env]\nb = 2\n\n# next\n[other]\nc = 3\n", ["# next\n[other]\nc = 3\n"]),
    ],
)
def test_comments_that_the_user_added_outlive_our_entry(path, before, after):
    content, _ = edited(path, before.encode(), {}, lambda document: document.drop(("s", "ours")))
    assert b"ours" not in content
    assert all(text.encode() in content for text in after)


def test_json_follows_the_indentation_of_the_file():
    content, _ = edited("a.json", b'{\n\t"a": 1\n}\n', {}, lambda document: document.put(("s", "n"), [1]))
    assert content == b'{\n\t"a": 1,\n\t"s": {\n\t\t"n": [\n\t\t\t1\n\t\t]\n\t}\n}\n'


def test_a_key_goes_into_a_toml_table_of_the_users():
    original = b"[features]\na = 1  # why\n\n[other]\nb = 2\n"
    content, containers = edited("a.toml", original, {}, lambda document: document.put(("features", "ours"), False))
    assert SharedFile("a.toml", content).data == {"features": {"a": 1, "ours": False}, "other": {"b": 2}}
    assert edited("a.toml", content, containers, lambda document: document.drop(("features", "ours")))[0] == original


@pytest.mark.parametrize("text", ["", "\n", "Mine", "Mine\n\n\n", "caf\udce9\r\n", "a\r\nb\n"])
def test_blocks_of_two_packs_leave_in_either_order(text):
    original = text.encode("utf-8", "surrogateescape")
    both, _ = edited("A.md", original, {}, lambda document: [document.put((name,), "Rule.\n") for name in "ab"])
    assert both.startswith(original) and SharedFile("A.md", both).data == {"a": "Rule.\n", "b": "Rule.\n"}
    for order in ("ab", "ba"):
        assert edited("A.md", both, {}, lambda document: [document.drop((name,)) for name in order])[0] == original  # noqa: B023


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a.json", b'{"a":'),
        ("a.json", b"[1]"),
        ("a.json", b"{,}"),
        ("a.json", b'{"a": 1} /* open'),
        ("a.json", b"[" * 100_000),
        ("a.json", "{}".encode("utf-16")),
        ("a.toml", b"a = "),
        ("a.yaml", b"a: [1"),
        ("a.yaml", b"a: !!bool maybe\n"),
        ("a.yaml", b"? [[a]]\n: b\n"),
        ("a.yaml", b"a: 1\n---\nb: 2\n"),
        ("a.yaml", b"a: 1\na: 2\n"),
        ("A.md", b"<!-- BEGIN harnessc a -->\nno end\n"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_does_not_parse_is_never_taken_for_empty(path, content):
    with pytest.raises(ValueError):
        SharedFile(path, content)


@pytest.mark.parametrize("text", ['{"hooks": "off"}', '{"hooks": {"pre": {}}}', '{"hooks": []}'])
def test_a_value_of_another_type_is_not_replaced_by_a_container(text):
    with pytest.raises(Occupied, match=r"'hooks(.pre)?' is not a"):
        SharedFile("a.json", text.encode()).put(("hooks", "pre", 0), HOOK)


def test_an_edit_that_would_reach_through_a_yaml_alias_is_refused():
    document = SharedFile("a.yaml", b"hooks:\n  pre: &all\n    - mine\n  post: *all\n")
    document.put(("hooks", "pre", 1), HOOK)
    with pytest.raises(ValueError, match="more than our own"):
        document.content()


@pytest.mark.parametrize(
    "text", ["s.mine.a = 1\ns.ours.a = 1\nz.a = 1\n", "[s]\nours = { a = 1 }\nmine.a = 1\n[z]\na = 1\n"]
)
def test_an_entry_that_the_user_respelt_in_toml_is_still_updated(text):
    content, _ = edited("a.toml", text.encode(), {}, lambda document: document.put(("s", "ours"), SERVER))
    assert SharedFile("a.toml", content).data == {"s": {"mine": {"a": 1}, "ours": SERVER}, "z": {"a": 1}}


@pytest.mark.parametrize("text", ["a: &none {}\nhooks: *none\n", "hooks: !!map {}\n", "hooks: { # none yet\n }\n"])
def test_an_empty_value_that_the_ledger_could_not_give_back_is_refused(text):
    with pytest.raises(ValueError, match="'hooks' is empty, but"):
        SharedFile("a.yaml", text.encode()).put(("hooks", "pre", 0), HOOK)


@pytest.mark.parametrize(("path", "text"), [(path, text) for path, texts in SAMPLES.items() for text in texts])
def test_many_entries_at_once_give_the_same_text_as_one_at_a_time(path, text):
    original = text.encode()
    earlier = len(SharedFile(path, original).get(("hooks", "pre")) or [])
    places = [("servers", name) for name in "abcd"]
    places += [] if path.endswith("toml") else [("hooks", "pre", earlier + n) for n in range(4)]
    singly = original, {}
    for keys in places:
        singly = edited(path, *singly, lambda document: document.put(keys, SERVER))  # noqa: B023
    at_once = edited(path, original, {}, lambda document: [document.put(keys, SERVER) for keys in places])
    if path.endswith("toml"):  # In an inline table, tomlkit puts a space only after a comma that it has read.
        assert (at_once[0].replace(b", ", b","), at_once[1]) == (singly[0].replace(b", ", b","), singly[1])
    else:
        assert at_once == singly
    changed = edited(path, *at_once, lambda document: [document.put(keys, HOOK) for keys in places[1::2]])
    assert [SharedFile(path, changed[0]).get(keys) for keys in places] == [SERVER, HOOK] * (len(places) // 2)
    assert edited(path, *changed, lambda document: document.drop_all(places)) == (original, {})
    some = edited(path, *at_once, lambda document: document.drop_all(places[::2]))
    rest = [keys if keys[0] == "servers" else (*keys[:2], earlier + (keys[2] - earlier) // 2) for keys in places[1::2]]
    assert edited(path, *some, lambda document: document.drop_all(rest)) == (original, {})


def calls_in(action):
    profile = cProfile.Profile()
    profile.runcall(action)
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize("path", SAMPLES)
def test_the_work_of_merging_grows_as_the_entries_do(path):
    def install_update_and_uninstall(count):
        content, containers, owned, us = b"", {}, {}, frozenset(["demo:codex"])
        for commands in ([f"old{n}" for n in range(count)], [f"new{n}" for n in range(count)], []):
            items = [{"command": command} for command in commands]
            data = {"servers": {f"s{n}": item for n, item in enumerate(items)}}
            data |= {} if path.endswith("toml") else {"hooks": {"pre": items}}
            desired = [Desired(*entry, us) for entry in entries_of(Fragment(path, data), path, "demo")]
            document = SharedFile(path, content, containers)
            found = list(entry_destinations(document, owned, desired, us))
            edit_entries(document, [(each, decide(each, us, adopts_equal=False)[0]) for each in found], True)
            content, containers, owned = document.content(), document.containers, {each.claim: us for each in desired}
            assert document.data == (data if commands else {})

    install_update_and_uninstall(1)
    few, many = (calls_in(partial(install_update_and_uninstall, count)) for count in (15, 60))
    assert many < 4.4 * few
