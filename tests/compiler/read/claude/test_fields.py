import json

import pytest

from harnessc_ir import Location, Model


def tools(agent):
    return None if agent.tools is None else [str(grant) for grant in agent.tools]


@pytest.mark.parametrize(
    "written",
    [
        '["Read", "Grep"]',
        "Read, Grep",
        "Read,Grep,",
        "[Read, Grep]",
        "\n  - Read\n  - Grep",
        "\n- Read\n- Grep",
        "Read Grep",
        '"Read, Grep"',
        "read, GREP, Read",
        "Read, Grep  # no writing",
        ">\n  Read,\n  Grep",
        "[\n  Read,\n  Grep,\n]",
    ],
)
@pytest.mark.parametrize("description", ["fine", "broken: yaml"])
def test_every_spelling_of_a_tool_list_means_the_same(read_header, written, description):
    assert tools(read_header("agent", f"description: {description}\ntools: {written}").asset) == ["Read", "Grep"]


@pytest.mark.parametrize(("line", "granted"), [("", None), ("tools: []", []), ("tools: '*'", None), ("tools: *", None)])
def test_no_list_is_every_tool_and_an_empty_list_is_none(read_header, line, granted):
    assert tools(read_header("agent", f"description: d\n{line}").asset) == granted


@pytest.mark.parametrize("frame", ["{}", "[{}]"])
def test_a_scope_keeps_its_commas_and_spaces(read_header, frame):
    grants = ["Bash(git log:*)", "Bash(a, b)", "Read(a.md)", "Bash(${CLAUDE_PLUGIN_ROOT}/x.sh:*)", "mcp__srv__a-b"]
    command = read_header("command", "allowed-tools: " + frame.format(", ".join(grants))).asset
    assert [str(grant) for grant in command.allowed_tools] == grants


def test_each_tool_knows_its_column(read_header):
    agent = read_header("agent", "description: d\ntools: [Read, Grpe]").asset
    assert agent.tools[1].location == Location("agents/a.md", 3, 15)


@pytest.mark.parametrize(
    "text",
    [
        "---\ndescription: d\ntools:\n---\n",
        '---\ndescription: d\ntools: ""\n---\n',
        "---\ndescription: d\ntools: {read: true}\n---\n",
        "---\ndescription: d\ntools: Bash(git\n---\n",
        "---\ndescription: d\ntools: [Read, Grep\n---\n",
        "---\ndescription: d\ndisallowedTools: Bash)\n---\n",
        "---\ndescription: d\n  tools: Read\n---\n",
        "---\ndescription: d\n  allowed-tools: Read\n---\n",
        "---\ndescription: d\ntools = Read\n---\n",
        "---\ndescription: Eg:\n<example>\ntools: Read\n---\n",
        "---\ndescription: a\n---\nb\ntools: Read\n---\n",
        "# Title\n---\ndescription: d\ntools: Read\n---\n",
        "description: d\ntools: Read\n---\n",
        "---\n  tools: Read\ndescription: d\n---\n",
        "---\ndescription: a: b\n\u200btools: Read\n---\n",
        "---\ntools: Bash\ndescription: d\n  disallowedTools: Bash(rm *)\n---\n",
        "```markdown\n---\ndescription: d\ntools: Read\n---\n```\n",
        "\u2014\ndescription: d\ntools: Read\n\u2014\n",
        "---\ndescription: d\ntools\uff1aRead\n---\n",
        "--\ndescription: d\ntools: Read\n--\n",
    ],
)
def test_a_tool_list_that_cannot_be_read_is_an_error(read_files, text):
    assert "unreadable-tools" in read_files({"agents/a.md": text}).codes


@pytest.mark.parametrize(
    "key", ["allowed-tools", "allowed_tools", "allowedTools", "Allowed Tools", "tool", "\u200btools"]
)
def test_an_agent_is_held_to_a_list_under_the_wrong_key(read_header, key):
    result = read_header("agent", f"description: d\n{key}: Read, Grep")
    assert (tools(result.asset), result.found) == (["Read", "Grep"], [("misspelt-tools", "agents/a.md", 3)])


def test_a_comment_or_a_list_for_one_target_is_no_lost_list(read_header):
    result = read_header("agent", "description: a: b\nmodel: opus\n# tools: Read\ntargets:\n  pi:\n    tools: Read")
    assert (tools(result.asset), result.codes) == (None, ["repaired-header"])


def test_an_agent_is_denied_a_list_under_the_wrong_key(read_header):
    result = read_header("agent", "description: d\ndisallowed-tools: Bash")
    assert ([str(grant) for grant in result.asset.disallowed_tools], result.codes) == (["Bash"], ["misspelt-tools"])


def test_the_wrong_key_adds_nothing_to_a_real_list(read_header):
    result = read_header("agent", "description: d\ntools: Read\nallowed-tools: Bash")
    assert (tools(result.asset), result.codes) == (["Read"], ["ignored-key"])


@pytest.mark.parametrize("key", ["allowed_tools", "tool_access", "tools"])
def test_a_near_miss_on_a_skill_is_suggested_and_approves_nothing(read_header, key):
    result = read_header("skill", f"description: d\n{key}: Bash")
    assert result.asset.allowed_tools == ()
    assert [found.help for found in result.diagnostics] == ["did you mean 'allowed-tools'?"]


def test_the_packs_own_server_loses_its_plugin_prefix(read_files):
    own, other = "mcp__plugin_My_Kit_my_db__query", "mcp__plugin_other_my_db__query"
    pack = read_files(
        {
            ".claude-plugin/plugin.json": '{"name": "My_Kit"}',
            ".mcp.json": json.dumps({"mcpServers": {"my_db": {"command": "db"}}}),
            "agents/a.md": f"---\ntools: {own}, {other}, mcp__plugin_my-kit_my_db\n"
            f"targets: {{pi: {{tools: {own}}}}}\n---\n",
            "commands/c.md": f"---\nallowed-tools: {own}\n---\n",
        }
    ).pack
    assert tools(pack.agents[0]) == ["mcp__my_db__query", other, "mcp__my_db"]
    assert [field.value for field in pack.agents[0].header if field.target] == [["mcp__my_db__query"]]
    assert pack.commands[0].allowed_tools[0].tool == "mcp__my_db__query"


@pytest.mark.parametrize(
    ("written", "model"),
    [
        ("Opus", Model("opus", "opus")),
        ("fable", Model("fable", "fable")),
        ("inherit", None),
        ("claude-haiku-4-5", Model("haiku", "claude-haiku-4-5")),
        ("gpt-5", Model("", "gpt-5")),
    ],
)
def test_a_model_becomes_a_tier(read_header, written, model):
    assert read_header("agent", f"model: {written}").asset.model == model


@pytest.mark.parametrize("hint", ["[file]", "[a] [b]", "[a | b]", "<path> [--all]", "[x, y]"])
def test_an_argument_hint_stays_as_written(read_header, hint):
    assert read_header("command", f"argument-hint: {hint}").asset.argument_hint == hint


def test_known_keys_are_coerced_and_unknown_ones_kept(read_header):
    header = 'description: d\nversion: 1.10\ndisable-model-invocation: "true"\nmetadata: {a: {b: 1}}\norigin: ECC'
    result = read_header("skill", header)
    assert (result.asset.get("version"), result.asset.explicit_only) == ("1.10", True)
    assert (result.asset.get("metadata"), result.asset.get("origin"), result.codes) == ({"a": {"b": 1}}, "ECC", [])


@pytest.mark.parametrize(("kind", "line"), [("skill", "disable-model-invocation: maybe"), ("rule", "paths: {a: b}")])
def test_an_unreadable_limit_is_an_error(read_header, kind, line):
    assert read_header(kind, f"description: d\n{line}").codes == ["invalid-value"]


@pytest.mark.parametrize(
    "line",
    [
        'paths: ["**/*.ts", "**/*.tsx"]',
        'paths:\n  - "**/*.{ts,tsx}"',
        "paths:\n  - **/*.ts\n  - **/*.tsx",
        "paths: **/*.ts, **/*.tsx",
        'paths: "**/*.{ts,tsx}"',
        "paths: [**/*.ts, **/*.tsx]",
        "globs: **/*.ts,**/*.tsx",
    ],
)
def test_every_spelling_of_globs_means_the_same(read_header, line):
    assert read_header("rule", line).asset.globs == ("**/*.ts", "**/*.tsx")


def test_braces_nest_and_multiply(read_header):
    assert read_header("rule", 'paths: "{a,b{1,2}}/*.{c,}"').asset.globs == tuple(
        f"{folder}/*.{suffix}" for folder in ("a", "b1", "b2") for suffix in ("c", "")
    )


@pytest.mark.parametrize("glob", ["*.{ts", "a}b{c"])
def test_unpaired_braces_are_an_error(read_header, glob):
    assert read_header("rule", f'paths: "{glob}"').codes == ["invalid-value"]


def test_a_targets_list_limits_an_asset(read_header):
    assert read_header("rule", "targets: Claude, codex").asset.only == ("claude", "codex")


def test_a_targets_mapping_skips_or_overrides(read_header):
    agent = read_header("agent", "description: d\nmodel: opus\ntargets:\n  pi: false\n  codex: {model: gpt-5}").asset
    assert (agent.skip, agent.model.tier) == (("pi",), "opus")
    assert [(field.target, field.key, field.value) for field in agent.header if field.target] == [
        ("codex", "model", "gpt-5")
    ]


def test_an_unknown_target_gets_a_suggestion(read_header):
    (found,) = read_header("rule", "targets: [claud]").diagnostics
    assert (found.code, found.help) == ("invalid-directive", "did you mean 'claude'?")
