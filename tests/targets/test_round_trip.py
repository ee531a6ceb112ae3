"""Whatever a description, body or glob holds, a real parser reads it back from each bundle, or a loss says why not."""

import json
import random
import re
import tomllib

import pytest
from ruamel.yaml import YAML

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request
from harnessc_ir import PartKind, plain_text
from harnessc_targets import TARGETS, load_target
from tests.support import make_pack

PIECES = [
    *("word", "two words", "true", "No", "null", "1.10", "0x1f", "2026-01-01", "é", "审查", "😀"),
    *"\"'`\\#:-?[]&*!|>%@=~<\t\x01\x1b\x7f\x85\xa0\u2028\ufeff",
    *(": ", " #", "- ", "---", "...", '"""', "'''", '""', "\\n", "\\u0041", "  "),
    *("\n", "\n\n", "\n---\n", "\n  ", "\ntools: Bash\n", "\n[table]\n"),
]
IN_TEXT = [*PIECES, ",", "{{ x }}", "{% x %}", "{# x #}", "{", "}", "</script>"]
TRAPS = ["${word}", "$100", "!{ls}", "@{x}", "{{args}}", "$@"]
PATHS = {"agent": "agents/{}.md", "skill": "skills/{}/SKILL.md", "command": "commands/{}.md", "rule": "rules/{}/r.md"}
EACH_KIND = 30


def text(chance, pieces):
    return "".join(chance.choices(pieces, k=chance.randint(1, 7)))


@pytest.fixture(scope="module")
def compilation(tmp_path_factory):
    chance, files = random.Random(1), {}
    for kind, path in PATHS.items():
        for number in range(EACH_KIND):
            name = f"{kind}-{number}"
            header = {"name": name, "description": text(chance, IN_TEXT).strip() or "blank"}
            if kind == "rule" and number % 4:
                header["paths"] = ["a/" + text(chance, [p for p in PIECES if "\n" not in p]) + "*", "**/*.{a,b}"]
            if kind == "agent":
                header["tools"] = ["Read"]
            lines = "".join(f"{key}: {json.dumps(value)}\n" for key, value in header.items())
            body = text(chance, IN_TEXT + TRAPS) + name + text(chance, IN_TEXT + TRAPS)
            files[path.format(name)] = f"---\n{lines}---\n{body}"
    files["pack.yaml"] = f"targets: {[name for name in TARGETS if not load_target(name).curated]}"
    compiled = compile_pack(Request(str(make_pack(tmp_path_factory.mktemp("round") / "demo", files))))
    assert compiled.ok, [found for found in compiled.diagnostics if found.severity == "error"]
    return compiled


def parsed(file, is_as_written=False):
    """The keys and the prose of a file."""
    content = file.content.decode()
    if file.path.endswith(".toml"):
        data = tomllib.loads(content)
        return data, "\n".join(value for key, value in data.items() if key != "description" and isinstance(value, str))
    if not content.startswith("---\n") or (file.data is None and not is_as_written):
        return {}, content
    # Claude Code ends the header at the first `---`, wherever it is.
    _, header, body = content.split("---", 2)
    assert header.endswith("\n"), file.path
    if file.path.endswith(".mdc"):  # Cursor takes the rest of this line as it stands.
        globs = re.search(r"^globs: (.*)\n", header, re.MULTILINE)
        return YAML(typ="safe").load(header.replace(globs[0], "") if globs else header) | (
            {"globs": globs[1]} if globs else {}
        ), body
    return YAML(typ="safe", pure=True).load(header), body


@pytest.fixture(scope="module", params=[name for name in TARGETS if not load_target(name).curated])
def emitted(request, compilation):
    """Each asset, with the keys and prose of the file that it went into, its placement, and its fields with a loss."""
    (bundle,) = (bundle for bundle in compilation.bundles if bundle.name == request.param)
    placements = {(placement.kind, placement.asset): placement for placement in bundle.placements}
    found = []
    for asset in bundle.source.pack.assets:
        placement = placements[asset.kind, asset.name]
        lost = {loss.field for loss in bundle.losses if (loss.kind, loss.asset) == (asset.kind, asset.name)}
        found.append((asset, *parsed(bundle.files[placement.path], bundle.plan.stays(asset)), placement, lost))
    return bundle, found


def test_a_description_reads_back(emitted):
    def words(text):  # A harness that lists each description on one line gets it folded.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16")  # As JavaScript joins an escaped pair.
        return text.split() if emitted[0].plan.target.lists_one_line else text

    kept = [
        (words(keys["description"]), words(asset.description))
        for asset, keys, _, _, lost in emitted[1]
        if asset.kind != "rule" and "description" not in lost
    ]
    assert len(kept) > EACH_KIND
    assert [pair for pair in kept if pair[0] != pair[1]] == []


def test_a_body_reads_back(emitted):
    kept = [
        (plain_text(asset.body), prose)
        for asset, _, prose, _, lost in emitted[1]
        if lost.isdisjoint({"body", *PartKind})
    ]
    assert len(kept) > 2 * EACH_KIND
    assert [body for body, prose in kept if body.strip() not in prose] == []


def test_a_glob_reads_back(emitted):
    bundle, found = emitted
    everything = "".join(file.content.decode() for file in bundle.files.values() if file.path.endswith(".md"))
    scoped = [row for row in found if row[0].kind == "rule" and row[0].globs]
    for rule, keys, _, placement, lost in scoped:
        if placement.form != "rule":
            assert all(f"`{glob}`" in everything for glob in rule.globs), rule.name
        elif "paths" not in lost:
            (written,) = (keys[key] for key in ("paths", "globs", "applyTo") if key in keys)
            assert (written.split(",") if isinstance(written, str) else written) == list(rule.globs)
    assert scoped


def test_every_data_file_parses_to_what_was_checked_against_the_schema(emitted):
    files = [file for file in emitted[0].files.values() if file.data is not None]
    for file in files:
        if file.path.endswith((".json", ".yaml")):
            keys = (json.loads if file.path.endswith(".json") else YAML(typ="safe").load)(file.content.decode())
        else:
            keys = parsed(file)[0]
        assert (keys or {}) == json.loads(json.dumps(file.data)), file.path
    assert files
