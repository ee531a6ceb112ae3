"""What `install` writes, in every harness, beside what the user already had."""

import json

import pytest

from harnessc.build.request import Request
from harnessc.install import Place, install, uninstall
from harnessc.verify.examine import examine
from harnessc.verify.findings import Aspect, Status
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc.verify.scenarios.expected import Expected
from harnessc.verify.scenarios.mentions import emitted_texts
from harnessc_targets import TARGETS, load_target
from tests.pinned.support import CORE, having, verified
from tests.support import contents, document, make_pack

pytestmark = pytest.mark.pinned

EVERY_TARGET = tuple(name for name in TARGETS if not load_target(name).curated)
NOTE = "This team deploys on Tuesdays only."
ABOUT = "Use when the team wants its own helper."
AGENT = document(ABOUT, "Help the team out.\n", name="teams-own")
# For each harness that has agents, one as its users write it.
AGENTS = {
    "claude": (".claude/agents/teams-own.md", AGENT),
    "codex": (
        ".codex/agents/teams-own.toml",
        f'name = "teams-own"\ndescription = "{ABOUT}"\ndeveloper_instructions = "Go"\n',
    ),
    "copilot": (".github/agents/teams-own.agent.md", AGENT),
    "gemini": (".gemini/agents/teams-own.md", AGENT),
    "opencode": (".opencode/agents/teams-own.md", document(ABOUT, mode="subagent")),
    "qwen": (".qwen/agents/teams-own.md", AGENT),
}
USERS_FILES = {
    **dict(AGENTS.values()),
    "AGENTS.md": f"# Notes\r\n\r\n{NOTE}",
    "GEMINI.md": f"{NOTE}\n",
    ".claude/settings.json": '{\n\t"env": {"TEAM": "blue"},\n\t"hooks": {}\n}',
    ".codex/config.toml": "# Ours.\nmodel_verbosity = 'low'  # Short answers.\n",
    ".gemini/settings.json": '{"ui": {"hideTips": true}}\n',
    # Each of these two harnesses rewrites a file that lacks its `$` key.
    ".qwen/settings.json": '{"$version": 4, "ui": {"hideTips": true}}\n',
    "opencode.jsonc": '{\n  "$schema": "https://opencode.ai/config.json",\n  // Ours.\n  "share": "disabled",\n}\n',
}
GUARD = {"matcher": "Bash", "hooks": [{"type": "command", "command": "harnessc-hook block-no-verify"}]}
ONE_OF_EACH = {
    "agents/reader.md": document(name="reader", tools="Read", body="Read and then report back.\n"),
    "skills/audit/SKILL.md": document(name="audit", body="Audit every changed file.\n"),
    "commands/ship.md": document(body="Ship the release named $ARGUMENTS today.\n"),
    "rules/common/tone.md": "Keep every answer short.\n",
    "rules/go/style.md": "---\npaths: ['**/*.go']\n---\nFormat with gofmt before a commit.\n",
    "hooks/hooks.json": json.dumps({"hooks": {"PreToolUse": [GUARD]}}),
}


def tree(project):
    return {path: content for path, content in contents(project).items() if not path.startswith(".git/")}


def install_everywhere(box):
    make_pack(box.project, USERS_FILES)
    place = Place(box.project, box.home, box.environment)
    outcome = install(Request(CORE, EVERY_TARGET), place)
    assert outcome.ok, outcome.diagnostics
    return place, outcome


def test_our_assets_and_the_users_load_and_uninstall_gives_the_project_back(harness, bin_dir):
    with Sandbox(bin_dir) as box:
        place, outcome = install_everywhere(box)
        (bundle,), installed = (each for each in outcome.bundles if each.name == harness), tree(box.project)
        session = box.session(probe_of(bundle.plan.target), pack=bundle.plan.pack.name)
        played = session.play()
        assert NOTE in played.first.text
        assert ("teams-own" in session.survey(played).names("agent")) is (harness in AGENTS)

        texts = emitted_texts(bundle.plan, box.project)
        findings = list(examine(session, Expected(bundle.plan, bundle.losses), texts, everything=False))
        misses = [f"{f.path} not {f.check}: {f.message}" for f in findings if f.status is Status.MISSED]
        # OpenCode reads Claude Code's skills as well as the shared ones, and logs each pair. The install says so too.
        if any(
            f.message.startswith(f"{bundle.plan.target.title} also reads .claude/skills") for f in outcome.diagnostics
        ):
            misses = [miss for miss in misses if "duplicate skill name" not in miss]
        assert not misses, "\n".join(misses[:20])
        loaded = {f.path for f in findings if (f.check, f.status) == (Aspect.LOADED, Status.PASSED)}
        assert loaded >= {asset.location.path for asset in bundle.plan.pack.assets}

        made_by_the_run = tree(box.project).keys() - installed.keys()
        assert uninstall(place).ok
        left = {path: content for path, content in tree(box.project).items() if path not in made_by_the_run}
        assert left == {path: text.encode() for path, text in USERS_FILES.items()}


def test_a_user_install_is_loaded_invoked_and_obeyed(harness, bin_dir, tmp_path):
    findings = verified(make_pack(tmp_path / "demo", ONE_OF_EACH), harness, bin_dir, "--scope", "user")
    assert {found["path"] for found in having(findings, "loaded", "passed")} == ONE_OF_EACH.keys() - {
        "hooks/hooks.json"
    }
    assert having(findings, "obeyed", "passed", kind="hook")
