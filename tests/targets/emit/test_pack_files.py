"""Whatever names a file of the pack still finds it in the bundle, or is a loss."""

import json

import pytest

from harnessc_targets import TARGETS
from tests.support import bundle_of, document

HARNESSES = [name for name in TARGETS if name != "pi-core"]
SCRIPT = "${CLAUDE_PLUGIN_ROOT}/scripts/go.sh"
CARRIED = "harnessc/pack/demo/scripts/go.sh"
INSTALLED = ".claude/harnessc/demo/pack/demo"


def command(tmp_path, target, body, **header):
    """Claude Code's bundle moves nothing, so there the pack is installed."""
    files = {"commands/run-it.md": document(body=body, **header), "scripts/go.sh": ""}
    bundle = bundle_of(tmp_path, files, target, "project" if target == "claude" else "bundle")
    return bundle, bundle.files[bundle.placements[0].path].content.decode()


def lost(bundle):
    return {loss.code for loss in bundle.losses}


@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize("body", [f'!`sh "{SCRIPT}" $ARGUMENTS`\n', f"```!\nsh {SCRIPT} `pwd` }}\n```\n"])
def test_a_script_that_a_shell_command_runs_is_carried_and_named_there(tmp_path, target, body):
    bundle, text = command(tmp_path, target, body)
    path = f"{INSTALLED}/scripts/go.sh" if target == "claude" else CARRIED
    assert path in bundle.files and f"/{path}" in text and "CLAUDE_PLUGIN_ROOT" not in text


@pytest.mark.parametrize(
    "body",
    [
        "!`cd ${CLAUDE_PLUGIN_ROOT} && make`",
        'Run "${CLAUDE_PLUGIN_ROOT}"/scripts/go.sh',
        "```sh\nROOT=${CLAUDE_PLUGIN_ROOT}\nsh $ROOT/scripts/go.sh\n```\n",
        "Run ${CLAUDE_PLUGIN_ROOT}/$FOLDER/go.sh",
    ],
)
def test_a_command_that_names_only_the_root_gets_the_whole_pack(tmp_path, body):
    bundle, text = command(tmp_path, "claude", body)
    assert f"{INSTALLED}/scripts/go.sh" in bundle.files
    assert text.endswith(body.replace("PLUGIN_ROOT}", f"PROJECT_DIR}}/{INSTALLED}"))


@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize("root", ["${CLAUDE_PLUGIN_ROOT}", '"$CLAUDE_PLUGIN_ROOT"'])
def test_a_text_that_keeps_the_root_in_a_variable_gets_its_scripts(tmp_path, target, root):
    bundle, text = command(tmp_path, target, f"```sh\nROOT={root}\nsh $ROOT/scripts/go.sh\n```\n")
    assert f"{bundle.plan.carried}/scripts/go.sh" in bundle.files and bundle.plan.carried in text


def test_an_approved_script_is_approved_where_it_now_lies(tmp_path):
    _, text = command(tmp_path, "claude", f"!`{SCRIPT}`\n", allowed_tools=f"Bash({SCRIPT}:*)")
    moved = f"${{CLAUDE_PROJECT_DIR}}/{INSTALLED}/scripts/go.sh"
    assert f"Bash({moved}:*)" in text and f"!`{moved}`" in text


def test_a_hook_in_a_header_finds_its_script(tmp_path):
    hooks = f"{{PreToolUse: [{{hooks: [{{type: command, command: 'sh \"{SCRIPT}\"'}}]}}]}}"
    bundle, text = command(tmp_path, "claude", "Text.\n", hooks=hooks)
    assert f"{INSTALLED}/scripts/go.sh" in bundle.files and f"${{CLAUDE_PROJECT_DIR}}/{INSTALLED}/scripts/go.sh" in text


@pytest.mark.parametrize(("package", "wanted"), [(None, {}), ('{"type": "module"}', {"type": "module"})])
def test_a_script_beside_a_skill_keeps_its_module_type_in_any_project(tmp_path, package, wanted):
    files = {"skills/a/SKILL.md": document(), "skills/a/scripts/go.js": "", "skills/b/SKILL.md": document()}
    bundle = bundle_of(tmp_path, files | ({"package.json": package} if package else {}), "claude", "project")
    assert json.loads(bundle.files[".claude/skills/a/package.json"].content) == wanted
    assert ".claude/skills/b/package.json" not in bundle.files


@pytest.mark.parametrize(
    ("target", "spelt"),
    [("claude", "!`cat $file $files`"), ("opencode", "!`cat $1 $files`"), ("gemini", "`cat <argument 1> $files`")],
)
def test_a_named_argument_in_a_shell_command_is_filled_in_or_put_into_words(tmp_path, target, spelt):
    bundle, text = command(tmp_path, target, "!`cat $file $files`\n", arguments="[file]")
    assert spelt in text and ("approximated-shell" in lost(bundle)) == (target == "gemini")


@pytest.mark.parametrize("target", HARNESSES)
def test_a_variable_that_only_claude_code_sets_is_a_loss_elsewhere(tmp_path, target):
    bundle = bundle_of(tmp_path, {"commands/keep.md": "Keep it in ${CLAUDE_PLUGIN_DATA}.\n"}, target)
    assert ("dropped-variable" in lost(bundle)) == (target != "claude")


@pytest.mark.parametrize(("target", "lines"), [("claude", []), ("codex", [2, 3])])
def test_a_link_beside_a_skill_that_no_longer_resolves_is_a_loss(tmp_path, target, lines):
    notes = "[a](../b/SKILL.md) [own](SKILL.md)\n[c](../../agents/c.md)\n[d](../../docs/d.md)\n"
    files = dict.fromkeys(["skills/a/SKILL.md", "skills/b/SKILL.md", "agents/c.md", "docs/d.md"], document())
    bundle = bundle_of(tmp_path, files | {"skills/a/notes.md": notes}, target)
    assert [loss.location.line for loss in bundle.losses if loss.code == "dropped-link"] == lines
    assert ("docs/d.md" in bundle.files) == (target == "claude")


@pytest.mark.parametrize("target", HARNESSES)
def test_a_server_that_needs_the_plugin_data_folder_is_a_loss_elsewhere(tmp_path, target):
    servers = '{"db": {"command": "db", "args": ["${CLAUDE_PLUGIN_DATA}/db"]}}'
    losses = bundle_of(tmp_path, {".mcp.json": servers}, target).losses
    assert any("CLAUDE_PLUGIN_DATA" in loss.message for loss in losses) == (target != "claude")


def test_prose_about_the_root_brings_the_scripts_and_only_the_assets_that_it_spells_out(tmp_path):
    body = "All lies under `${CLAUDE_PLUGIN_ROOT}`. Read agents/first.md.\n"
    files = {"commands/go.md": document(body=body), "scripts/go.sh": ""}
    bundle = bundle_of(tmp_path, files | dict.fromkeys(["agents/first.md", "agents/second.md"], document()), "codex")
    below = f"{bundle.plan.carried}/"
    assert {path.removeprefix(below) for path in bundle.files if path.startswith(below)} == {
        "agents/first.md",
        "scripts/go.sh",
    }
