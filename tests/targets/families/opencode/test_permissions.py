"""Rules are judged as in OpenCode: the default is to allow, the last match wins, and `*` crosses folders."""

import json
from fnmatch import fnmatchcase

import pytest
from ruamel.yaml import YAML

from tests.support import bundle_of

EVERY_KEY = ["read", "grep", "glob", "bash", "edit", "webfetch", "task", "skill", "todowrite", "srv_look-up", "other_x"]


class Built:
    def __init__(self, tmp_path, header, files):
        source = {"agents/a.md": f"---\nname: a\ndescription: An agent.\n{header}\n---\nWork.\n", **files}
        self.bundle = bundle_of(tmp_path, source, "opencode")
        text = self.bundle.files["agents/a.md"].content.decode()
        self.rules = YAML(typ="safe").load(text.split("---\n")[1]).get("permission", {})
        self.losses = {loss.code for loss in self.bundle.losses if loss.asset == "a"}

    def action(self, permission, subject="x"):
        verdict = "allow"
        for key, rule in self.rules.items():
            for pattern, action in ({"*": rule} if isinstance(rule, str) else rule).items():
                verdict = action if fnmatchcase(permission, key) and fnmatchcase(subject, pattern) else verdict
        return verdict

    @property
    def allowed(self):
        return [key for key in EVERY_KEY if self.action(key) == "allow"]

    @property
    def policy(self):
        manifest = next((file for path, file in self.bundle.files.items() if path.endswith("/manifest.json")), None)
        return manifest and json.loads(manifest.content)["agents"]["a"]


@pytest.fixture
def agent(tmp_path):
    return lambda header, files=(): Built(tmp_path, header, dict(files))


@pytest.mark.parametrize("tools", ["Read, Grep, Glob", '["Read", "Grep", "Glob"]', "\n  - Read\n  - Grep\n  - Glob"])
def test_a_read_only_agent_gets_nothing_else(agent, tools):
    built = agent(f"tools: {tools}")
    assert built.allowed == ["read", "grep", "glob"]
    assert (built.losses, built.policy) == (set(), None)


def test_no_list_is_everything(agent):
    assert agent("color: red").rules == {}


def test_an_empty_list_is_nothing(agent):
    assert agent("tools: []").rules == {"*": "deny"}


@pytest.mark.parametrize("tools", ["Read", "Read(src/**)"])
def test_a_grant_keeps_opencodes_own_safeguards(agent, tools):
    built = agent(f"tools: {tools}")
    paths = ["src/a.py", "src/.env", "src/.env.local", "src/.env.example"]
    assert [built.action("read", path) for path in paths] == ["allow", "ask", "ask", "allow"]
    assert built.action("external_directory") == built.action("doom_loop") == "ask"


def test_a_read_scope_is_native(agent):
    built = agent("tools: Read(src/**)")
    assert [built.action("read", path) for path in ("src/a/b.py", "lib/src/a", ".env")] == ["allow", "deny", "deny"]
    assert built.policy is None


@pytest.mark.parametrize(
    ("header", "allowed"),
    [
        ("tools: Bash, WebFetch, Task, Skill, TodoWrite", ["bash", "webfetch", "task", "skill", "todowrite"]),
        ("tools: mcp__srv__look-up", ["srv_look-up"]),
        ("tools: mcp__srv", ["srv_look-up"]),
        ("tools: Read, Bash\ndisallowedTools: Bash", ["read"]),
        ("disallowedTools: Write, Edit, Bash, mcp__srv", [k for k in EVERY_KEY if k[:3] not in ("edi", "bas", "srv")]),
    ],
)
def test_tools_become_permission_keys(agent, header, allowed):
    assert agent(header).allowed == allowed


def test_one_tool_of_a_granted_server_can_be_denied(agent):
    built = agent("tools: mcp__srv\ndisallowedTools: mcp__srv__drop")
    assert (built.action("srv_read"), built.action("srv_drop")) == ("allow", "deny")


def test_a_server_does_not_bring_one_whose_name_starts_the_same(agent):
    servers = {"mcpServers": {name: {"command": "serve"} for name in ("git", "git_admin")}}
    built = agent("tools: mcp__git", {".mcp.json": json.dumps(servers)})
    assert (built.action("git_log"), built.action("git_admin_drop")) == ("allow", "deny")


def test_a_tool_that_opencode_lacks_grants_nothing(agent):
    built = agent("tools: NotebookEdit")
    assert (built.allowed, built.losses) == ([], {"dropped-tools"})


def test_a_write_scope_is_native_and_has_a_hook_for_patches_that_move_a_file(agent):
    built = agent("tools: Write(specs/**)")
    assert [built.action("edit", path) for path in ("specs/a/b.md", "specs.md", "x/specs/a")] == [
        "allow",
        *["deny"] * 2,
    ]
    assert (built.losses, built.policy["allow"]) == ({"by-hook-tools"}, [["Write", "specs/**"]])


def test_a_denied_path_is_native_and_has_a_hook_too(agent):
    built = agent("disallowedTools: Edit(vendor/**)")
    assert (built.action("edit", "vendor/a"), built.action("edit", "a")) == ("deny", "allow")
    assert built.policy["deny"] == [["Edit", "vendor/**"]]


def test_a_glob_that_opencode_reads_more_widely_is_left_to_the_hook(agent):
    built = agent("tools: Read(docs/*.md)")
    assert built.action("read", "docs/a.md") == "allow"
    assert (built.losses, built.policy["allow"]) == ({"by-hook-tools"}, [["Read", "docs/*.md"]])


def test_a_shell_scope_is_narrowed_natively_and_enforced_by_the_hook(agent):
    built = agent("tools: Bash(git log:*)")
    assert [built.action("bash", command) for command in ("git log -1", "git push")] == ["allow", "deny"]
    assert built.policy["allow"] == [["Bash", "git log:*"]]


def test_a_whole_tool_outweighs_its_scope(agent):
    built = agent("tools: Bash, Bash(git log:*)")
    assert (built.action("bash", "make"), built.policy) == ("allow", None)


def test_an_agent_that_only_edits_is_kept_from_writing(agent):
    built = agent("tools: Read, Edit")
    assert (built.losses, built.policy["allow"]) == ({"by-hook-tools"}, [["Read", ""], ["Edit", ""]])


def test_an_agent_that_only_writes_is_said_to_edit_too(agent):
    assert agent("tools: Write").losses == {"approximated-tools"}


def test_a_scope_of_agents_follows_a_renamed_one(agent):
    built = agent("tools: Agent(plan)", {"agents/plan.md": "---\nname: plan\ndescription: Plans.\n---\nPlan.\n"})
    renamed = f"{built.bundle.plan.pack.name}-plan"
    assert [built.action("task", name) for name in (renamed, "plan", "general")] == ["allow", "deny", "deny"]
