import pytest

from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets.claude.probe import PROBE
from harnessc_targets.spec.probe import SlashCommand
from tests.support import bundle_of, run
from tests.targets.live import load

pytestmark = pytest.mark.pinned


def build(pack, out):
    assert run("build", pack, "--target", "claude", "--out", out).exit_code == 0
    return out / "claude"


@pytest.mark.parametrize("is_ours", [True, False], ids=["ours", "corpus"])
def test_claude_codes_own_validator_accepts_the_plugin(bin_dir, corpus, tmp_path, is_ours):
    with Sandbox(bin_dir) as box:
        claude = box.session(PROBE, bundle=build("@core" if is_ours else corpus, tmp_path))
        for manifest in ("plugin.json", "marketplace.json"):
            box.run(
                ["claude", "plugin", "validate", claude.site.bundle / ".claude-plugin" / manifest, "--strict"],
                claude.env,
            )


def test_the_bundle_installs_as_its_own_marketplace(bin_dir, tmp_path):
    with Sandbox(bin_dir) as box:
        claude = box.session(PROBE, bundle=build("@core", tmp_path), pack="harnessc", layout="user")
        assert "harnessc:planner" not in claude.survey().names("agent")
        box.run(["claude", "plugin", "marketplace", "add", claude.site.bundle], claude.env)
        box.run(["claude", "plugin", "install", "harnessc@harnessc"], claude.env)
        listing = claude.survey()
        assert "harnessc:planner" in listing.names("agent") and not listing.complaints


def test_a_rule_that_becomes_a_skill_arrives_as_text(bin_dir, tmp_path):
    words = "Keep $ARGUMENTS, $ARGUMENTS[0], $0, $1, $1.50 and $10."
    body = f"{words} See ${{CLAUDE_SESSION_ID}} and !`echo one-$((1))`\n\n```!\necho two-$((2))\n```\n"
    bundle = bundle_of(tmp_path, {"rules/v.md": f"---\nalwaysApply: false\n---\n{body}"}, "claude")
    with Sandbox(bin_dir) as box:
        command = SlashCommand(f"{bundle.plan.pack.name}:rule-v", "here there")
        sent = load(box, PROBE, bundle).play(prompts=[command]).first.news
    assert f"{words} See $CLAUDE_SESSION_ID and ! `echo one-$((1))`" in sent and "echo two-$((2))" in sent
