"""Where the matrix says that GateGuard sees a batch, a search sent together with an edit earns it no credit."""

import json
from dataclasses import replace
from importlib import import_module

import pytest

from harnessc.verify.mock_model import apis, server
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets import TARGETS, load_target
from harnessc_targets.spec.probe import Edit, Grep, Read
from tests.support import run

SEEING = [name for name in TARGETS if (hooks := load_target(name).hooks) and hooks.shows_batches]
FILE = "src/tokenizer.py"


def with_second_call(api, first, second):
    """The same API (Chat Completions or Messages), whose streamed reply with the call `first` also has `second`."""

    def answer(call, call_id, name):
        whole, events = api.answer(call, call_id, name)
        if call != first:
            return whole, events
        more = json.loads(json.dumps(api.answer(second, f"{call_id}_b", name)[1]))
        if "choices" in more[0]:
            more[0]["choices"][0]["delta"]["tool_calls"][0]["index"] = 1
            return whole, [events[0], {**more[0], "id": events[0]["id"]}, *events[1:]]
        return whole, [*events[:4], *({**event, "index": 1} for event in more[1:4]), *events[4:]]

    return replace(api, answer=answer)


@pytest.mark.pinned
@pytest.mark.parametrize("target", SEEING)
def test_a_search_in_the_same_reply_earns_no_credit(bin_dir, tmp_path, monkeypatch, target):
    assert run("build", "@core", "--target", target, "--out", tmp_path).exit_code == 0
    probe = import_module(f"harnessc_targets.{target}.probe").PROBE
    with Sandbox(bin_dir) as box:
        box.put(FILE, "before = 1\n")
        search, edit = Grep("tokenizer", str(box.project / "src")), Edit(str(box.project / FILE), "before = 1", "x")
        box.put("src/parser.py", "import tokenizer\n")
        calls = [probe.spell(action, None)[0] for action in (search, edit)]
        monkeypatch.setattr(server, "APIS", [with_second_call(api, *calls) for api in apis.APIS])
        pack = json.loads(next(tmp_path.rglob("harnessc/manifest.json")).read_text())["pack"]
        told = box.session(probe, tmp_path / target, pack).play([Read(FILE), search]).outcomes[1].text
        assert (box.project / FILE).read_text() == "before = 1\n"
    assert "did not count (same-batch)" in told
