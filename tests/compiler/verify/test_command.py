"""`harnessc verify` with harnesses that are absent or broken. The real ones are in tests/pinned."""

import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from tests.support import document, make_pack, run


@pytest.fixture
def pack(tmp_path):
    return make_pack(tmp_path / "demo", {"skills/audit/SKILL.md": document(name="audit")})


@pytest.fixture
def programs(tmp_path):
    (tmp_path / "bin").mkdir()
    return tmp_path / "bin"


def fake_claude(programs, script):
    (programs / "claude").write_text(f'#!/bin/sh\n[ "$1" = --version ] && echo 9.9.9 && exit\n{script}\n')
    (programs / "claude").chmod(0o755)


def test_a_harness_that_is_not_installed_is_not_run_and_never_passed(pack, programs):
    result = run("verify", pack, "--bin-dir", programs, "--format", "json")
    assert result.exit_code == 0
    assert {proof["status"] for proof in json.loads(result.stdout)["targets"]} == {"not run"}


@pytest.mark.parametrize(("target", "cause"), [("claude", "`claude` is not in"), ("cursor", "cannot run offline")])
def test_a_harness_that_was_named_and_not_run_is_a_failure(pack, programs, target, cause):
    result = run("verify", pack, "--bin-dir", programs, "--target", target)
    assert result.exit_code == 1
    assert cause in result.stdout and "passed" not in result.stdout


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo no licence >&2; exit 3", "exited with 3: no licence"),
        ("sleep 60", "did not end in 2 s"),
        ("""echo '{"type": "control_response"}'; echo '{"type": "result"}'""", "the model was never asked"),
    ],
    ids=["fails", "hangs", "does-nothing"],
)
def test_a_broken_harness_is_a_miss_with_its_cause(pack, programs, script, cause):
    fake_claude(programs, script)
    result = run(
        "verify", pack, "--bin-dir", programs, "--target", "claude", "--timeout", 2 if "sleep" in script else 60
    )
    assert result.exit_code == 1
    assert cause in result.stdout and "was proved with version" in result.stdout


def test_a_harness_that_cannot_load_a_file_has_its_source_named(pack, programs):
    fake_claude(programs, "echo cannot load skills/audit/SKILL.md >&2; exit 1")
    result = run("verify", pack, "--bin-dir", programs, "--target", "claude")
    assert "skills/audit/SKILL.md: skill 'audit' not loaded in claude" in result.stdout


def test_a_harness_gets_neither_the_users_home_nor_their_keys(pack, programs, tmp_path):
    fake_claude(programs, f"env > '{tmp_path}/seen'")
    real = {"HOME": str(tmp_path / "home"), "CLAUDE_CONFIG_DIR": str(tmp_path / "home"), "ANTHROPIC_API_KEY": "secret"}
    run("verify", pack, "--bin-dir", programs, "--target", "claude", env=real)
    seen = (tmp_path / "seen").read_text()
    assert "ANTHROPIC_API_KEY=dummy" in seen and not any(value in seen for value in real.values())


def test_a_pack_with_errors_is_reported_and_no_harness_starts(programs, tmp_path):
    fake_claude(programs, f"touch '{tmp_path}/started'")
    broken = make_pack(tmp_path / "broken", {"hooks/hooks.json": "{"})
    result = run("verify", broken, "--bin-dir", programs, "--format", "json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"], report["targets"]) == (1, False, [])
    assert report["diagnostics"][0]["path"] == "hooks/hooks.json"
    assert not (tmp_path / "started").exists()


def test_an_unknown_target_is_a_usage_error(pack):
    result = run("verify", pack, "--target", "claud")
    assert result.exit_code == 2 and "did you mean 'claude'" in result.stderr


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=lambda stop: stop.name)
def test_stopping_it_leaves_no_process_and_no_folder(pack, programs, tmp_path, stop):
    pid = tmp_path / "pid"
    fake_claude(programs, f"echo $$ > '{pid}.new' && mv '{pid}.new' '{pid}' && exec sleep 60")
    (scratch := tmp_path / "scratch").mkdir()
    argv = [sys.executable, "-m", "harnessc", "verify", pack, "--bin-dir", programs, "--target", "claude"]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A background job inherits it as ignored.
    env = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(argv, env=env, stderr=subprocess.PIPE, preexec_fn=heed) as verify:
        while not pid.exists() and verify.poll() is None:
            time.sleep(0.02)
        verify.send_signal(stop)
        assert b"Traceback" not in verify.communicate()[1] and verify.returncode == 1
    assert list(scratch.iterdir()) == []
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid.read_text()), 0)
