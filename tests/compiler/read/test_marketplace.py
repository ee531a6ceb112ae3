import json

import pytest

from tests.support import document, make_pack, run

GOOD = {"name": "good", "source": "./good"}
MANIFEST = ".claude-plugin/plugin.json"


def marketplace(*plugins, **more):
    listed = json.dumps({"name": "m", "plugins": plugins, **more})
    return {".claude-plugin/marketplace.json": listed, "good/agents/a.md": document()}


def built(result):
    return [(source.pack.name, source.prefix) for source in result.sources]


@pytest.mark.parametrize(
    ("source", "manifest"),
    [
        ({"source": "github", "repo": "o/r"}, {"name": "kit"}),
        (
            {"source": "url", "url": "git@example.com:O/r.git"},
            {"name": "other", "repository": "https://example.com/o/r"},
        ),
    ],
)
def test_a_remote_plugin_that_is_this_repository_is_built_from_the_root(read_files, source, manifest):
    files = marketplace({"name": "kit", "source": source}, GOOD) | {"agents/b.md": document()}
    result = read_files(files | {MANIFEST: json.dumps(manifest)})
    assert ([source.prefix for source in result.sources], result.codes) == (["", "good/"], [])


def test_a_remote_folder_of_this_repository_is_built(read_files):
    files = marketplace({"name": "good", "source": {"source": "git-subdir", "url": "o/r", "path": "good"}})
    assert built(read_files(files | {f"good/{MANIFEST}": '{"name": "good"}'})) == [("good", "good/")]


def test_a_root_plugin_that_is_not_listed_is_built_alone_or_else_reported(read_files):
    root = {MANIFEST: '{"name": "kit"}', "agents/b.md": document()}
    far = [{"name": f"far{number}", "source": {"source": "github", "repo": "o/far"}} for number in range(5)]
    alone = read_files(marketplace(*far) | root)
    assert (built(alone), alone.codes) == ([("kit", "")], ["skipped-source"])
    assert "'far2' and 2 more" in alone.diagnostics[0].message
    assert read_files(marketplace(GOOD) | root).found == [("skipped-source", MANIFEST, 1)]


@pytest.mark.parametrize(
    "entry", [{"name": "a", "source": "./missing"}, {"name": "a", "source": "./empty"}, {"name": "a"}, "a", GOOD]
)
def test_an_entry_that_gives_nothing_is_skipped(read_files, entry):
    files = marketplace(GOOD, entry) | {"empty/README.md": ""}
    result = read_files(files)
    assert (built(result), result.codes) == ([("good", "good/")], ["skipped-source"])


def test_an_empty_plugin_that_is_asked_for_is_an_error(read_files):
    files = marketplace(GOOD, {"name": "a", "source": "./empty"}) | {"empty/README.md": ""}
    assert read_files(files, plugin="a").codes == ["empty-pack"]


def test_a_plugin_that_was_empty_is_built_once_it_has_an_asset(tmp_path):
    pack = make_pack(tmp_path / "m", marketplace(GOOD, {"name": "a", "source": "./a"}) | {"a/agents/.keep": ""})
    for more in ({}, {"a/agents/x.md": document()}):
        make_pack(pack, more)
        assert run("build", pack, "--target", "cursor", "--out", tmp_path / "out").exit_code == 0
        assert (tmp_path / "out/a/cursor").exists() == bool(more)


@pytest.mark.parametrize("entry", [{"name": "a", "source": "../out"}, {"name": "a", "source": "./", "hooks": 5}, {}])
def test_naming_another_plugin_gets_past_a_broken_entry(read_files, entry):
    assert read_files(marketplace(entry, GOOD), plugin="good").codes == []


def test_the_plugin_root_is_not_for_a_source_that_starts_with_a_dot(read_files):
    files = marketplace(GOOD, metadata={"pluginRoot": "./plugins"}) | {"plugins/good/agents/b.md": document()}
    assert built(read_files(files)) == [("good", "good/")]


def test_a_folder_that_another_plugin_is_built_from_is_not_called_skipped(read_files):
    files = marketplace({"name": "root", "source": "./"}, {"name": "inner", "source": "./skills/inner"})
    result = read_files(files | dict.fromkeys(["agents/a.md", "skills/inner/skills/s/SKILL.md"], document()))
    assert (len(result.sources), result.codes) == (2, [])
