import io
import os
import socket
from pathlib import Path
from urllib.request import OpenerDirector

import pytest

from harnessc_runtime.instincts import evolve, registry, store
from harnessc_runtime.instincts.instinct import Instinct, parse


def test_any_text_survives_being_written_and_read():
    header = {"id": "a", "trigger": 'say "hi": C:\\new\\"', "project_name": "'x' # y"}
    (read,) = parse(str(Instinct(header, "one\n --- \ntwo")))
    assert (read.header, read.body) == (header, "one\n***\ntwo")


@pytest.mark.parametrize(("text", "expected"), [("high", 0.5), ("nan", 0.5), ("7", 1.0), ("'0.75'", 0.75)])
def test_an_odd_confidence_is_tamed(text, expected):
    assert parse(f"---\nid: a\nconfidence: {text}\n---\n")[0].confidence == expected


def test_status_shows_this_project_and_the_global_ones_that_it_does_not_hide(repo, other):
    repo.give("\ufeff" + (repo.block("own") + repo.block("both", 0.4)).replace("\n", "\r\n"), repo.block("../up"))
    repo.give(repo.block("both", 0.9), repo.block("shared"), is_global=True)
    repo.give(repo.block("waiting"), group="pending")
    repo.give(name="binary.md").write_bytes(b"\xff")
    other.give(other.block("theirs").replace("domain", "scope: global\ndomain"))
    output = repo("status")
    listed = [line.split(":")[0].strip() for line in output.splitlines() if "% " in line]
    assert listed == ["80% own", "40% both", "80% shared"]
    assert "binary.md" in output
    assert "the id is missing or invalid" in output


def test_import_replaces_only_for_a_higher_confidence_and_keeps_the_rest_of_the_file(repo, other, tmp_path):
    mine = repo.give("# Mine\n", repo.block("a", 0.5), repo.block("b", 0.9))
    other.give(other.block("a", 0.7), other.block("b", 0.7), other.block("c", 0.7), other.block("d", 0.3))
    other("export", "-o", tmp_path / "team.yaml")
    assert "To import: 3" in repo("import", tmp_path / "team.yaml", "--dry-run")
    assert "To import: 2" in repo("import", tmp_path / "team.yaml", "--min-confidence", "0.6")
    assert {key: each.confidence for key, each in repo.instincts.items()} == {"a": 0.7, "b": 0.9, "c": 0.7}
    assert mine.read_text() == "# Mine\n" + repo.block("b", 0.9)
    assert (repo.instincts["c"].header["source"], repo.instincts["c"].header["project_name"]) == ("inherited", "shop")
    assert "To import: 0" in repo("import", tmp_path / "team.yaml", "--min-confidence", "0.6")


def test_export_filters(repo):
    repo.give(repo.block("low", 0.4), repo.block("git", domain="Git"), repo.block("key", action="AKIA" + "A" * 16))
    repo.give(repo.block("shared"), is_global=True)
    filters = [(), ("--scope", "global"), ("--domain", "git"), ("--scope", "project", "--min-confidence", "0.5")]
    exported = [[each.id for each in parse(repo("export", *options))] for options in filters]
    assert exported == [["git", "shared", "low"], ["shared"], ["git"], ["git"]]


def test_export_writes_through_a_link_and_only_to_a_file(repo, tmp_path):
    repo.give(repo.block("one"))
    (tmp_path / "link").symlink_to(tmp_path / "shared.yaml")
    repo("export", "-o", tmp_path / "link")
    assert "id: one" in (tmp_path / "shared.yaml").read_text()
    assert "not a regular file" in repo("export", "-o", tmp_path, code=1)


def test_import_names_a_file_that_is_not_utf_8(repo):
    (repo.root / "wide.yaml").write_text(repo.block("one"), "utf-16")
    assert "wide.yaml is not UTF-8" in repo("import", "wide.yaml", code=1)


@pytest.fixture
def web(monkeypatch):
    """URL -> (status, body or location). Nothing is resolved or opened: `inner.example` stands for loopback."""
    pages = {}

    def resolve(host, *args, **options):
        return [(0, 0, 0, "", ("127.0.0.1" if host == "inner.example" else "1.2.3.4", 443))]

    def open_page(opener, url, timeout):
        status, text = pages[url]
        response = io.BytesIO(text.encode())
        response.status, response.headers = status, {"Location": text} if status == 302 else {}
        return response

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(OpenerDirector, "open", open_page)
    return pages


def test_import_follows_a_redirect_and_does_not_keep_the_query(repo, web):
    web.update({"https://a.example/x?key=1": (302, "/y"), "https://a.example/y": (200, repo.block("far"))})
    repo("import", "https://a.example/x?key=1")
    assert repo.instincts["far"].header["imported_from"] == "https://a.example/x"


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((302, "https://inner.example/"), "not a public address"),
        ((302, "http://a.example/"), "not an https URL"),
        ((302, "/"), "redirects more than"),
        ((302, "https://a.example:x/"), "cannot be fetched"),
        ((404, ""), "answered 404"),
        ((200, "x" * 3_000_000), "2 MiB"),
        ((200, "<html>"), "holds no instinct"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_import_refuses_a_bad_url(repo, web, page, cause):
    web["https://a.example/"] = page
    assert cause in repo("import", "https://a.example/", code=1)


def test_promotion_takes_two_projects_and_a_mean_of_point_eight(repo, other):
    repo.give(repo.block("yes", 0.9, action="Best."), repo.block("low", 0.9), repo.block("alone", 0.9))
    other.give(other.block("yes", 0.7), other.block("low", 0.65))
    everywhere = type(repo.project)(repo.project.base)
    repo("promote", "--dry-run")
    assert store.load(everywhere) == {}
    repo("promote")
    (promoted,) = store.load(everywhere).values()
    assert (promoted.id, promoted.confidence, promoted.action) == ("yes", 0.8, "Best.")
    assert "Nothing to promote" in repo("promote")
    assert "has no instinct alone" in other("promote", "alone", code=1)
    repo("promote", "alone")
    assert "[global 90%] Do alone." in other.start()


def test_prune_deletes_only_old_pending_files(repo, other):
    kept = [repo.give(repo.block("weak", 0.3)), repo.give(repo.block("new"), group="pending")]
    dated = other.give(other.block("old").replace("domain", "created: 2020-01-01\ndomain"), group="pending")
    aged = repo.give(repo.block("old"), group="pending", name="old.md")
    for path in (aged, kept[0]):
        os.utime(path, (0, 0))
    assert "old.md has awaited review" in repo("status")
    assert "old.md" in repo("prune", "--dry-run")
    assert aged.exists()
    assert repo("prune", "--quiet") == ""
    assert [path.exists() for path in (*kept, dated, aged)] == [True, True, False, False]


def test_projects_are_merged_collected_and_deleted(repo, other):
    repo.give(repo.block("a"))
    other.give(other.block("b"))
    for each in (repo, other):
        each.work(*["! npm test", "pnpm test"] * 2)
    assert "--force" in repo("projects", "merge", other.project.id, repo.project.id, code=1)
    repo("projects", "merge", other.project.id, repo.project.id, "--force")
    assert "blog" not in repo("projects")
    repo("learn")
    assert sorted(repo.instincts) == ["a", "b", "run-pnpm-test-instead-of-npm-test"]
    other.start()
    assert "blog" in repo("projects", "gc")
    assert [project.name for project in registry.projects(repo.project.base)] == ["shop"]
    Path(repo.project.base, "projects.json").write_text('{"..": {}}')
    assert "no project has the id" in repo("projects", "delete", "..", "--force", code=1)
    repo("projects", "delete", repo.project.id, "--force")
    assert not repo.folder.exists()


def test_migrate_joins_the_old_data_to_what_a_first_session_left(repo, home, monkeypatch):
    legacy = home / ".claude/homunculus"
    with monkeypatch.context() as patch:
        patch.setenv("CLV2_HOMUNCULUS_DIR", str(legacy))
        repo.give(repo.block("old"))
        repo.work(*["! npm test", "pnpm test"] * 2)
    repo.work("! npm test", "pnpm test")
    assert "instinct migrate" in repo("status")
    (legacy / ".observer.pid").write_text(str(os.getpid()))
    assert "observer is running" in repo("migrate", code=1)
    (legacy / ".observer.pid").unlink()
    clash = repo.give(repo.block("new"))
    assert "Nothing was moved" in repo("migrate", code=1)
    clash.rename(clash.with_name("renamed.yaml"))
    repo("migrate")
    repo("learn")
    assert sorted(repo.instincts) == ["new", "old", "run-pnpm-test-instead-of-npm-test"]
    assert not legacy.exists()


def test_migrate_keeps_the_off_switch_links_and_dot_files(repo, home, tmp_path):
    legacy, base = home / ".claude/homunculus", Path(repo.project.base)
    (legacy / "instincts").mkdir(parents=True)
    (legacy / "disabled").touch()
    (legacy / ".gitignore").write_text("observations*")
    (tmp_path / "dotfiles").mkdir()
    (tmp_path / "dotfiles/mine.yaml").write_text(repo.block("linked"))
    (legacy / "instincts/personal").symlink_to("../../../../dotfiles")
    (legacy / "config.json").write_text("{}")
    repo("migrate")
    assert {"disabled", ".gitignore", "config.json"} <= set(os.listdir(base))
    assert "Do linked." in repo("status")
    assert (tmp_path / "dotfiles/mine.yaml").exists()


def test_evolve_clusters_by_trigger_and_keeps_files_that_were_edited(repo):
    triggers = ["when writing database migrations", "when testing database migrations", "database migrations in CI"]
    repo.give(*(repo.block(f"db{n}", trigger=trigger) for n, trigger in enumerate(triggers[:2])))
    assert "takes 3 instincts" in repo("evolve", code=1)
    third = repo.give(repo.block("db2", trigger=triggers[2]), repo.block("lint", domain="workflow"), name="more.md")
    repo("evolve")
    evolved = repo.folder / "evolved"
    assert not evolved.exists()
    repo("evolve", "--generate")
    assert sorted(path.relative_to(evolved).as_posix() for path in evolved.rglob("*.md")) == [
        "agents/database-migrations-reviewer.md",
        "commands/lint.md",
        "skills/database-migrations-habits/SKILL.md",
        "skills/other-habits/SKILL.md",
    ]
    (evolved / "commands/lint.md").write_text("Mine now.")
    third.write_text(repo.block("lint", domain="workflow"))
    assert "changed by hand" in repo("evolve", "--generate")
    assert (evolved / "commands/lint.md").read_text() == "Mine now."
    assert not (evolved / "agents").exists()


def test_evolve_keeps_the_whole_action_and_leaves_out_what_was_dropped(repo):
    action = "```sh\nmake db\n```\nThen:\n- seed it\n- never !`reset` it\n\n## Evidence\n- private"
    repo.give(repo.block("long", action=action), repo.block("a"), repo.block("b"), repo.block("unwanted", 0))
    repo("evolve", "--generate")
    (skill,) = (repo.folder / "evolved").rglob("SKILL.md")
    assert skill.read_text().endswith("(80%): make db\n  Then:\n  - seed it\n  - never ! `reset` it\n")
    assert "unwanted" not in skill.read_text()


@pytest.mark.parametrize("active", ["!`", "```", "!{", "$ARGUMENTS", "$1", "${", "{{", " @a", "@{", "<!--", "]("])
def test_learned_text_cannot_run_or_expand_in_a_pack(active):
    assert active not in evolve.plain(f"x{active}y {active}{active}")


@pytest.mark.parametrize("argv", [(), ("import",), ("export", "--min-confidence", "80"), ("prune", "--max-age", "-1")])
def test_a_usage_error_exits_2(repo, argv):
    assert "usage:" in repo(*argv, code=2)
