import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harnessc_runtime.dispatch.serve import fit
from harnessc_runtime.lib import crashes


def test_a_denial_names_its_hook_and_off_switch_and_beats_context(bundle):
    bundle.register("tell", "guard")
    denial = "no forbidden\n(Hook guard. The user can switch it off with ECC_DISABLED_HOOKS=guard)"
    assert bundle.shell("forbidden") == {"deny": denial}
    assert bundle.shell("forbidden", env={"ECC_DISABLED_HOOKS": " Guard ,x"}) == {"context": "tell standard"}


def test_hooks_after_a_denial_do_not_spend_their_one_time_gate(bundle):
    bundle.register("guard", "once")
    assert "first" not in bundle.shell("forbidden")["deny"]
    assert bundle.shell("ls")["deny"] == "first\n(Hook once. The user can switch it off with ONCE=0)"


def test_a_hook_runs_only_for_its_matcher_and_profile(bundle):
    bundle.register({"builtin": "tell", "matcher": "Write", "profiles": ["strict"]})
    strict = {"ECC_HOOK_PROFILE": "strict"}
    assert bundle.send(tool_name="create", tool_input={}, env=strict) == {"context": "tell strict"}
    assert bundle.send(tool_name="create", tool_input={}) == {}
    assert bundle.shell(env=strict) == {}


def test_every_file_of_a_patch_is_guarded(bundle):
    bundle.register("guard")
    answer = bundle.patch("*** Add File: a", "+x", "*** Update File: b", "*** Move to: forbidden1", "@@", "-x", "+y")
    assert answer["deny"].startswith("no forbidden1")
    assert bundle.patch("*** Add File: a", "+*** Add File: forbidden") == {}


def test_a_crash_is_logged_and_the_other_hooks_still_guard(bundle):
    bundle.register("crash", "not-in-this-version", "guard")
    assert "deny" in bundle.shell("forbidden")
    first, second = crashes.read(bundle.env)
    assert (first["hook"], first["event"], first["harness"]) == ("crash", "PreToolUse", "acme")
    assert first["error"].startswith("KeyError: 'oops' (samples.py:")
    assert second["hook"] == "not-in-this-version"


@pytest.mark.parametrize("raw", [b"", b"{", b"[]", b"null", b"\xff\xfe", b"[" * 100_000], ids=lambda raw: repr(raw[:4]))
def test_an_unreadable_payload_passes_and_is_logged(bundle, raw):
    bundle.register("once")
    done = bundle.run(raw)
    assert (done.returncode, done.stdout) == (0, b"")
    assert len(crashes.read(bundle.env)) == 1


def test_fields_of_the_wrong_type_count_as_absent(bundle):
    bundle.register("guard")
    assert "deny" in bundle.shell("forbidden", session_id=7, cwd=[], tool_use_id={}, agent_type=None)
    assert bundle.send(tool_name=3, tool_input="x") == {}
    assert crashes.read(bundle.env) == []


def test_a_guard_sees_the_path_of_a_ten_megabyte_write(bundle):
    bundle.register("guard")
    assert "deny" in bundle.send(tool_name="create", tool_input={"content": "x" * 10**7, "path": "forbidden"})


@pytest.mark.parametrize("locale", ["C", "en_US.ISO-8859-1"])
def test_a_bom_a_bad_byte_and_any_locale_change_nothing(bundle, locale):
    bundle.register("guard")
    raw = '\ufeff{"tool_name": "shell", "tool_input": {"command": "forbidden 你好 \\ud800 @"}}'.encode()
    done = bundle.run(raw.replace(b"@", b"\xff"), LC_ALL=locale)
    assert json.loads(done.stdout)["deny"].startswith("no forbidden 你好")


def test_guards_work_without_writable_state(bundle):
    bundle.register("once", "guard")
    (bundle.folder / "file").write_text("")
    env = {"HARNESSC_STATE_DIR": str(bundle.folder / "file/state")}
    assert bundle.shell("ls", env=env) == {}
    assert bundle.shell("forbidden", env=env)["deny"].startswith("no forbidden")


def test_a_newer_manifest_is_refused_by_name(bundle):
    bundle.register("guard", version=99)
    done = bundle.run(b"{}")
    assert (done.returncode, done.stdout) == (1, b"")
    assert b"has format 99" in done.stderr


def test_twenty_deliveries_of_one_call_have_one_verdict_and_one_effect(bundle):
    bundle.register("once")
    with ThreadPoolExecutor(20) as pool:
        answers = list(pool.map(lambda each: each.shell(tool_use_id="a"), [bundle, bundle.twin()] * 10))
    assert {answer["deny"][:5] for answer in answers} == {"first"}
    assert bundle.shell(tool_use_id="b") == {"context": "run 2"}


def test_without_call_ids_a_twin_is_told_from_a_retry_by_its_registration(bundle):
    bundle.register("once")
    twin = bundle.twin()
    assert "deny" in bundle.shell() and "deny" in twin.shell()
    assert twin.shell() == bundle.shell() == {"context": "run 2"}
    assert bundle.shell() == {"context": "run 3"}


def test_a_slow_hook_holds_up_only_the_twins_of_its_own_call(bundle):
    script = "if grep -q linger; then touch started; until [ -e other ]; do sleep 0.05; done; echo met >&2; exit 2; fi"
    bundle.register({"command": script, "timeout": 30})
    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(bundle.shell, "linger", tool_use_id="a")
        while not (bundle.project / "started").exists() and not slow.done():
            time.sleep(0.01)
        assert bundle.shell(tool_use_id="b") == {}
        (bundle.project / "other").touch()
    assert slow.result()["deny"].startswith("met")


def test_twins_have_one_effect_while_the_log_of_deliveries_turns_over(bundle):
    bundle.register("once", "tell")
    env, twin = {"TELL": "long " * 9_000}, bundle.twin()
    for turn in range(4):
        calls = [(each, f"{turn}{name}") for name in "ab" for each in (bundle, twin)]
        with ThreadPoolExecutor(4) as pool:
            answers = list(pool.map(lambda call: call[0].shell(tool_use_id=call[1], env=env), calls))
        assert answers[0] == answers[1] != answers[2] == answers[3]
    assert (bundle.state / "sessions/s/deliveries.jsonl.1").exists()
    assert bundle.shell(tool_use_id="last")["context"].startswith("run 9")


def test_half_a_record_counts_as_none(bundle):
    bundle.register("guard")
    bundle.shell("forbidden", tool_use_id="a")
    record = bundle.state / "sessions/s/deliveries.jsonl"
    record.write_bytes(record.read_bytes()[:-20])
    assert "deny" in bundle.shell("forbidden", tool_use_id="a")


def test_a_new_session_clears_those_unused_for_a_week(bundle):
    bundle.register("once")
    for session in ("old", "busy"):
        bundle.shell(session_id=session)
        os.utime(bundle.state / "sessions" / session, (0, 0))
    bundle.shell(session_id="busy")
    bundle.shell(session_id="../new")
    assert len(os.listdir(bundle.state / "sessions")) == 2
    assert (bundle.state / "sessions/busy").exists()


def test_bytecode_stays_out_of_the_bundle_and_slow_modules_stay_unloaded(bundle):
    bundle.register("loaded", {"command": "true", "matcher": "Write"})
    loaded = set(bundle.shell()["notice"].split())
    assert not loaded & {
        "dataclasses",
        "pathlib",
        "typing",
        "subprocess",
        "hashlib",
        "harnessc_runtime.dispatch.foreign",
    }
    assert not [*bundle.root.rglob("*.pyc"), *bundle.runtime.rglob("*.pyc")]
    assert list((bundle.state / "bytecode").rglob("serve.*.pyc"))


def test_the_project_is_the_repository_above_the_working_folder(bundle):
    bundle.register("where")
    (bundle.project / ".git").mkdir()
    assert bundle.shell(cwd=str(bundle.project / "a/b")) == {"context": str(bundle.project)}
    assert bundle.shell(env={"CLAUDE_PROJECT_DIR": "/elsewhere"}) == {"context": "/elsewhere"}


def test_a_mistyped_profile_is_reported_once_a_session(bundle):
    bundle.register("guard")
    env = {"ECC_HOOK_PROFILE": "strcit"}
    assert "ECC_HOOK_PROFILE is 'strcit'" in bundle.shell(env=env)["notice"]
    assert list(bundle.shell("forbidden", env=env)) == ["deny"]


def test_rules_come_first_and_whole_whatever_the_flags(bundle):
    rules = "r" * 200
    (bundle.root / "context.md").write_text(rules + "\n")
    bundle.register("tell", event="SessionStart", context="context.md")
    context = bundle.send("SessionStart", env={"TELL": "t" * 500})["context"]
    assert context.startswith(rules + "\n\nttt") and len(context) == 300 and "cut to fit" in context
    assert bundle.send("SessionStart", env={"ECC_HOOKS_ENABLED": "0"}) == {"context": rules}
    assert json.loads(bundle.run(b"", "SessionStart").stdout) == {"context": rules}


def test_context_is_measured_as_javascript_does():
    assert len(fit("", "😀" * 100, 151).encode("utf-16-le")) <= 2 * 151
    assert fit("r" * 20, "other", 10) == "r" * 20
