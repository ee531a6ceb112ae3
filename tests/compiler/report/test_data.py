import json
import random
import re

from harnessc.report.data import runs
from tests.support import bundle_of, document, make_pack, run


def report_of(tmp_path, files):
    result = run("report", make_pack(tmp_path / "demo", files), "--out", tmp_path / "report.html")
    assert result.exit_code == 0, result.output
    return (tmp_path / "report.html").read_text()


def text_of(found, pool):
    return [line for item in found for line in (pool[slice(*item)] if isinstance(item, list) else [item])]


def test_runs_give_back_any_text():
    chance = random.Random(0)
    for _ in range(300):
        pool, lines = (chance.choices(["", "a", "b", "c", "d"], k=chance.randrange(12)) for _ in range(2))
        assert text_of(runs(lines, pool, range(len(pool) // 2)), pool) == lines


def test_the_page_holds_exactly_what_each_harness_receives(tmp_path):
    files = {"commands/c.md": document(body="Do $ARGUMENTS.\n\nThen stop.\n"), "rules/r.md": "Be brief.\n"}
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', report_of(tmp_path, files))[1])
    for target in data["targets"]:
        bundle = bundle_of(tmp_path, files, target["name"])
        for asset in data["assets"]:
            path = asset["outputs"][target["name"]]["path"]
            assert "\n".join(text_of(target["files"][path], data["lines"])) == bundle.files[path].content.decode()


def test_no_secret_of_the_pack_is_in_the_page(tmp_path):
    token, server = "ghp_" + "Zq8" * 12, {"command": "x", "env": {"API_KEY": "hunter2hunter2"}}
    files = {"agents/a.md": document(body=token), ".mcp.json": json.dumps({"mcpServers": {"s": server}})}
    page = report_of(tmp_path, files)
    assert "API_KEY" in page and token not in page and "hunter2" not in page


def test_a_report_replaces_only_a_report(tmp_path):
    files = {"agents/a.md": document()}
    assert report_of(tmp_path, files) == report_of(tmp_path, files)
    result = run("report", tmp_path / "demo", "--out", tmp_path / "demo/agents/a.md")
    assert result.exit_code == 2 and (tmp_path / "demo/agents/a.md").read_text() == files["agents/a.md"]
