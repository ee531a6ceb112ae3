import json

import pytest
from markdown_it import MarkdownIt

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request
from harnessc_targets.pi.core import as_text
from tests.support import make_pack


def skill(name):
    return f"---\nname: {name}\ndescription: Use when {name} is wanted.\n---\nWork.\n"


MANIFEST = {
    "profile": {"packageName": "demo-core", "license": "MIT", "keywords": ["pi-package"]},
    "skills": {"include": ["kept", "old"], "rename": {"old": "new"}, "exclude": {"private": "Needs | an agent."}},
    "commands": {"include": ["go.md"]},
}
PACK = {
    ".claude-plugin/plugin.json": '{"name": "demo", "version": "1.2.3"}',
    "LICENSE": "The terms.\n",
    "manifests/pi-core.json": json.dumps(MANIFEST),
    **{f"skills/{name}/SKILL.md": skill(name) for name in ("kept", "old", "private")},
    "commands/go.md": "---\ndescription: Go.\n---\nGo to $0.\n",
    "agents/helper.md": skill("helper"),
    "rules/style.md": "Always.\n",
    ".mcp.json": '{"mcpServers": {"a": {"command": "serve"}}}',
}


@pytest.fixture
def compile_core(tmp_path):
    return lambda files: compile_pack(Request(pack=str(make_pack(tmp_path / "demo", files)), targets=("pi-core",)))


@pytest.fixture
def texts(compile_core):
    [bundle] = compile_core(PACK).bundles
    return {path: file.content.decode() for path, file in bundle.files.items()}


def test_it_holds_only_the_curated_text_and_what_a_packager_needs(texts):
    assets = {"skills/kept/SKILL.md", "skills/new/SKILL.md", "commands/go.md"}
    assert texts.keys() == assets | {"package.json", "LICENSE", "README.md", "CURATION.md"}
    assert "name: new\n" in texts["skills/new/SKILL.md"] and "Go to $1." in texts["commands/go.md"]


def test_the_package_names_no_extension_and_no_script(texts):
    assert json.loads(texts["package.json"]) == {
        "name": "demo-core",
        "version": "1.2.3",
        "license": "MIT",
        "keywords": ["pi-package"],
        "pi": {"skills": ["./skills"], "prompts": ["./commands"]},
    }


def test_the_pages_list_what_is_in_and_why_the_rest_is_out(texts):
    assert (
        "| `/skill:new` | Use when old is wanted. |" in texts["README.md"] and "| `/go` | Go. |" in texts["README.md"]
    )
    for row in ("| Skills | 2 | 1 |", r"| private | Needs \| an agent. |", "| old | new |"):
        assert row in texts["CURATION.md"]


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"skills/kept/npm-debug.log": "x"}, "'npm-debug.log'"),
        ({"skills/kept/CVS/a": "x", "skills/kept/CVS/b": "x"}, "'CVS'"),
        ({".claude-plugin/plugin.json": '{"name": "demo", "version": "1.0"}'}, "'1.0'"),
    ],
)
def test_what_npm_would_refuse_or_leave_out_is_an_error(compile_core, files, named):
    compilation = compile_core(PACK | files)
    [error] = [found for found in compilation.diagnostics if found.code == "unpackable"]
    assert named in error.message and not compilation.bundles


@pytest.mark.parametrize("text", ["[a](b) <script> `c` *d* &amp;", "# title", "1. item", "- item", "a\n\n    b"])
def test_a_reason_stays_text(text):
    opening, inline, _ = MarkdownIt().parse(as_text(text))
    assert opening.type == "paragraph_open"
    assert [(child.type, child.content) for child in inline.children] == [("text", " ".join(text.split()))]
