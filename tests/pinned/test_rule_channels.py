"""Each real harness is given each rule once, with all nine installed together, and a scoped one on first touch."""

import re
from collections import Counter
from dataclasses import replace

import pytest

from harnessc.build.request import Request
from harnessc.install import Place, install
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets import load_target
from harnessc_targets.spec import probe as p
from tests.pinned.support import HARNESSES, built
from tests.support import document
from tests.targets.live import load

pytestmark = pytest.mark.pinned

LONG = "".join(f"Line {number} of a rule that is too long for one answer of a hook.\n" for number in range(250))
PACKS = {
    "one/pack.yaml": "name: one\n",
    "one/rules/common/a.md": 'Say MARK_one, with """ and \\n.\n',
    "one/rules/python/a.md": '---\npaths: ["**/*.py"]\n---\nSay MARK_python.\n',
    "one/rules/go/a.md": '---\npaths: ["**/*.go"]\n---\nSay MARK_never.\n',
    "one/rules/api/a.md": f'---\npaths: ["pkg/api/**"]\n---\nSay MARK_start.\n{LONG}Say MARK_end.\n',
    "two/pack.yaml": "name: two\n",
    "two/rules/common/a.md": "Say MARK_two.\n",
}
FILES = {"src/a.py": "a = 1\n", "src/b.py": "b = 1\n", "pkg/api/c.txt": "c\n", "notes.txt": "n\n"}
# What the user already has in the same channel.
OWN = {
    "codex": {".codex/config.toml": "developer_instructions = 'Say MARK_own.'\n"},
    "gemini": {".gemini/settings.json": '{"context": {"fileName": "OWN.md"}}', "OWN.md": "Say MARK_own.\n"},
    "opencode": {"opencode.json": '{"instructions": ["OWN.md"]}', "OWN.md": "Say MARK_own.\n"},
    "pi": {".pi/APPEND_SYSTEM.md": "Say MARK_own.\n"},
}
SCRIPT = [p.Read(path) for path in ("notes.txt", "src/a.py", "src/b.py", "pkg/api/c.txt", "notes.txt")]
ON_TOUCH = {"python": 1, "start": 1, "end": 1}


def marks(text):
    return dict(Counter(re.findall(r"MARK_([a-z]+)", text)))


def place_of(box):
    return Place(box.project, box.home, box.environment)


def fill(box, files):
    for path, text in PACKS.items():
        box.put(box.root / path, text)
    for path, text in files.items():
        box.put(path, text)


def test_a_project_install_gives_each_rule_once_and_a_scoped_one_on_first_touch(harness, bin_dir):
    always = {"one": 1, "two": 1} | ({"own": 1} if harness in OWN else {})
    with Sandbox(bin_dir) as box:
        fill(box, FILES | OWN.get(harness, {}))
        for pack in ("one", "two"):
            assert install(Request(str(box.root / pack), (*HARNESSES, "cursor")), place_of(box)).ok
        assert not [path.name for path in box.project.glob("*.md") if path.name != "OWN.md"]
        played = box.session(probe_of(load_target(harness)), pack="one").play(SCRIPT)
    assert marks(played.first.text) == always
    assert not marks(played.outcomes[0].text)
    assert marks(played.requests[-1].text) == always | ON_TOUCH
    assert all(line in played.requests[-1].text for line in LONG.splitlines())


def test_long_instructions_arrive_whole_with_the_first_request(harness, bin_dir):
    text = "".join(f"Sentence {number} of the instructions of this team is here.\n" for number in range(1_000))
    source = "GEMINI.md" if harness in ("claude", "opencode", "pi", "hermes") else ".cursorrules"
    with Sandbox(bin_dir) as box:
        box.put(source, text)
        assert install(Request(str(box.project), (harness,)), place_of(box)).ok
        played = box.session(probe_of(load_target(harness))).play()
    assert re.findall(r"Sentence \d+ of", played.first.text) == re.findall(r"Sentence \d+ of", text)


def test_codex_started_in_a_folder_has_its_rules_once_and_so_has_a_role(bin_dir):
    files = {
        "CLAUDE.md": "Say MARK_root.\n",
        "pkg/AGENTS.md": "Say MARK_native.\n",
        "pkg/CLAUDE.md": "Then write down MARK_hooked.\n",
        ".claude/agents/helper.md": document(name="helper"),
    }
    with Sandbox(bin_dir) as box:
        fill(box, files)
        assert install(Request(str(box.project), ("codex",)), place_of(box)).ok
        session = box.session(probe_of(load_target("codex")))
        session.site = replace(session.site, project=box.project / "pkg")
        played = session.play([p.Shell("ls ."), p.Delegate("helper", [p.Shell("ls .")])])
    for request in (played.first, played.requests[-1], played.outcomes[1].agent.requests[-1]):
        assert marks(request.text) == {"root": 1, "native": 1, "hooked": 1}


def test_a_bundle_gives_a_scoped_rule_on_first_touch(harness, bin_dir):
    with Sandbox(bin_dir) as box:
        fill(box, FILES)
        played = load(box, probe_of(load_target(harness)), built(box.root / "one", harness)).play(SCRIPT)
    assert marks(played.first.text) == {"one": 1}
    assert marks(played.requests[-1].text) == {"one": 1} | ON_TOUCH
