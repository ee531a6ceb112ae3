import json

import pytest

from harnessc_runtime.dispatch.flags import Flags
from harnessc_runtime.dispatch.matchers import matches_tool


def setup_in(folder, **hooks):
    (folder / "ecc").mkdir(parents=True)
    (folder / "ecc/setup.json").write_text(json.dumps({"hooks": hooks}), "utf-8-sig")
    return str(folder / "ecc/setup.json")


@pytest.fixture
def env(tmp_path):
    return {"HOME": str(tmp_path)}


def test_the_environment_beats_the_plugin_option_which_beats_the_setup_file(tmp_path, env):
    own = setup_in(tmp_path / "bundle", profile="strict", enabled=False)
    assert (Flags(env, own).profile, Flags(env, own).enabled) == ("strict", False)
    env.update(CLAUDE_PLUGIN_OPTION_HOOK_PROFILE=" Minimal ", CLAUDE_PLUGIN_OPTION_HOOKS_ENABLED="true")
    assert (Flags(env, own).profile, Flags(env, own).enabled) == ("minimal", True)
    env.update(ECC_HOOK_PROFILE="", ECC_HOOKS_ENABLED="OFF")
    flags = Flags(env, own)
    assert (flags.profile, flags.enabled, flags.problems) == ("standard", False, [])


def test_the_setup_file_is_found_by_name_by_root_and_in_the_config_folder(tmp_path, env):
    setup_in(tmp_path / "config", profile="strict")
    env["CLAUDE_CONFIG_DIR"] = "~/config"
    assert Flags(env).profile == "strict"
    setup_in(tmp_path / "root", profile="minimal")
    env["ECC_PLUGIN_ROOT"] = str(tmp_path / "root")
    assert Flags(env).profile == "minimal"
    env["ECC_HOOK_CONFIG"] = str(tmp_path / "missing.json")
    assert Flags(env).profile == "standard"


@pytest.mark.parametrize("text", ["{", "[]", '{"hooks": 3}', '{"hooks": {"enabled": "maybe"}}'])
def test_a_malformed_setup_file_is_reported_and_leaves_hooks_on(tmp_path, env, text):
    (tmp_path / "setup.json").write_text(text)
    flags = Flags(env, str(tmp_path / "setup.json"))
    assert flags.enabled and "setup.json" in flags.problems[0]


def test_a_profile_is_a_set_and_not_a_level(env):
    assert Flags({**env, "ECC_HOOK_PROFILE": "strict"}).why_off({"id": "a", "profiles": ["minimal"]})


def test_only_its_own_id_lifts_an_agent_policy(env):
    policy = {"id": "pre:agent-policy", "builtin": "agent-policy"}
    assert not Flags({**env, "ECC_HOOKS_ENABLED": "0"}).why_off(policy)
    assert Flags({**env, "ECC_DISABLED_HOOKS": "pre:agent-policy"}).why_off(policy)


def test_both_ids_of_the_observer_switch_it_off(env):
    assert Flags({**env, "ECC_DISABLED_HOOKS": "pre:observe"}).why_off({"id": "pre:observe:continuous-learning"})


@pytest.mark.parametrize(
    ("matcher", "tool", "expected"),
    [
        ("*", "Bash", True),
        ("Edit, Bash", "Bash", True),
        ("Edit", "NotebookEdit", False),
        ("bash", "Bash", False),
        ("Edit$", "NotebookEdit", True),
        ("Task", "Agent", True),
        ("Bash(", "Bash", False),
        ("mcp__my-srv__.*", "mcp__my_srv__ping", True),
        ("mcp__plugin_demo_srv__ping", "mcp__srv__ping", True),
        ("mcp__srv__ping", "mcp__plugin_demo_srv__ping", True),
        ("mcp__srv__ping", "mcp__plugin_other_srv__ping", False),
    ],
)
def test_matchers(matcher, tool, expected):
    assert matches_tool(matcher, tool, "demo") is expected
