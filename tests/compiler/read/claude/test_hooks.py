import json

import pytest

from harnessc.read.claude.sidecar import fingerprint


def group(command, **more):
    return {"matcher": "Bash", "hooks": [{"type": "command", "command": command}], **more}


def files(groups, entries=None, event="PreToolUse"):
    sidecar = {"hooks/hooks.metadata.json": json.dumps({"entries": entries}, indent=2)} if entries is not None else {}
    return {"hooks/hooks.json": json.dumps({"hooks": {event: groups}}, indent=2), **sidecar}


def described(*commands):
    return {"PreToolUse": [{"id": name, "fingerprint": fingerprint(group(name))} for name in commands]}


@pytest.mark.parametrize(
    ("expected", "text"),
    [
        ("6d18e169b4c1", '{"matcher":"Bash","hooks":[{"type":"command","command":"echo hi"}]}'),
        ("9dfa20093eb4", '{"hooks":[{"type":"command","command":"echo hi","timeout":5}]}'),
        ("a09de9754822", '{"matcher":"Edit|Write","hooks":[{"type":"command","command":"echo 你好 é 😀"}]}'),
        (
            "4a8c0ee65d30",
            r'{"id":"x","matcher":".*","hooks":[{"type":"command","timeout":10.0,"async":true,'
            r'"command":"sh \"a/b\"\tc\\d"}]}',
        ),
    ],
)
def test_fingerprints_are_those_of_ecc(expected, text):
    assert fingerprint(json.loads(text)) == expected


def test_ids_come_from_the_sidecar_or_the_group_or_the_fingerprint(read_files):
    assert read_files(files([group("a"), group("b")], described("a", "b"))).names == ["hook:a", "hook:b"]
    assert read_files(files([group("a", id="inline"), group("echo hi"), group("echo hi")])).names == [
        "hook:inline",
        "hook:pretooluse:6d18e169b4c1",
        "hook:pretooluse:6d18e169b4c1-2",
    ]


@pytest.mark.parametrize("commands", ["ba", "a", "abc", "ax"])
def test_a_sidecar_out_of_line_is_an_error_and_names_no_hook(read_files, commands):
    result = read_files(files([group(name) for name in commands], described("a", "b")))
    assert set(result.codes) == {"sidecar-mismatch"}
    assert not {"hook:a", "hook:b"} & set(result.names)


def test_a_stray_key_is_an_error_only_beside_a_sidecar(read_files):
    stray = [group("a", mather="x")]
    for entries, severity in ((None, "warning"), (described("a"), "error")):
        (found,) = read_files(files(stray, entries)).diagnostics
        assert (found.code, found.severity, found.help) == ("stray-hook-key", severity, "did you mean 'matcher'?")


def test_an_unknown_event_gets_a_suggestion(read_files):
    result = read_files(files([group("a")], event="pretooluse") | {"rules/r.md": "r"})
    assert [(found.location.line, found.help) for found in result.diagnostics] == [(3, "did you mean 'PreToolUse'?")]


def test_a_malformed_group_is_an_error_at_its_line(read_files):
    result = read_files(files([{"hooks": [{"type": "command", "command": "a", "timeout": "5"}]}, group("b", id="b")]))
    assert (result.found, result.names) == ([("invalid-value", "hooks/hooks.json", 9)], ["hook:b"])


def test_a_built_in_handler_is_told_from_a_foreign_one(read_files):
    foreign = {"type": "command", "command": "harnessc-hooks x", "timeout": 5, "async": True, "if": "Bash(git *)"}
    handlers = [{"type": "command", "command": "harnessc-hook gateguard Standard,strict"}, foreign]
    built_in, other = read_files(files([{"hooks": handlers}])).pack.hooks[0].handlers
    assert (built_in.builtin, built_in.profiles) == ("gateguard", ("standard", "strict"))
    assert (other.builtin, other.timeout, other.background, other.written) == ("", 5, True, foreign)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ('{"hooks": {},}', "no comma"),
        ('// note\n{"hooks": {}}', "no comments"),
        ("```json\n{}\n```", "fence"),
        ("{'hooks': {}}", "straight double quotes"),
        ('{"hooks": NaN}', "NaN"),
        ('"\\ud800"', "surrogate"),
    ],
)
def test_invalid_json_is_an_error_that_names_the_cause(read_files, text, cause):
    (found,) = read_files({"hooks/hooks.json": text}).diagnostics
    assert found.code == "invalid-syntax"
    assert cause in found.message + found.help


def test_an_event_written_twice_is_reported(read_files):
    groups = json.dumps([group("a")])
    result = read_files({"hooks/hooks.json": f'{{"hooks": {{"Stop": {groups},\n"Stop": {groups}}}}}'})
    assert result.found == [("duplicate-key", "hooks/hooks.json", 2)]


@pytest.mark.parametrize(
    ("malformed", "commands"),
    [
        (group("a", matcher={}), ["b"]),
        ("a", ["b"]),
        ({"hooks": [{"type": "novel"}]}, ["b"]),
        ({"hooks": [{"type": "command"}, {"type": "command", "command": "a"}]}, ["a", "b"]),
    ],
)
def test_a_malformed_hook_that_guards_no_tool_is_skipped_and_its_siblings_stay(read_files, malformed, commands):
    result = read_files(files([malformed, group("b")], event="SessionStart"))
    assert (result.codes, [handler.command for _, handler in result.pack.handlers]) == (["skipped-source"], commands)


@pytest.mark.parametrize(
    ("data", "codes"),
    [
        ({}, []),
        ({"hooks": {"_comment": "None yet.", "Stop": [group("a", _why="x", id=5)]}}, []),
        ({"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "p", "continueOnBlock": True}]}]}}, []),
        ({"hooks": {"Novel": 5}}, ["unknown-event"]),
        ({"hooks": {"Stop": {}}}, ["skipped-source"]),
        ({"Stop": [group("a")]}, ["stray-hook-key"]),
        ({"PreToolUse": [group("a")]}, ["invalid-value", "stray-hook-key"]),
    ],
)
def test_an_odd_hooks_file_is_an_error_only_if_a_guard_would_be_lost(read_files, data, codes):
    assert read_files({"hooks/hooks.json": json.dumps(data), "rules/r.md": "r"}).codes == codes


def test_equal_groups_in_two_files_get_two_ids(read_files):
    manifest = {".claude-plugin/plugin.json": json.dumps({"hooks": {"PreToolUse": [group("echo hi")]}})}
    names = read_files(files([group("echo hi")]) | manifest).names
    assert names == ["hook:pretooluse:6d18e169b4c1", "hook:pretooluse:6d18e169b4c1-2"]
