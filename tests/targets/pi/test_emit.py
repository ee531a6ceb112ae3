import json
import posixpath
import re

import pytest
from ruamel.yaml import YAML

from harnessc_targets.spec.layout import Scope
from tests.support import bundle_of

# What Pi 1.10.0 replaces in a prompt.
PLACEHOLDER = re.compile(r"\$\{(\d+|ARGUMENTS|@):-[^}]*\}|\$\{@:\d+(:\d+)?\}|\$(ARGUMENTS|@|\d+)")
GUARD = {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "harnessc-hook config-protection"}]}


def page(header="", body="Work.\n"):
    return f"---\ndescription: Use when testing.\n{header}\n---\n{body}"


@pytest.fixture
def build(tmp_path):
    return lambda files, scope=Scope.BUNDLE: bundle_of(
        tmp_path, {".claude-plugin/plugin.json": '{"name": "demo", "version": "1.2.3"}', **files}, "pi", scope=scope
    )


def text(bundle, path):
    return bundle.files[path].content.decode()


def header(bundle, path):
    return YAML(typ="safe").load(text(bundle, path).split("---\n")[1])


def body(bundle, path):
    return text(bundle, path).split("---\n", 2)[2]


def data(bundle, path="harnessc/shim.json"):
    return json.loads(text(bundle, path))


def losses(bundle):
    return {loss.code for loss in bundle.losses}


def servers(entries):
    return {".mcp.json": json.dumps({"mcpServers": entries})}


def test_a_pack_of_text_has_no_extension(build):
    bundle = build({"skills/a/SKILL.md": page()})
    kinds = {"skills": ["./skills"], "prompts": ["./prompts"]}
    assert data(bundle, "package.json") == {"name": "demo", "version": "1.2.3", "keywords": ["pi-package"], "pi": kinds}
    assert not [path for path in bundle.files if path.endswith("js")]


@pytest.mark.parametrize(
    "files",
    [
        {"agents/a.md": page("name: a")},
        {"rules/a.md": "Always.\n"},
        {"hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [GUARD]}})},
        servers({"a": {"command": "serve"}}),
        {"commands/go.md": page(body="Run ${CLAUDE_PLUGIN_ROOT}/bin/go.sh\n"), "bin/go.sh": "true\n"},
    ],
)
def test_what_a_package_cannot_declare_brings_the_extension(build, files):
    bundle = build(files)
    assert data(bundle, "package.json")["pi"]["extensions"] == ["./extensions"]
    assert "extensions/harnessc-demo.js" in bundle.files


@pytest.mark.parametrize(
    ("written", "tools", "denied", "lost"),
    [
        ("", None, None, set()),
        ("tools: []", [], None, set()),
        ("tools: Read, Grep, Glob", ["read", "grep", "find", "ls"], None, set()),
        ('tools: ["Bash", "Write", "Edit"]', ["bash", "write", "edit"], None, set()),
        ("tools: WebFetch", [], None, {"dropped-tools"}),
        ("tools: mcp__my-srv__look-up, mcp__all", ["mcp__my_srv__look_up", "mcp__all__*"], None, set()),
        ("tools: Read, Bash\ndisallowedTools: Bash", ["read"], ["bash"], set()),
        ("disallowedTools: Write, Edit", None, ["write", "edit"], set()),
        ("tools: Write(specs/**)", ["write"], None, {"by-hook-tools"}),
        ("disallowedTools: Bash(git push:*)", None, None, {"by-hook-disallowedTools"}),
    ],
)
def test_an_agents_tools_get_pis_names(build, written, tools, denied, lost):
    bundle = build({"agents/a.md": page(f"name: a\n{written}")})
    emitted = header(bundle, "agents/a.md")
    assert (emitted.get("tools"), emitted.get("disallowedTools"), losses(bundle)) == (tools, denied, lost)
    assert data(bundle)["agents"] == ["agents/a.md"]
    assert ("PreToolUse" in data(bundle)["hooks"]) == ("(" in written)


def test_a_long_mcp_name_is_shortened_to_pis_limit(build):
    tools = ", ".join(f"mcp__srv__{'t' * 70}{number}" for number in (1, 2))
    one, other = header(build({"agents/a.md": page(f"name: a\ntools: {tools}")}), "agents/a.md")["tools"]
    assert len(one) == len(other) == 64 and one != other


@pytest.mark.parametrize(("mapping", "model"), [("", None), ("models: {pi: {opus: acme/big}}", "acme/big")])
def test_a_tier_needs_a_mapping(build, mapping, model):
    bundle = build({"agents/a.md": page("name: a\nmodel: opus"), "pack.yaml": f"format: 1\n{mapping}\n"})
    assert header(bundle, "agents/a.md").get("model") == model
    assert losses(bundle) == (set() if model else {"dropped-model"})


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("description: Use when: red", {"description": "Use when: red"}),
        ("description: A\nargument-hint: [a] [b]", {"description": "A", "argument-hint": "[a] [b]"}),
        ("description: A\nargument-hint: [a]", {"description": "A", "argument-hint": "[a]"}),
        ('description: "a #1 b"', {"description": "a #1 b"}),
    ],
)
def test_a_header_that_pi_would_drop_or_cut_becomes_strict_yaml(build, written, expected):
    assert header(build({"commands/go.md": f"---\n{written}\n---\nGo.\n"}), "prompts/go.md") == expected


@pytest.mark.parametrize(
    ("written", "emitted", "lost"),
    [
        ("Fix $ARGUMENTS.\n", "Fix $ARGUMENTS.\n", set()),
        ("From $0 to $ARGUMENTS[1].\n", "From $1 to $2.\n", set()),
        ("No placeholder.\n", "No placeholder.\n\n$ARGUMENTS\n", set()),
        ("$ARGUMENTS !`git diff`\n", "$ARGUMENTS (run `git diff` and use its output)\n", {"approximated-shell"}),
    ],
)
def test_a_prompts_placeholders(build, written, emitted, lost):
    bundle = build({"commands/go.md": page(body=written)})
    assert (body(bundle, "prompts/go.md"), losses(bundle)) == (emitted, lost)


@pytest.mark.parametrize(
    ("written", "emitted"),
    [
        ("It costs $1.50.", "It costs $ 1.50."),
        (r"Write \$1.", "Write $ 1."),
        ('```bash\nrun "$@" "$2"\n```', '```bash\nrun "${@}" "${2}"\n```'),
        ("```bash\necho ${1:-x} ${@:2}\n```", "```bash\necho ${1-x} ${@: 2}\n```"),
    ],
)
def test_text_that_pi_would_replace_is_defused_in_a_prompt_and_kept_in_a_skill(build, written, emitted):
    bundle = build({"commands/go.md": page(body=f"{written}\n"), "skills/a/SKILL.md": page(body=f"{written}\n")})
    assert body(bundle, "prompts/go.md") == f"{emitted}\n\n$ARGUMENTS\n" and not PLACEHOLDER.search(emitted)
    assert body(bundle, "skills/a/SKILL.md") == written.replace("\\", "") + "\n"
    assert [(loss.asset, loss.code) for loss in bundle.losses][:1] == [("go", "approximated-body")]


def test_prompts_are_flat_and_avoid_built_ins(build):
    bundle = build({"commands/a/go.md": page(), "commands/b/go.md": page(), "commands/compact.md": page()})
    prompts = {path for path in bundle.files if path.startswith("prompts/")}
    assert prompts == {"prompts/a-go.md", "prompts/b-go.md", "prompts/demo-compact.md"}


def test_a_skill_keeps_its_files_and_may_be_explicit(build):
    bundle = build({"skills/a/SKILL.md": page("disable-model-invocation: true"), "skills/a/x.bin": b"\0\xff\r\n"})
    expected = {"name": "a", "description": "Use when testing.", "disable-model-invocation": True}
    assert header(bundle, "skills/a/SKILL.md") == expected
    assert bundle.files["skills/a/x.bin"].content == b"\0\xff\r\n"


def test_a_description_that_pi_would_warn_of_is_cut(build):
    bundle = build({"skills/a/SKILL.md": f"---\ndescription: {'word ' * 300}\n---\nWork.\n"})
    assert len(header(bundle, "skills/a/SKILL.md")["description"]) == 1024
    assert losses(bundle) == {"approximated-description"}


def test_rules_are_context_or_a_skill(build):
    bundle = build({"rules/common/a.md": "Always.\n", "rules/go/b.md": '---\npaths: ["**/*.{go,mod}"]\n---\nScoped.\n'})
    context = text(bundle, data(bundle)["context"])
    assert "Always." in context and "Scoped." not in context
    assert "`demo-rules-go` skill before working on `**/*.go`, `**/*.mod`" in context
    assert "Scoped." in text(bundle, "skills/demo-rules-go/SKILL.md")


def test_mcp_secrets_stay_references_and_tools_are_declared(build, monkeypatch):
    monkeypatch.setenv("TOKEN", "the-real-value")
    local = {"command": "serve", "args": ["${TOKEN}"], "env": {"K": "${TOKEN:-none}"}}
    remote = {"url": "https://example.com/mcp", "headers": {"Authorization": "Bearer ${TOKEN}"}}
    bundle = build(servers({"a": local | {"timeout": 5000}, "b": remote | {"type": "http"}}))
    direct = {"exposure": "direct"}
    assert data(bundle)["servers"] == {"a": local | direct | {"timeout": 5}, "b": remote | direct}


@pytest.mark.parametrize(
    ("entries", "kept", "lost"),
    [
        ({"a": {"type": "sse", "url": "https://example.com"}, "b": {"command": "x"}}, ["b"], "dropped-kind"),
        ({"a-b": {"command": "x"}, "a_b": {"command": "y"}}, ["a-b"], "dropped-kind"),
        ({"a.b": {"command": "x"}}, ["a_b"], "approximated-name"),
    ],
)
def test_a_server_that_pi_would_reject_is_renamed_or_dropped_aloud(build, entries, kept, lost):
    bundle = build(servers(entries))
    assert (list(data(bundle)["servers"]), losses(bundle)) == (kept, {lost})


def test_a_matcher_becomes_pis_tools(build):
    web = {"matcher": "WebFetch", "hooks": [{"type": "command", "command": "true"}]}
    bundle = build({"hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [GUARD, web]}})})
    assert (data(bundle)["hooks"]["PreToolUse"]["tools"], losses(bundle)) == (["edit", "write"], {"dropped-matcher"})


@pytest.mark.parametrize(
    ("scope", "folder", "skills", "shared"),
    [
        (Scope.BUNDLE, "", "skills", set()),
        (Scope.PROJECT, ".pi/", ".agents/skills", set()),
        (Scope.USER, "", "skills", set()),
    ],
)
def test_each_layout_has_files_where_pi_looks_and_paths_that_resolve(build, scope, folder, skills, shared):
    files = {
        "agents/a.md": page("name: a"),
        "commands/go.md": page(body="See [it](../skills/s/SKILL.md).\n"),
        "skills/s/SKILL.md": page(),
        "rules/r.md": "Always.\n",
        "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [GUARD]}}),
    }
    bundle = build(files, scope)

    def beside(path, relative):
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), relative))

    prompt, stub = f"{folder}prompts/go.md", f"{folder}extensions/harnessc-demo.js"
    assert beside(prompt, re.search(r"\((.*)\)", body(bundle, prompt))[1]) == f"{skills}/s/SKILL.md"
    main = beside(stub, re.search(r'import\("(.*)"\)', text(bundle, stub))[1])
    shim = data(bundle, beside(main, "shim.json"))
    assert {main, f"{skills}/s/SKILL.md", shim["entry"], *shim["agents"]} <= bundle.files.keys()
    assert beside(main, shim["base"]) == "." and ("package.json" in bundle.files) == (scope is Scope.BUNDLE)
    assert {fragment.path for fragment in bundle.fragments} == shared
