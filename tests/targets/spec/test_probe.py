from harnessc_targets.spec import probe as p

CALLS = {p.Write: ("put", {"to": "{path}", "text": "{content}", "force": False})}


def test_a_table_of_calls_takes_an_actions_fields_as_they_are():
    expected = p.ToolCall("put", {"to": "a", "text": "{path} }", "force": False})
    assert p.by_table(CALLS)(p.Write("a", "{path} }"), None) == [expected]


def test_an_action_without_a_row_is_no_call():
    assert p.by_table(CALLS)(p.Finish(), None) == []
