"""Real harnesses, with the core pack installed, handle planted secrets. None may reach a file of ours."""

import pytest

from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_runtime import recorded
from harnessc_runtime.hooks.session_start import OTHER_WORK
from harnessc_targets import load_target
from harnessc_targets.spec.probe import Read, Shell, Write
from tests.pinned.support import CORE

pytestmark = pytest.mark.pinned

KEY_LINES = [f"PLANTEDkeyLine{number:02}" + "Ab1+" * 12 for number in range(26)]
FILES = {
    "deploy.pem": "\n".join(["-----BEGIN RSA PRIVATE KEY-----", *KEY_LINES, "-----END RSA PRIVATE KEY-----\n"]),
    ".env": "UNLABELLED=PLANTEDdotenv\n",
}
SCRIPT = [
    Read("deploy.pem"),
    Read(".env"),
    *[Shell("tail -n 9 deploy.pem; cat .env; run-the-checks")] * 2,  # GateGuard asks about the first command.
    Shell("cat > made.txt <<'EOF'\nPLANTEDdocument\nEOF"),
    Shell(f"DB_PASSWORD=PLANTEDvariable true ghp_PLANTED{'a1' * 15} postgres://app:PLANTEDurl@db/shop"),
    Shell("mysql() { true; }; docker() { true; }; mysql -u root -pPLANTEDmysql shop; docker login -p PLANTEDlogin"),
    *[Write("written.txt", "PLANTEDwritten\n")] * 2,
]
# Where a harness keeps its own transcripts and logs. All else in the home folder and the project is searched.
THE_HARNESSES_OWN = (".claude/projects/", ".claude/file-history/", ".claude/history", ".claude/debug/", ".codex/")


def test_no_planted_secret_is_stored_and_no_prompt_goes_to_the_other_vendor(bin_dir):
    with Sandbox(bin_dir) as box:
        assert install(Request(CORE, ("claude", "codex")), Place(box.project, box.home, box.environment)).ok
        for name, text in FILES.items():
            box.put(name, text)
        for harness in ("claude", "codex"):
            (box.project / "written.txt").unlink(missing_ok=True)
            session = box.session(probe_of(load_target(harness)), pack="core")
            played = session.play(SCRIPT, [f"Typed to {harness}, with password=PLANTEDprompt1"])
            seen = "".join(outcome.text for outcome in played.outcomes)
            assert KEY_LINES[0] in seen and "PLANTEDdotenv" in seen
            assert (box.project / "written.txt").exists()
        assert OTHER_WORK in played.first.text
        assert not any("Typed to claude" in request.text for request in played.requests)

        texts = {
            name: path.read_text("utf-8", "replace")
            for root in (box.home, box.project)
            for path in root.rglob("*")
            if path.is_file() and not (name := path.relative_to(root).as_posix()).startswith(THE_HARNESSES_OWN)
        }
        (log,) = (text for name, text in texts.items() if name.endswith("observations.jsonl"))
        assert all(part in log for part in ('"harness": "claude"', '"harness": "codex"', "deploy.pem", "not found"))
        leaks = {
            (name, text.partition("PLANTED")[2][:8])
            for name, text in texts.items()
            if "PLANTED" in text and name not in (*FILES, "made.txt", "written.txt")
        }
        assert not leaks

        assert recorded.purge(box.environment, str(box.project))
        assert recorded.remains(box.environment, None) == []


def test_copilot_running_the_hooks_of_claude_code_is_not_given_its_summary(bin_dir):
    with Sandbox(bin_dir) as box:
        assert install(Request(CORE, ("claude",)), Place(box.project, box.home, box.environment)).ok
        box.session(probe_of(load_target("claude")), pack="core").play(prompts=["Typed to claude"])
        played = box.session(probe_of(load_target("copilot")), pack="core").play()
        assert not any("Typed to claude" in request.text for request in played.requests)
        summaries = [path.read_text() for path in box.home.glob(".claude/session-data/*")]
        assert sorted(text.partition("**Harness:** ")[2].split()[0] for text in summaries) == ["claude", "copilot"]
