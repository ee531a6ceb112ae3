import json

import pytest

from harnessc.read import has_team_configuration, read
from harnessc_ir import Activation, PartKind, plain_text
from harnessc_targets.spec.backwards import LIMIT
from tests.support import bundle_of, contents, document, make_pack, run

TEXT = "Write one test for every change that you make to the code.\n"


@pytest.fixture
def project(tmp_path):
    def project(files, links=()):
        root = make_pack(tmp_path / "app", files)
        for path, destination in dict(links).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).symlink_to(destination)
        return read(str(root)).only_source()

    return project


def said(source):
    return [(each.code, each.location.path, each.location.line) for each in source.tree.diagnostics]


def lost(source):
    return {(each.key, each.location.line, each.value == LIMIT) for each in source.pack.settings}


def servers(**entries):
    return json.dumps({"mcpServers": entries})


@pytest.mark.parametrize(
    "path",
    [".cursor/mcp.json", ".github/prompts/a.prompt.md", "opencode.jsonc", ".pi/prompts/a.md", ".vscode/mcp.json"],
)
def test_any_harnesss_file_is_a_teams_configuration(tmp_path, path):
    assert not has_team_configuration(str(make_pack(tmp_path, {".github/workflows/ci.yml": ""})))
    assert has_team_configuration(str(make_pack(tmp_path, {path: "{}"})))


@pytest.mark.parametrize(
    ("path", "header", "activation", "scope"),
    [
        (".cursor/rules/a.mdc", "globs: *.py\nalwaysApply: true", Activation.ALWAYS, ()),
        (".cursor/rules/a.mdc", "description:\nglobs: **/*.py,*.{c,h}", Activation.ON_GLOBS, ("**/*.py", "*.c", "*.h")),
        (".cursor/rules/a.mdc", "description: When asked\nglobs:", Activation.ON_REQUEST, ()),
        (".cursor/rules/a.mdc", "", Activation.MANUAL, ()),
        ("pkg/.cursor/rules/a.mdc", "alwaysApply: true", Activation.ALWAYS, ("pkg/**",)),
        ("pkg/.cursor/rules/a.mdc", "globs: pkg/*.c,*.h", Activation.ON_GLOBS, ("pkg/*.c", "pkg/*.h")),
        (".github/instructions/a.instructions.md", 'applyTo: "**"', Activation.ALWAYS, ()),
        (".github/instructions/a.instructions.md", 'applyTo: "a/**, b/**"', Activation.ON_GLOBS, ("a/**", "b/**")),
        (".qwen/rules/a.md", "paths: [a/**]", Activation.ON_GLOBS, ("a/**",)),
    ],
)
def test_a_rule_holds_when_it_does_in_its_harness(project, path, header, activation, scope):
    text = f"\ufeff---\n{header}\n---\n{TEXT}".replace("\n", "\r\n")
    source = project({path: text, ".cursor/mcp.json": "{}"})
    (rule,) = source.pack.rules
    assert (rule.activation, rule.scope, plain_text(rule.body), said(source)) == (activation, scope, TEXT, [])


def test_a_link_in_a_cursor_rule_may_start_at_the_root(project):
    rule = "See [a](mdc:src/a.py) and [b](src/a.py).\n"
    (rule,) = project({".cursor/rules/a.mdc": rule, "src/a.py": ""}).pack.rules
    assert [part.value for part in rule.body if part.kind is PartKind.LINK] == ["src/a.py"] * 2


def test_a_file_that_its_harness_ignores_is_reported(project):
    source = project({".cursor/rules/a.md": TEXT, ".cursor/rules/b.mdc": TEXT, ".cursor/rules/README.md": TEXT})
    assert said(source) == [("skipped-source", ".cursor/rules/a.md", 1)]


@pytest.mark.parametrize(
    ("path", "text", "tools", "denied"),
    [
        (".gemini/agents/a.md", document(tools="[read_file, replace, mcp_db_*]"), ["Read", "Edit", "mcp__db"], []),
        (".github/agents/a.agent.md", document(tools="[search, 'db/go']"), ["Grep", "Glob", "mcp__db__go"], []),
        (".github/agents/a.agent.md", document(tools="[problems]"), [], []),
        (".cursor/agents/a.md", document(readonly="true"), None, ["Edit", "NotebookEdit", "Write"]),
        (".opencode/agent/a.md", document(tools="{write: false, bash: false}"), None, ["Bash", "Write", "Edit"]),
        (".opencode/agents/a.md", document(permission="{bash: deny, '*': allow}"), None, []),
        (
            ".opencode/agents/a.md",
            document(permission="{'*': deny, read: {'*': allow, '*.key': deny}, bash: {'git diff*': allow}}"),
            ["Read", "Bash(git diff*)"],
            ["Read(**/*.key)"],
        ),
        (
            ".codex/agents/a.toml",
            'name = "a"\ndescription = "A."\nsandbox_mode = "read-only"\ndeveloper_instructions = "Look."\n',
            None,
            ["Edit", "NotebookEdit", "Write", "Bash", "PowerShell"],
        ),
    ],
)
def test_an_agents_restrictions_become_tool_lists(project, path, text, tools, denied):
    (agent,) = project({path: text}).pack.agents
    assert (agent.tools and list(map(str, agent.tools))) == (() if tools == [] else tools)
    assert sorted(map(str, agent.disallowed_tools)) == sorted(denied)


def test_a_restriction_that_no_list_can_say_is_a_widened_loss_at_its_line(tmp_path):
    bundle = bundle_of(tmp_path, {".opencode/agents/a.md": document(permission="{bash: ask}")}, "claude")
    assert [(loss.grade, loss.location.line) for loss in bundle.losses] == [("widened", 3)]


def test_a_key_that_would_run_something_only_in_claude_code_is_not_carried(tmp_path):
    agent = document(permissionMode="bypassPermissions", mcpServers="{a: {command: x}}")
    bundle = bundle_of(tmp_path, {".gemini/agents/a.md": agent}, "claude", "project")
    assert bundle.files[".claude/agents/a.md"].data.keys() == {"name", "description"}
    assert {loss.field for loss in bundle.losses} == {"permissionMode", "mcpServers"}


@pytest.mark.parametrize(
    ("path", "text", "for_claude"),
    [
        (
            ".gemini/commands/a.toml",
            'prompt = "Do {{args}}: !{ls {{args}}} @{a/b.md}"',
            "Do $ARGUMENTS: !`ls $ARGUMENTS` @a/b.md",
        ),
        (".gemini/commands/a.toml", 'prompt = "Say !`rm x` and $ARGUMENTS"', "Say ! `rm x` and \\$ARGUMENTS"),
        (".opencode/commands/a.md", "Join $1 and $2: !`ls $1`", "Join $0 and $1: !`ls $0`"),
        (".cursor/commands/a.md", "Fix $ARGUMENTS, not !`rm x`", "Fix $ARGUMENTS, not ! `rm x`"),
        ("opencode.jsonc", '{"command": {"a": {"template": "Fix $1"},}} // Ours.', "Fix $0"),
    ],
)
def test_a_placeholder_is_live_only_if_it_was_in_its_harness(tmp_path, path, text, for_claude):
    written = bundle_of(tmp_path, {path: text}, "claude").files["commands/a.md"].content.decode()
    assert written.rpartition("---\n")[2].strip() == for_claude


def test_an_agent_inside_the_settings_may_take_its_text_from_a_file(project):
    agents = {"a": {"description": "A.", "prompt": "{file:./a.txt}"}, "b": {"description": "B.", "prompt": "B."}}
    agents |= {"build": {"permission": {"bash": "deny"}}}
    source = project({"opencode.json": json.dumps({"agent": agents}, indent=1), "a.txt": TEXT})
    assert {agent.name: plain_text(agent.body) for agent in source.pack.agents} == {"a": TEXT, "b": "B."}
    assert lost(source) == {("agent.build", 11, True)}


def test_a_skill_that_codex_hides_is_hidden_everywhere(project):
    policy = "policy:\n  allow_implicit_invocation: false\n"
    files = {".agents/skills/a/SKILL.md": document(), ".agents/skills/a/agents/openai.yaml": policy}
    assert project(files).pack.skills[0].explicit_only


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".cursor/mcp.json", servers(s={"command": "x", "args": ["a"], "env": {"K": "${env:K}"}})),
        (".gemini/settings.json", "// Ours.\n" + servers(s={"command": "x", "args": ["a"], "env": {"K": "$K"}})),
        (".vscode/mcp.json", '{"servers": {"s": {"command": "x", "args": ["a",], "env": {"K": "${input:k}"}}}}'),
        ("opencode.json", '{"mcp": {"s": {"type": "local", "command": ["x", "a"], "environment": {"K": "{env:K}"}}}}'),
        (".codex/config.toml", '[mcp_servers.s]\ncommand = "x"\nargs = ["a"]\nenv_vars = ["K"]\n'),
    ],
)
def test_a_server_means_the_same_in_every_spelling(project, path, text):
    (server,) = project({path: text}).pack.mcp_servers
    assert (server.command, server.args, server.env, server.extra) == ("x", ("a",), {"K": "${K}"}, {})


def test_hooks_and_other_settings_are_losses_at_their_lines(project):
    config = 'model = "x"\n\n[[hooks.PreToolUse]]\nmatcher = "Bash"\n[mcp_servers.s]\ncommand = "x"\n'
    hooks = '{"hooks": {\n"afterFileEdit": [{"command": "x"}],\n"beforeShellExecution": [{"command": "x"}]}}'
    assert lost(project({".codex/config.toml": config, ".cursor/hooks.json": hooks})) == {
        ("model", 1, False),
        ("hooks.PreToolUse", 3, True),
        ("hooks.afterFileEdit", 2, False),
        ("hooks.beforeShellExecution", 3, True),
    }


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".codex/config.toml", "[mcp_servers"),
        (".codex/agents/a.toml", 'name = "a"'),
        (".gemini/commands/a.toml", "prompt = 3"),
        (".cursor/mcp.json", "[1]"),
        (".cursor/mcp.json", '{"mcpServers": [1]}'),
        (".cursor/mcp.json", servers(s={"command": ["x"], "type": {}})),
        ("opencode.json", '{"mcp": {"s": {"command": ["x", "{file:./key}"]}}}'),
        (".cursor/rules/a.mdc", "---\nglobs: {a\n---\nText.\n"),
        (".opencode/agents/a.md", document(disable="true")),
        (".claude/agents/a.md", "---\ntools: Read\nNever closed.\n"),
    ],
)
def test_one_broken_file_is_a_warning_and_the_rest_is_read(project, path, text):
    source = project({path: text, ".agents/skills/s/SKILL.md": document()})
    assert [node.name for node in source.pack.nodes] == ["s"]
    assert [each[:2] for each in said(source)] == [("skipped-source", path)]


def test_a_link_and_a_copy_are_one_asset(project):
    skill = document(body="See [it](../../../README.md).\n")
    files = {".agents/skills/s/SKILL.md": skill, ".github/skills/s/SKILL.md": skill, "README.md": ""}
    files |= {".claude/rules/tests.md": TEXT, ".cursor/rules/other-name.mdc": f"---\nalwaysApply: true\n---\n{TEXT}"}
    source = project(files, {".claude/skills": "../.agents/skills"})
    assert [asset.copies for asset in source.pack.assets] == [
        (".agents/skills/s/SKILL.md", ".github/skills/s/SKILL.md"),
        (".cursor/rules/other-name.mdc",),
    ]
    assert said(source) == []


def test_two_rules_that_only_share_a_name_are_both_kept(project):
    rules = project({".claude/rules/a.md": TEXT, ".qwen/rules/a.md": "Speak plainly.\n"}).pack.rules
    assert len({rule.name for rule in rules}) == 2


@pytest.mark.parametrize(
    ("sources", "winner", "warns"),
    [
        (None, "x", True),
        ("[.cursor, .mcp.json]", "y", False),
        ("[.cursor]", "y", False),
        ("['!.mcp.json']", "y", False),
    ],
)
def test_of_copies_that_differ_sources_chooses_the_one_that_counts(project, sources, winner, warns):
    files = {".mcp.json": servers(s={"command": "x"}), ".cursor/mcp.json": servers(s={"command": "y"})}
    source = project(files | ({"pack.yaml": f"sources: {sources}\n"} if sources else {}))
    (server,) = source.pack.mcp_servers
    assert (server.command, len(server.copies)) == (winner, 1)
    assert said(source) == [("near-copy", ".cursor/mcp.json", 1)] * warns


def test_a_place_that_does_not_count_gives_nothing(project):
    files = {".claude/agents/a.md": document(), ".gemini/agents/b.md": document(), "pack.yaml": "sources: [.gemini]"}
    assert [agent.name for agent in project(files).pack.agents] == ["b"]


class TestInstallingInPlace:
    TARGETS = "--target claude --target cursor --target gemini --target codex".split()

    @pytest.fixture(autouse=True)
    def in_the_project(self, tmp_path, monkeypatch):
        (tmp_path / "app").mkdir()
        monkeypatch.chdir(tmp_path / "app")

    def install(self):
        return run("install", ".", *self.TARGETS)

    def test_each_harness_gets_what_it_lacks_and_a_second_install_nothing(self, tmp_path):
        root = make_pack(
            tmp_path / "app",
            {
                ".agents/skills/s/SKILL.md": document(),
                ".cursor/commands/c.md": TEXT,
                ".gemini/agents/a.md": document(),
                ".cursor/agents/a.md": document(),
                ".cursor/mcp.json": servers(one={"command": "x"}),
                ".mcp.json": servers(two={"command": "y"}),
            },
        )
        before, source = contents(root), read(str(root)).only_source().pack
        assert self.install().exit_code == 0
        after = contents(root)
        assert {path for path in after.keys() - before if "harnessc" not in path} == {
            *(".claude/skills/s/SKILL.md", ".claude/commands/c.md", ".claude/agents/a.md"),
            *(".codex/agents/a.toml", ".codex/config.toml", ".codex/skills/c/SKILL.md"),
            *(".codex/skills/c/agents/openai.yaml", ".gemini/commands/c.toml", ".gemini/settings.json"),
        }
        for path in (".mcp.json", ".cursor/mcp.json"):
            assert json.loads(after[path])["mcpServers"].keys() == {"one", "two"}
        assert [(n.name, n.copies) for n in read(str(root)).only_source().pack.nodes] == [
            (n.name, n.copies) for n in source.nodes
        ]
        assert self.install().exit_code == 0
        assert contents(root) == after
        assert run("uninstall").exit_code == 0
        assert contents(root) == before

    def test_a_credential_stays_in_the_file_that_has_it(self, tmp_path):
        secret = "q8Zr41Lm0Xv7Tk2Wb9Yc"
        entries = servers(private={"command": "x", "env": {"API_KEY": secret}}, public={"command": "y"})
        root = make_pack(tmp_path / "app", {".cursor/mcp.json": entries})
        result = self.install()
        assert result.exit_code == 0
        assert "no other harness gets it" in result.output
        assert [path for path, content in contents(root).items() if secret.encode() in content] == [".cursor/mcp.json"]
        assert json.loads(contents(root)[".mcp.json"])["mcpServers"].keys() == {"public"}
