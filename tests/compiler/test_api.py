import pytest

import harnessc
from tests.support import document, make_pack


def test_the_public_names_load_check_and_build_a_pack(tmp_path):
    pack = make_pack(tmp_path / "demo", {"agents/a.md": document(tools="Read, Grpe", model="opus")})
    (agent,) = harnessc.load(pack).agents
    assert isinstance(agent, harnessc.Agent) and [grant.tool for grant in agent.tools] == ["Read", "Grpe"]
    assert [found.code for found in harnessc.check(pack, targets=["claude"])] == ["unknown-tool"]
    built = harnessc.build(pack, tmp_path / "out", targets=["pi"])
    assert "model" in [loss.field for loss in built.losses] and (tmp_path / "out/pi/agents/a.md").exists()
    assert all(getattr(harnessc, name) for name in harnessc.__all__)


@pytest.mark.parametrize("function", [harnessc.load, harnessc.build])
def test_a_faulty_pack_raises_with_its_diagnostics(tmp_path, monkeypatch, function):
    monkeypatch.chdir(make_pack(tmp_path, {"agents/a.md": document(tools="{x")}))
    with pytest.raises(ValueError) as raised:
        function(tmp_path)
    assert "unreadable-tools" in [found.code for found in raised.value.diagnostics]
    assert not (tmp_path / "dist").exists()
