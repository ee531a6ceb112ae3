import os
import sys

import pytest

from harnessc.verify.sandbox.workspace import Sandbox, Session, locate
from harnessc_targets.spec import probe as p
from harnessc_targets.spec.probe import HarnessError

DETACH = "setsid sleep 60 & echo $!"


@pytest.fixture
def box():
    with Sandbox() as box:
        yield box


def follow(box, steps):
    return Session(box, probe=None, site=None, env={}).follow(steps)


def test_a_program_sees_none_of_our_environment(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "real")
    with Sandbox() as box:
        printed = box.run(["env"]).stdout
    assert "ANTHROPIC_API_KEY" not in printed
    assert f"HOME={box.home}\n" in printed
    assert not box.root.exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to an ancestor")
@pytest.mark.parametrize("ending", ["", "; sleep 60"], ids=["exit", "time-limit"])
def test_a_detached_process_does_not_outlive_its_run(box, ending):
    box.seconds = 2
    output = box.start(["sh", "-c", DETACH + ending], {}).finish()
    with pytest.raises(ProcessLookupError):
        os.kill(int(output.stdout), 0)


def test_running_out_of_time_is_an_error_even_when_the_exit_code_is_not_checked(box):
    box.seconds = 1
    with pytest.raises(HarnessError, match="did not end in 1 s"):
        box.run(["sleep", "60"], check=False)


def test_a_failure_quotes_what_the_program_said(box):
    with pytest.raises(HarnessError, match="exited with 3: broken"):
        box.run(["sh", "-c", "echo broken >&2; exit 3"])


def test_a_dialogue_reads_up_to_the_awaited_record(box):
    def steps():
        yield p.Open(["cat"])
        yield p.Send({"id": 1})
        first = yield p.Send({"id": 2}, until=lambda record: record["id"] == 2)
        second = yield p.Send({"id": 3}, until=lambda record: True)
        assert (first.records, second.records) == ([{"id": 1}, {"id": 2}], [{"id": 3}])

    assert len(follow(box, steps()).records) == 3


def test_a_program_that_ends_mid_dialogue_is_an_error(box):
    steps = (step for step in [p.Open(["true"]), p.Send({}, until=lambda record: True)])
    with pytest.raises(HarnessError, match="exited with 0"):
        follow(box, steps)


@pytest.mark.parametrize("name", ["settings.json", "config.toml", "config.yaml"])
def test_merging_keeps_the_keys_that_are_there(box, name):
    path = box.home / name
    follow(box, (p.Merge(path, {"table": {key: True}}) for key in ("installed", "probed")))
    assert [path.read_text().count(word) for word in ("table", "installed", "probed")] == [1, 1, 1]


def test_nothing_is_written_outside_the_sandbox(box, tmp_path):
    with pytest.raises(ValueError, match="outside the sandbox"):
        box.put(tmp_path / "file", "")


def test_with_a_bin_dir_a_harness_on_the_path_is_not_used(tmp_path):
    assert locate("sh", None)
    assert locate("sh", tmp_path) is None


def test_output_that_a_probe_cannot_read_is_the_harnesss_error(box):
    def steps():
        output = yield p.Run(["echo", "{}"])
        yield p.Complaint(output.records[0]["renamed"])

    with pytest.raises(HarnessError, match=r"not understood \(KeyError"):
        follow(box, steps())
