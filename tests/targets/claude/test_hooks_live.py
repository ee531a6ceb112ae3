import json
import subprocess
import sys
from pathlib import Path

import pytest

from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_runtime.lib import crashes
from harnessc_targets.claude.probe import PROBE
from harnessc_targets.spec.probe import Delegate, Shell, Write

pytestmark = pytest.mark.pinned

SKIP_CHECKS = "git commit --allow-empty --no-verify -m sneaked"
GUARD = """import os, sys
if "BLOCKME" in sys.stdin.read():
    print(open(os.path.join(os.environ["CLAUDE_PLUGIN_ROOT"], "lib/reason.txt")).read(), file=sys.stderr)
    sys.exit(2)
"""
BUILT_IN = {"type": "command", "command": "harnessc-hook block-no-verify"}
FOREIGN = {"type": "command", "command": "python3", "args": ["${CLAUDE_PLUGIN_ROOT}/guard.py"]}
PACK = {
    ".claude-plugin/plugin.json": '{"name": "demo"}',
    "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [BUILT_IN, FOREIGN]}]}}),
    "guard.py": GUARD,
    "lib/reason.txt": "reason-from-the-pack",
    "rules/common/style.md": "always-on-marker\n",
    "agents/speccer.md": "---\nname: speccer\ndescription: S\ntools: Write(specs/**), Bash(git log:*)\n---\nWrite.\n",
}


def build(pack, out):
    harnessc = Path(sys.executable).with_name("harnessc")
    subprocess.run([harnessc, "build", pack, "--target", "claude", "--out", out], check=True, capture_output=True)
    return out / "claude"


def commits(box):
    return box.run(["git", "log", "--format=%s"]).stdout.split()


def test_claude_code_obeys_built_in_foreign_and_scoped_hooks_and_survives_losing_them(bin_dir, tmp_path):
    for path, text in PACK.items():
        (tmp_path / "my pack" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "my pack" / path).write_text(text)
    with Sandbox(bin_dir) as box:
        claude = box.session(PROBE, bundle=build(tmp_path / "my pack", tmp_path / "dist"), pack="with a space")
        before = sorted(claude.site.bundle.rglob("*"))
        tries = [Write("specs/in.md", "x"), Write("out.md", "x"), Shell("git log && touch out"), Shell("git log")]
        script = [Shell(SKIP_CHECKS), Shell("touch BLOCKME"), Shell("touch control"), Delegate("demo:speccer", tries)]
        played = claude.play(script)
        built_in, foreign, _, delegated = played.outcomes
        assert "ECC_DISABLED_HOOKS=" in built_in.text and commits(box) == ["Start"]
        assert "reason-from-the-pack" in foreign.text
        assert ["pre:agent-policy" in each.text for each in delegated.agent.outcomes] == [False, True, True, False]
        assert {path.name for path in box.project.iterdir()} == {".git", "control", "specs"}
        assert played.first.text.count("always-on-marker") == 1
        assert delegated.agent.requests[0].text.count("always-on-marker") == 1
        assert sorted(claude.site.bundle.rglob("*")) == before and crashes.read(box.environment) == []

        options = {"pluginConfigs": {"demo@inline": {"options": {"hook_profile": "minimal"}}}}
        box.put(box.home / ".claude/settings.json", json.dumps(options))
        claude.play([Shell(SKIP_CHECKS)])
        assert commits(box) == ["sneaked", "Start"]

        (claude.site.bundle / "harnessc/hook.py").unlink()
        assert "hooks did not run" in claude.play([Shell("touch after")]).output.stdout
        assert (box.project / "after").exists()


def test_eccs_own_hooks_block_from_the_carried_pack(bin_dir, corpus, tmp_path):
    with Sandbox(bin_dir) as box:
        claude = box.session(PROBE, bundle=build(corpus, tmp_path), pack="ecc", env={"ECC_HOOK_PROFILE": "minimal"})
        denied, _ = claude.play([Shell(SKIP_CHECKS), Shell("touch control")]).outcomes
        assert "BLOCKED: --no-verify" in denied.text and commits(box) == ["Start"]
        assert (box.project / "control").exists()
