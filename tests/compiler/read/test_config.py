import json
from pathlib import Path

import pytest

from harnessc.read.config import ABOUT_KEYS, Selector, parse_config
from harnessc.read.syntax.document import SCHEMAS

AGENT = {"agents/a.md": "---\ndescription: d\ntools: Read\nmodel: opus\n---\n"}


@pytest.fixture
def read_config(read_files):
    return lambda text: read_files({"pack.yaml": text, **AGENT})


def test_every_setting_is_read(read_config):
    result = read_config(
        """
        name: My Kit
        version: 1.10
        targets: Claude, codex
        default-profile: big
        profiles:
          small: [agent:a]
          big: {extends: small, include: "skill:*", exclude: [skill:x]}
        models: {codex: {opus: gpt-5}}
        budgets: {rules: 100}
        mcp: db
        accept: [{code: dropped-model, where: agents/*, target: pi, reason: No tiers.}]
        carry: [scripts]
        """
    )
    pack, config = result.pack, result.sources[0].config
    assert (result.codes, pack.name, pack.version, pack.rule_budget) == ([], "my-kit", "1.10", 100)
    assert (pack.models, config.targets, config.carry) == (
        {"codex": {"opus": "gpt-5"}},
        ("claude", "codex"),
        ("scripts",),
    )
    big = config.profiles[config.default_profile]
    assert (big.extends, big.include[0].text, big.exclude[0].text) == (("small",), "skill:*", "skill:x")
    assert (config.mcp[0].text, config.accept[0].where, config.accept[0].targets) == ("mcp:db", ("agents/*",), ("pi",))


def test_the_documented_example_is_valid_and_has_every_key():
    page = (Path(__file__).parents[3] / "docs/source-format.md").read_text(encoding="utf-8")
    example = page.partition("## pack.yaml")[2].split("```")[1].removeprefix("yaml")
    assert parse_config(example, "pack.yaml")[1] == ()
    keys = json.loads((SCHEMAS / "pack.json").read_bytes())["properties"]
    assert [key for key in keys if f"\n{key}:" not in example and key not in ABOUT_KEYS] == []


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "---\nprofiles:\n"])
def test_a_blank_file_or_key_sets_nothing(read_config, text):
    assert read_config(text).codes == []


def test_an_override_changes_or_removes_a_key(read_config):
    agent = read_config("overrides:\n  agent:*: {tools: [Grep], model: null}\n  skill:a: {tools: Bash}").asset
    assert ([str(grant) for grant in agent.tools], agent.model) == (["Grep"], None)
    assert agent.tools[0].location.path == "pack.yaml"


def test_a_config_file_stands_in_for_the_packs_own(read_files, tmp_path):
    (tmp_path / "mine.yaml").write_text("name: mine")
    result = read_files({"pack.yaml": "name: [broken", **AGENT}, config_file=str(tmp_path / "mine.yaml"))
    assert (result.pack.name, result.codes) == ("mine", [])


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("format: 2", 1, "upgrade harnessc"),
        ("name: a\ntarget: claude", 2, "did you mean 'targets'?"),
        ("targets: [claud]", 1, "did you mean 'claude'?"),
        ("- a", 1, "must be a mapping"),
        ("name: a\n\tversion: 1", 2, "not tabs"),
        ("name:\xa0a\nversion: 1", 2, "no-break space"),
        pytest.param("#" * 300_000, 1, "limit of 256 KiB", id="large"),
        ("budgets:\n  rules: lots", 2, "whole number"),
        ("profiles:\n  a: {extends: b}", 2, "no profile 'b'"),
        ("profiles:\n  a: {extends: a}", 2, "a -> a"),
        ("accept:\n  - code: dead-link", 2, "needs 'reason'"),
        ("accept:\n  - {code: widened-tools, reason: r}", 2, "named target"),
        ("models:\n  opencode: {opus: opus}", 2, "not a model id"),
    ],
)
def test_a_fault_is_an_error_at_its_line(read_config, text, line, said):
    (found,) = read_config(text).diagnostics
    assert (found.severity, found.location.path, found.location.line) == ("error", "pack.yaml", line)
    assert said in f"{found.message} {found.help}"


@pytest.mark.parametrize(
    ("selector", "matches"),
    [
        *[(text, True) for text in ("skill:py-*", "Skills:PY-test", "py-?est", "*:py-test", "path:skills/py-test")],
        *[(text, False) for text in ("agent:py-*", "skill:py", "path:skills/py")],
    ],
)
def test_a_selector_matches_by_kind_and_glob_or_by_path(selector, matches):
    assert Selector(selector).matches("skill", "py-test", "skills/py-test/SKILL.md") is matches


def test_install_manifests_become_profiles_with_their_dependencies(read_files):
    modules = [
        {"id": "a", "paths": ["agents/"], "dependencies": ["b"]},
        {"id": "b", "paths": ["rules"], "dependencies": ["a"]},
    ]
    manifests = {
        "manifests/install-modules.json": json.dumps({"modules": modules}),
        "manifests/install-profiles.json": json.dumps({"profiles": {"core": {"modules": ["a"]}}}),
    }
    profile = read_files(manifests | AGENT).sources[0].config.profiles["core"]
    assert [selector.text for selector in profile.include] == ["path:agents", "path:rules"]


@pytest.mark.parametrize("text", ["rule:*", "rule:python*", "*ing", "rules:p?thon/[st]*"])
def test_a_selectors_wildcards_cross_the_folders_of_a_name(text):
    assert Selector(text).matches("rule", "python/testing")
    assert not Selector(text).matches("skill", "other")
