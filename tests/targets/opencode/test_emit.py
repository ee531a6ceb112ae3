import json
import posixpath
import re

import pytest
from ruamel.yaml import YAML

from harnessc_targets.spec.layout import Scope
from tests.support import bundle_of

# What OpenCode 1.19.5 looks for in the text of a command or a skill.
SHELL = re.compile(r"!`([^`]+)`")
PLACEHOLDER = re.compile(r"\$\d+|\$ARGUMENTS")
GUARD = {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "harnessc-hook config-protection"}]}


def page(header="", body="Work.\n"):
    return f"---\ndescription: Use when testing.\n{header}\n---\n{body}"


@pytest.fixture
def build(tmp_path):
    return lambda files, scope=Scope.BUNDLE: bundle_of(
        tmp_path, {".claude-plugin/plugin.json": '{"name": "demo"}', **files}, "opencode", scope=scope
    )


def text(bundle, path):
    return bundle.files[path].content.decode()


def header(bundle, path):
    return YAML(typ="safe").load(text(bundle, path).split("---\n")[1])


def body(bundle, path):
    return text(bundle, path).split("---\n", 2)[2]


def data(bundle, path):
    return json.loads(text(bundle, path))


def losses(bundle):
    return {loss.code for loss in bundle.losses}


def servers(**entries):
    return {".mcp.json": json.dumps({"mcpServers": entries})}


def test_an_agent_is_a_subagent_with_only_keys_that_opencode_knows(build):
    bundle = build({"agents/a.md": page("name: a\nfoo: bar\nmaxTurns: 7\ncolor: Red")})
    expected = {"description": "Use when testing.", "mode": "subagent", "color": "#e5484d", "steps": 7}
    assert (header(bundle, "agents/a.md"), losses(bundle)) == (expected, {"dropped-foo"})


def test_an_unknown_colour_is_left_out(build):
    bundle = build({"agents/a.md": page("name: a\ncolor: mauve")})
    assert "color" not in header(bundle, "agents/a.md") and losses(bundle) == {"dropped-color"}


def test_an_agents_prompt_is_literal(build):
    prompt = "Keep ${x}, {env:X}, $1, $ARGUMENTS and `a!` `b`.\n"
    assert body(build({"agents/a.md": page("name: a", prompt)}), "agents/a.md") == prompt


@pytest.mark.parametrize("path", ["agents/a.md", "commands/a.md"])
@pytest.mark.parametrize(
    ("written", "mapping", "model"),
    [("opus", "", None), ("opus", "models: {opencode: {opus: acme/big}}", "acme/big"), ("acme/own", "", "acme/own")],
)
def test_a_model_is_named_only_with_its_provider(build, path, written, mapping, model):
    bundle = build({path: page(f"name: a\nmodel: {written}"), "pack.yaml": f"format: 1\n{mapping}\n"})
    assert header(bundle, path).get("model") == model
    assert losses(bundle) == (set() if model else {"dropped-model"})


def test_names_of_built_ins_and_of_skills_are_avoided(build):
    files = {"agents/plan.md": page("name: plan"), "commands/review.md": page(), "commands/tdd.md": page()}
    bundle = build({**files, "skills/tdd/SKILL.md": page("name: tdd"), "commands/ns/go.md": page()})
    wanted = {"agents/demo-plan.md", "commands/demo-review.md", "commands/tdd-command.md", "commands/ns/go.md"}
    assert {path for path in bundle.files if path.startswith(("agents", "commands"))} == wanted
    assert losses(bundle) == {"approximated-name"}


@pytest.mark.parametrize(
    ("written", "emitted", "lost"),
    [
        ("Fix $ARGUMENTS.", "Fix $ARGUMENTS.", set()),
        ("From $0 to $ARGUMENTS[1].", "From $1 to $2.", {"approximated-arguments"}),
        ("See !`git status`.", "See !`git status`.", set()),
        ("See !`git show $0`.", "See !`git show $1`.", {"widened-shell"}),
        ("See !`rm -r build`.", "See !`rm -r build`.", {"widened-shell"}),
        ("In ${CLAUDE_PROJECT_DIR}.", "In <the project's root folder>.", {"approximated-project-dir"}),
    ],
)
def test_a_commands_placeholders(build, written, emitted, lost):
    bundle = build({"commands/go.md": page(body=written)})
    assert (body(bundle, "commands/go.md").strip(), losses(bundle)) == (emitted, lost)


def test_a_shell_command_that_was_approved_widens_nothing(build):
    assert losses(build({"commands/go.md": page("allowed-tools: Bash(make:*)", "!`make all`")})) == {
        "dropped-allowed-tools"
    }


@pytest.mark.parametrize("path", ["commands/a.md", "skills/a/SKILL.md"])
@pytest.mark.parametrize(
    ("written", "emitted"),
    [
        ("It costs $100.", "It costs $ 100."),
        ("Use `println!` and `echo`.", "Use `println! ` and `echo`."),
        ("```text\n!`rm -r x`\n```", "```text\n! `rm -r x`\n```"),
        ('```sh\necho "$1"\n```', '```sh\necho "${1}"\n```'),
        ("```sh\nawk '{print $1}'\n```", "```sh\nawk '{print $ 1}'\n```"),
        (r"Write \$ARGUMENTS.", "Write ${ARGUMENTS}."),
    ],
)
def test_text_that_opencode_would_run_or_replace_is_defused(build, path, written, emitted):
    bundle = build({path: page("name: a", written)})
    assert (body(bundle, path).strip(), losses(bundle)) == (emitted, {"approximated-body"})
    assert not SHELL.search(emitted) and not PLACEHOLDER.search(emitted)


@pytest.mark.parametrize(("agent", "runs_in", "lost"), [("a", "a", set()), ("gone", "general", {"widened-agent"})])
def test_a_forked_command_is_a_subtask_of_an_agent_that_exists(build, agent, runs_in, lost):
    bundle = build({"agents/a.md": page("name: a"), "commands/go.md": page(f"context: fork\nagent: {agent}")})
    assert header(bundle, "commands/go.md") == {"description": "Use when testing.", "agent": runs_in, "subtask": True}
    assert losses(bundle) == lost


def test_a_skill_gets_a_name_and_keeps_its_files(build):
    bundle = build({"skills/a/SKILL.md": page(), "skills/a/data/x.bin": b"\0\xff\r\n"})
    assert header(bundle, "skills/a/SKILL.md") == {"name": "a", "description": "Use when testing."}
    assert bundle.files["skills/a/data/x.bin"].content == b"\0\xff\r\n"


def test_a_skill_inside_a_skill_is_reported(build):
    bundle = build({"skills/a/SKILL.md": page(), "skills/a/example/SKILL.md": page("name: example")})
    assert losses(bundle) == {"approximated-resources"}


def test_an_explicit_skill_is_denied_to_the_model(build):
    bundle = build({"skills/a/SKILL.md": page("disable-model-invocation: true"), "skills/b/SKILL.md": page()})
    assert data(bundle, "opencode.json")["permission"] == {"skill*": {"a": "deny"}}


def test_a_pack_of_text_has_no_plugin_and_a_config_that_opencode_leaves_alone(build):
    bundle = build({"skills/a/SKILL.md": page()})
    assert data(bundle, "opencode.json") == {"$schema": "https://opencode.ai/config.json"}
    assert not [path for path in bundle.files if path.startswith(("plugins/", "harnessc/"))]


def test_rules_are_context_or_a_skill_and_never_an_agents_file(build):
    bundle = build({"rules/common/a.md": "Always.\n", "rules/go/b.md": '---\npaths: ["**/*.{go,mod}"]\n---\nScoped.\n'})
    context = text(bundle, data(bundle, "harnessc/shim.json")["context"])
    assert "Always." in context and "Scoped." not in context and "AGENTS.md" not in bundle.files
    assert "`demo-rules-go` skill before working on `**/*.go`, `**/*.mod`" in context
    assert "Scoped." in text(bundle, "skills/demo-rules-go/SKILL.md")


def test_mcp_secrets_stay_references(build, monkeypatch):
    monkeypatch.setenv("TOKEN", "the-real-value")
    local = {"command": "serve", "args": ["--key", "${TOKEN}"], "env": {"K": "${TOKEN}"}, "timeout": 5000}
    remote = {"type": "http", "url": "https://example.com/mcp", "headers": {"Authorization": "Bearer ${TOKEN}"}}
    bundle = build(servers(a=local, b=remote))
    assert data(bundle, "opencode.json")["mcp"] == {
        "a": {
            "type": "local",
            "command": ["serve", "--key", "{env:TOKEN}"],
            "environment": {"K": "{env:TOKEN}"},
            "timeout": 5000,
        },
        "b": {"type": "remote", "url": "https://example.com/mcp", "headers": {"Authorization": "Bearer {env:TOKEN}"}},
    }
    assert losses(bundle) == set() and "harnessc/shim.json" not in bundle.files


def test_a_default_or_the_packs_root_is_left_to_the_plugin(build):
    server = {"command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/mcp/serve.py", "${PORT:-1}"]}
    bundle = build({**servers(a=server), "mcp/serve.py": "pass\n"})
    shim = data(bundle, "harnessc/shim.json")
    assert shim["servers"] == ["a"] and f"{shim['carried']}/mcp/serve.py" in bundle.files
    assert losses(bundle) == {"by-hook-variable"}


@pytest.mark.parametrize(
    "server", [{"command": "serve", "args": ["{file:./key}"]}, {"type": "ws", "url": "wss://example.com"}]
)
def test_a_server_that_opencode_would_misread_is_dropped_aloud(build, server):
    bundle = build(servers(a=server))
    assert "mcp" not in data(bundle, "opencode.json") and losses(bundle) == {"dropped-kind"}


def test_a_matcher_becomes_opencodes_tools_with_the_patch(build):
    hooks = {"PreToolUse": [GUARD], "Notification": [{"hooks": [{"type": "command", "command": "true"}]}]}
    bundle = build({"hooks/hooks.json": json.dumps({"hooks": hooks})})
    registered = {event: hook["tools"] for event, hook in data(bundle, "harnessc/shim.json")["hooks"].items()}
    assert (registered, losses(bundle)) == ({"PreToolUse": ["apply_patch", "edit", "write"]}, {"dropped-event"})


@pytest.mark.parametrize(
    ("scope", "folder", "skills", "shared"),
    [
        (Scope.BUNDLE, "", "skills", set()),
        (Scope.PROJECT, ".opencode/", ".agents/skills", {".opencode/opencode.json"}),
        (Scope.USER, "", "skills", {"opencode.json"}),
    ],
)
def test_each_layout_has_files_where_opencode_looks_and_paths_that_resolve(build, scope, folder, skills, shared):
    files = {
        "agents/a.md": page("name: a", "See [it](../skills/s/SKILL.md).\n"),
        "commands/go.md": page(),
        "skills/s/SKILL.md": page(),
        "rules/r.md": "Always.\n",
        "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [GUARD]}}),
    }
    bundle = build(files | servers(a={"command": "serve"}), scope)

    def beside(path, relative):
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))

    agent, stub = f"{folder}agents/a.md", f"{folder}plugins/harnessc-demo.js"
    assert beside(agent, re.search(r"\((.*)\)", body(bundle, agent))[1]) == f"{skills}/s/SKILL.md"
    main = beside(stub, re.search(r'from "(.*)"', text(bundle, stub))[1])
    shim = data(bundle, beside(main, "shim.json"))
    assert {main, f"{folder}commands/go.md", f"{skills}/s/SKILL.md", shim["entry"]} <= bundle.files.keys()
    assert beside(main, shim["base"]) == "." and len(re.findall("^export ", text(bundle, stub), re.MULTILINE)) == 1
    assert {fragment.path for fragment in bundle.fragments} == shared
