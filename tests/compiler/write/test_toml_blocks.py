"""Blocks in a TOML string leave the user's own text, and its spelling, as they were."""

import random
import tomllib

import pytest

from harnessc.write.shared_files import SharedFile, blocks

KEY = "notes:blocks"
FILES = [
    "",
    "# Ours.\n[a]\nnotes = 1\n",
    "#:schema a\n[a]\n",
    'a = [\n["[", 1], # ]\n[2]\n]\n\n# For b.\n[b]\n',
    'notes = ""\n',
    'notes = "a \\"b\\" \\n" # Why.\n[a]\nb = 1',
    "notes = 'a \\ \"b\"'\n",
    '\ufeffa = 1\r\n"notes"="""\r\none\r\ntwo""""\r\n',
    "a = '''\nnotes = 'not this'\n'''\nnotes = '''\nit's \"\"\" \\\n'''#c\n",
]
PIECES = ['"', '"""', "'''", "\\", "\n", "a", "é", "\t", "\x07", "#", "[b]\n", "<!-- END harnessc one -->\n"]


def changed(content, change):
    document = SharedFile("a.toml", content)
    change(document)
    return document.content()


@pytest.mark.parametrize("text", FILES)
def test_any_text_goes_in_and_comes_out_again(text):
    dice, before = random.Random(1), text.encode()
    own = tomllib.loads(text.lstrip("\ufeff")).get("notes", "")
    for _ in range(30):
        content, wanted = before, {}
        for pack in ("one", "two", "one"):
            wanted[pack] = blocks.as_block("x" + "".join(dice.choices(PIECES, k=8)))
            content = changed(content, lambda document, pack=pack, to=wanted: document.put((KEY, pack), to[pack]))
        whole = tomllib.loads(content.decode("utf-8-sig"))["notes"]
        assert whole.startswith(own)
        assert all(block in whole for block in wanted.values())
        assert SharedFile("a.toml", content).data[KEY] == wanted
        for pack in dice.sample(list(wanted), 2):
            content = changed(content, lambda document, pack=pack: document.drop((KEY, pack)))
        assert content == before


@pytest.mark.parametrize("text", ["", "notes = 'mine'\n"])
def test_what_the_user_writes_into_the_string_later_stays(text):
    content = changed(text.encode(), lambda document: document.put((KEY, "one"), "Ours.\n"))
    content = content.replace(b'-->\n"""', b'-->\nLater,\nand more.\n"""')
    left = tomllib.loads(changed(content, lambda document: document.drop((KEY, "one"))).decode())["notes"]
    assert left.split() == [*(["mine"] if text else []), "Later,", "and", "more."]


def test_a_line_that_looks_like_one_of_our_tables_stays_when_that_table_goes():
    content = changed(b"", lambda document: document.put((KEY, "one"), "[servers.a]\nOurs.\n"))
    with_table = changed(content, lambda document: document.put(("servers", "a"), {"command": "a"}))
    assert changed(with_table, lambda document: document.drop(("servers", "a"))) == content


def test_a_value_that_is_no_text_is_refused():
    with pytest.raises(ValueError, match="'notes' is not text"):
        changed(b"notes = 1\n", lambda document: document.put((KEY, "one"), "Ours.\n"))
