import json
import os
import time

from harnessc_runtime.dispatch import expiry
from harnessc_runtime.lib.state import DAY


def aged(path, days, files=()):
    """A folder with these files or, with none, a file."""
    for file in [path / name for name in files] or [path]:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("{}")
    os.utime(path, (time.time() - days * DAY,) * 2)
    return path


def test_only_the_newest_sessions_and_caches_are_kept(bundle):
    bundle.register("once")
    for number in range(expiry.MAX_KEPT + 20):
        days = (number + 1) / 100
        aged(bundle.state / f"sessions/s{number}", days, ["notes.json"])
        aged(bundle.state / f"hookify/{number}.json", days)
        aged(bundle.state / f"bytecode/old/install{number}/lib", days, ["state.pyc"])
    bundle.shell()
    assert set(os.listdir(bundle.state / "sessions")) == {"s", *(f"s{n}" for n in range(expiry.MAX_KEPT - 1))}
    assert set(os.listdir(bundle.state / "hookify")) == {f"{n}.json" for n in range(expiry.MAX_KEPT)}
    assert len({path.parent for path in (bundle.state / "bytecode").rglob("*.pyc")}) == expiry.MAX_KEPT
    assert not (bundle.state / f"bytecode/old/install{expiry.MAX_KEPT}").exists()
    assert list((bundle.state / "bytecode").rglob("serve.*.pyc"))


def test_the_bytecode_of_an_old_install_goes_with_its_folders(bundle):
    bundle.register("once")
    aged(bundle.state / "bytecode/gone/runtime/lib", 31, ["state.pyc"])
    aged(bundle.state / "bytecode/gone/runtime", 31, ["cli.pyc"])
    bundle.shell()
    assert not (bundle.state / "bytecode/gone").exists()


def test_only_the_first_call_of_a_session_sweeps(bundle):
    bundle.register("once")
    bundle.shell()
    old = aged(bundle.state / "sessions/old", 8, ["notes.json"])
    bundle.shell()
    assert old.exists()
    bundle.shell(session_id="new")
    assert not old.exists()


def test_a_session_of_format_1_keeps_its_notes_and_loses_its_deliveries(bundle):
    bundle.register("once")
    calls = aged(bundle.state / "sessions/s/calls", 0, ["0" * 32, "1" * 32])
    (calls.parent / "once.json").write_text(json.dumps({"version": 1, "runs": 4}))
    bundle.shell(session_id="new")
    assert not calls.exists()
    assert bundle.shell() == {"context": "run 5"}


def test_in_a_chosen_gateguard_folder_only_our_old_state_goes(bundle):
    bundle.register("once")
    kept = {"state-new.json": 1, "state-new.json.lock": 9, "state-theirs.json": 9, "a.json": 9, "a.json.lock": 9}
    for name, days in {**kept, "state-old.json": 9, "state-old.json.lock": 9}.items():
        aged(bundle.home / "gate" / name, days)
    bundle.shell(env={"GATEGUARD_STATE_DIR": "~/gate"})
    assert set(os.listdir(bundle.home / "gate")) == set(kept)
