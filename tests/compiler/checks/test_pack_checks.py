import json
import random
from collections import Counter

import pytest

from harnessc.build.request import pack_folder
from harnessc.checks import check_source, health
from harnessc.read import read
from harnessc_ir import Agent, Location
from tests.compiler.checks.cases import ALIKE, FAILING, SKILL, TOKEN, findings, hooks, places, rule, skill, write
from tests.support import document, run


def codes(tmp_path, files):
    return [found.code for found in findings(tmp_path, files)]


def test_our_own_pack_has_no_finding():
    (source,) = read(pack_folder("@core")).sources
    assert list(check_source(source)) == []


@pytest.mark.pinned
def test_the_corpus_has_only_the_warnings_that_it_deserves(corpus):
    (source,) = read(str(corpus)).sources
    assert Counter(found.code for found in check_source(source)) == {
        "dead-link": 10,
        "missing-reference": 1,
        "similar-description": 1,
        "skill-format": 5,
    }


@pytest.mark.parametrize("code", ["duplicate-name", "unknown-built-in", "unknown-hook-profile", "broken-hook-rule"])
def test_an_error_stops_the_build(tmp_path, code):
    result = run("build", write(tmp_path / "demo", FAILING[code][0]), "--out", tmp_path / "out")
    assert result.exit_code == 1
    assert f"error[{code}]" in result.stderr
    assert not (tmp_path / "out").exists()


def test_hook_ids_must_be_unique_whatever_their_case(tmp_path):
    manifest = {".claude-plugin/plugin.json": hooks(id="Pre:X")["hooks/hooks.json"]}
    (found,) = findings(tmp_path, manifest | hooks(id="pre:x"))
    assert found.message == "hook 'Pre:X' has the name of hooks/hooks.json:2, apart from letter case"


def test_an_unknown_tool_is_found_in_every_list_with_a_suggestion(tmp_path):
    agent = document(tools="read, Task, mcp__db__a-b, Bash(git *), Grpe", disallowedTools="Wirte")
    command = document(allowed_tools="Bahs(ls)", disallowed_tools="Edti")
    found = findings(tmp_path, {"agents/a.md": agent, "commands/c.md": command})
    assert [each.help for each in found] == [f"did you mean '{tool}'?" for tool in ("Grep", "Write", "Bash", "Edit")]
    assert found[0].location == Location("agents/a.md", 3, 47)


@pytest.mark.parametrize(
    ("event", "matcher", "fault"),
    [
        ("PreToolUse", "Edit|Wirte", "'Wirte', which is no tool"),
        ("PreToolUse", 'tool == "Bash"', "is an expression"),
        ("PreToolUse", 'tool == "Edit" || tool == "Write"', "is an expression"),
        ("PreToolUse", "Bash(echo *)", "matches no tool"),
        ("PreToolUse", "^bash$", "matches no tool"),
        ("PreToolUse", "Bash(", "not a valid regular expression"),
        ("PreToolUse", "*.py", "not a valid regular expression"),
        ("PreToolUse", "mcp__db", "none of its tools"),
        ("PreToolUse", " ", "names nothing"),
        ("Stop", "Bash", "ignored by Stop"),
        ("SessionStart", "startup|begin", "'begin', which SessionStart never gives"),
        ("PreCompact", "^x", "matches nothing"),
    ],
)
def test_a_dead_matcher_is_told_apart(tmp_path, event, matcher, fault):
    (found,) = findings(tmp_path, hooks(event, matcher))
    assert fault in found.message


@pytest.mark.parametrize(
    ("event", "matcher"),
    [
        *(("PreToolUse", m) for m in ("", "*", "Edit, Bash", "MultiEdit|Task", "Notebook.*", "^(?!Read)", "(.*)*x")),
        *(("PostToolUse", m) for m in ("mcp__db__.*", "mcp__db__query", ".*github.*", "^(?<name>Bash)$")),
        ("Stop", "*"),
        ("SessionStart", "startup|clear"),
        ("SubagentStop", "any-agent"),
        ("Notification", "idle_prompt"),
    ],
)
def test_a_live_matcher_passes(tmp_path, event, matcher):
    assert codes(tmp_path, hooks(event, matcher)) == []


def test_good_built_ins_and_rules_pass(tmp_path):
    assert codes(tmp_path, hooks(command="harnessc-hook hookify Standard,strict") | rule(r"rm\s+-rf")) == []


def test_rules_past_the_runtime_s_limit_are_an_error(tmp_path):
    files = {path: text for number in range(101) for path, text in rule("x", f"r{number:03}").items()}
    assert places(findings(tmp_path, files)) == ["broken-hook-rule hooks/rules/r100.md:1"]


def test_links_beside_a_skill_are_checked_and_those_in_code_are_not(tmp_path):
    notes = "[up](../SKILL.md#top) `[x](a.md)` [web](https://example.com/a.md)\r\n[x](Notes.md)\r\n"
    files = {SKILL: skill("[n](ref/notes.md)\n"), "skills/a/ref/notes.md": notes}
    assert places(findings(tmp_path, files)) == ["dead-link skills/a/ref/notes.md:2"]


def test_a_partial_is_reported_once_at_its_own_line(tmp_path):
    body = "<!-- harnessc:include partials/p.md -->\n"
    files = {"commands/a.md": body, "commands/b.md": body, "partials/p.md": f"[x](x.md)\n{TOKEN}\nThe `x` skill.\n"}
    expected = ["dead-link partials/p.md:1", "secret partials/p.md:2", "missing-reference partials/p.md:3"]
    assert places(findings(tmp_path, files)) == expected


def test_built_ins_and_other_plugins_are_not_missing(tmp_path):
    body = "The `Explore` agent, `general-purpose` agent, `other:x` agent, `demo:a` skill and `go` skill.\n"
    files = {
        SKILL: skill(body + "The `demo:planer` agent.\n"),
        "commands/go.md": "Go.",
        "agents/planner.md": document(),
    }
    (found,) = findings(tmp_path, files)
    assert (found.location.line, found.help) == (6, "did you mean 'planner'?")


@pytest.mark.parametrize(
    "files",
    [
        {"skills/My_Skill/SKILL.md": document()},
        {f"skills/{'a' * 65}/SKILL.md": document()},
        {SKILL: skill(description="Use when " + "x" * 1016)},
        {SKILL: skill(compatibility="x" * 501)},
    ],
)
def test_departures_from_the_skill_format(tmp_path, files):
    assert codes(tmp_path, files) == ["skill-format"]


@pytest.mark.parametrize(
    "files",
    [
        {SKILL: skill(description=f"Use when {TOKEN}")},
        {SKILL: skill(), "skills/a/scripts/run.py": f"KEY = '{TOKEN}'"},
        {"rules/r.md": f"\ufeff{TOKEN}\r\n"},
        hooks(command=f"notify --token {TOKEN}"),
        {"mcp-configs/all.json": json.dumps({"db": {"command": "x", "args": [TOKEN]}})},
        {".mcp.json": json.dumps({"db": {"command": "x", "env": {"DB_TOKEN": TOKEN}}})},
        {".mcp.json": json.dumps({"db": {"url": "http://db", "headers": {"Authorization": f"Bearer {TOKEN[4:]}"}}})},
    ],
)
def test_a_secret_is_found_wherever_it_would_ship(tmp_path, files):
    assert codes(tmp_path, files) == ["secret"]


@pytest.mark.parametrize(
    "value", ["${DB_TOKEN}", "YOUR_DB_TOKEN_HERE_1", "/etc/keys/service-account-1.json", "<token>"]
)
def test_a_reference_or_placeholder_is_no_secret(tmp_path, value):
    assert codes(tmp_path, {".mcp.json": json.dumps({"db": {"command": "x", "env": {"DB_TOKEN": value}}})}) == []


@pytest.mark.parametrize("form", ["text", "json", "sarif", "github"])
def test_no_finding_prints_a_secret_even_when_it_quotes_the_text(tmp_path, form):
    files = {SKILL: skill(f"[x]({'d/' * 40}{TOKEN}.md)\n", name=TOKEN), "agents/a.md": document(tools=TOKEN)}
    result = run("check", write(tmp_path / "demo", files | hooks(matcher=TOKEN)), "--target=claude", "--format", form)
    assert "dead-link" in result.output
    assert TOKEN[4:12] not in result.output


def test_a_stand_in_is_not_a_personal_path(tmp_path):
    assert codes(tmp_path, {SKILL: skill("/home/user/x /Users/you/x C:\\Users\\Public\n")}) == []


@pytest.mark.parametrize(
    "header",
    [
        {"description": "Formats code before a commit."},
        {"description": "整理代码。"},
        {"description": "Deploys.", "disable_model_invocation": "true"},
        {"description": "Deploys.", "paths": "deploy/**"},
    ],
)
def test_a_trigger_is_asked_for_only_where_the_model_needs_one(tmp_path, header):
    assert codes(tmp_path, {SKILL: skill(**header)}) == []


def test_a_command_may_be_described_as_its_skill_is(tmp_path):
    assert codes(tmp_path, {SKILL: skill(description=ALIKE), "commands/c.md": document(ALIKE)}) == []


def test_twins_are_found_among_many_with_few_comparisons(monkeypatch):
    chance = random.Random(1)
    texts = [" ".join(f"w{number}" for number in chance.sample(range(400), 20)) for _ in range(2_000)]
    texts += [texts[-1] + " more"]
    agents = [Agent(name=str(n), location=Location("a"), description=text) for n, text in enumerate(texts)]
    compared, are_alike = [], health._are_alike
    monkeypatch.setattr(health, "_are_alike", lambda *pair: compared.append(1) or are_alike(*pair))
    assert [(one.name, other.name) for one, other in health._similar_pairs(agents)] == [("2000", "1999")]
    assert len(compared) <= 20 * len(agents)


@pytest.mark.parametrize(
    ("code", "message"),
    [("dead-link", None), ("dropped-color", None), ("no-curation", "cannot be accepted"), ("dropped", "no code")],
)
def test_only_warnings_and_losses_can_be_accepted(tmp_path, code, message):
    found = findings(tmp_path, {SKILL: skill(), "pack.yaml": f"accept: [{{code: {code}, reason: Known.}}]"})
    assert [message in each.message for each in found] == ([True] if message else [])


def test_a_carried_script_is_scanned_once_and_its_findings_can_be_accepted(tmp_path):
    files = hooks(command="sh ${CLAUDE_PLUGIN_ROOT}/scripts/a.sh")
    files["scripts/a.sh"] = f"true\nT={TOKEN}\ncd /Users/ada\necho a\u202eb\n"

    def found():
        result = run("check", write(tmp_path / "demo", files), "--target=claude", "--target=codex", "--format=json")
        diagnostics = json.loads(result.stdout)["diagnostics"]
        return [(each["code"], each["line"]) for each in diagnostics if each["path"] == "scripts/a.sh"]

    assert found() == [("secret", 2), ("personal-path", 3), ("hidden-character", 4)]
    files["pack.yaml"] = "accept:\n  - code: secret\n    where: scripts/*\n    reason: Known.\n"
    assert found() == [("personal-path", 3), ("hidden-character", 4)]
