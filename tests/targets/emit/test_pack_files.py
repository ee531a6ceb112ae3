"""Whatever names a file of the pack still finds it in the bundle, or is a loss."""

import pytest

from harnessc_targets import TARGETS
from tests.support import bundle_of, document

HARNESSES = [name for name in TARGETS if name != "pi-core"]
SCRIPT = "${CLAUDE_PLUGIN_ROOT}/scripts/go.sh"
CARRIED = "harnessc/pack/demo/scripts/go.sh"


def command(tmp_path, target, body, **header):
    bundle = bundle_of(tmp_path, {"commands/run-it.md": document(body=body, **header), "scripts/go.sh": ""}, target)
    return bundle, bundle.files[bundle.placements[0].path].content.decode()


def lost(bundle):
    return {loss.code for loss in bundle.losses}


@pytest.mark.parametrize("target", HARNESSES)
@pytest.mark.parametrize("body", [f'!`sh "{SCRIPT}" $ARGUMENTS`\n', f"```!\nsh {SCRIPT} `pwd` }}\n```\n"])
def test_a_script_that_a_shell_command_runs_is_carried_and_named_there(tmp_path, target, body):
    bundle, text = command(tmp_path, target, body)
    assert CARRIED in bundle.files and f"/{CARRIED}" in text
    assert ("CLAUDE_PLUGIN_ROOT" in text) == (target == "claude")


@pytest.mark.parametrize("body", ["!`cd ${CLAUDE_PLUGIN_ROOT} && make`", 'Run "${CLAUDE_PLUGIN_ROOT}"/scripts/go.sh'])
def test_a_command_that_names_only_the_root_gets_the_whole_pack(tmp_path, body):
    bundle, text = command(tmp_path, "claude", body)
    assert CARRIED in bundle.files and text.endswith(body.replace("}", "}/harnessc/pack/demo"))


def test_an_approved_script_is_approved_where_it_now_lies(tmp_path):
    _, text = command(tmp_path, "claude", f"!`{SCRIPT}`\n", allowed_tools=f"Bash({SCRIPT}:*)")
    assert f"Bash(${{CLAUDE_PLUGIN_ROOT}}/{CARRIED}:*)" in text and f"!`${{CLAUDE_PLUGIN_ROOT}}/{CARRIED}`" in text


def test_a_hook_in_a_header_finds_its_script(tmp_path):
    hooks = f"{{PreToolUse: [{{hooks: [{{type: command, command: 'sh \"{SCRIPT}\"'}}]}}]}}"
    bundle, text = command(tmp_path, "claude", "Text.\n", hooks=hooks)
    assert CARRIED in bundle.files and f"${{CLAUDE_PLUGIN_ROOT}}/{CARRIED}" in text


@pytest.mark.parametrize(
    ("target", "spelt"),
    [("claude", "!`cat $file $files`"), ("opencode", "!`cat $1 $files`"), ("gemini", "`cat <argument 1> $files`")],
)
def test_a_named_argument_in_a_shell_command_is_filled_in_or_put_into_words(tmp_path, target, spelt):
    bundle, text = command(tmp_path, target, "!`cat $file $files`\n", arguments="[file]")
    assert spelt in text and ("approximated-shell" in lost(bundle)) == (target == "gemini")


@pytest.mark.parametrize("target", HARNESSES)
def test_a_variable_that_only_claude_code_sets_is_a_loss_elsewhere(tmp_path, target):
    bundle, _ = command(tmp_path, target, "Keep it in ${CLAUDE_PLUGIN_DATA}.\n")
    assert ("dropped-variable" in lost(bundle)) == (target != "claude")


@pytest.mark.parametrize(("target", "lines"), [("claude", [3]), ("codex", [2, 3])])
def test_a_link_beside_a_skill_that_no_longer_resolves_is_a_loss(tmp_path, target, lines):
    notes = "[a](../b/SKILL.md) [own](SKILL.md)\n[c](../../agents/c.md)\n[d](../../docs/d.md)\n"
    files = dict.fromkeys(["skills/a/SKILL.md", "skills/b/SKILL.md", "agents/c.md", "docs/d.md"], document())
    bundle = bundle_of(tmp_path, files | {"skills/a/notes.md": notes}, target)
    assert [loss.location.line for loss in bundle.losses if loss.code == "dropped-link"] == lines


@pytest.mark.parametrize("target", HARNESSES)
def test_a_server_that_needs_the_plugin_data_folder_is_a_loss_elsewhere(tmp_path, target):
    servers = '{"db": {"command": "db", "args": ["${CLAUDE_PLUGIN_DATA}/db"]}}'
    losses = bundle_of(tmp_path, {".mcp.json": servers}, target).losses
    assert any("CLAUDE_PLUGIN_DATA" in loss.message for loss in losses) == (target != "claude")
