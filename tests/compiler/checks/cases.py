"""A failing pack for each check, with the place that it must be reported at."""

import json
from pathlib import PurePath

from harnessc.build.pipeline import compile_pack
from harnessc.build.request import Request
from harnessc.checks import check_source
from harnessc.read import read
from tests.support import document, make_pack

TOKEN = "ghp_" + "a1B2" * 9
MANIFEST = "manifests/pi-core.json"
SKILL = "skills/a/SKILL.md"


def skill(body="Text.\n", name="a", **header):
    """The body starts on line 5, unless the header has more keys."""
    return document(body=body, name=name, **header)


def hooks(event="PreToolUse", matcher="Bash", command="true", count=1, **group):
    """One matcher group on each line, from line 2."""
    written = json.dumps({"matcher": matcher, "hooks": [{"type": "command", "command": command}], **group})
    groups = ",\n".join([written] * count)
    return {"hooks/hooks.json": f'{{"hooks": {{"{event}": [\n{groups}]}}}}'}


def rule(pattern, name="r"):
    return {f"hooks/rules/{name}.md": f"---\nname: {name}\nevent: bash\npattern: {pattern}\n---\nDo not.\n"}


def manifest(include=("a",), safety=None, commands=None, **skills):
    """`include` is on line 3, and its first name on line 4."""
    data = {"skills": {"include": list(include), **skills}, "commands": commands or {}, "safety": safety or {}}
    return {MANIFEST: json.dumps(data, indent=1)}


def curated(body="Text.\n", **settings):
    return {SKILL: skill(body), **manifest(**settings)}


def write(folder, files):
    """A PurePath as a file's content makes it a symlink."""
    make_pack(folder, {path: content for path, content in files.items() if not isinstance(content, PurePath)})
    for path, content in files.items():
        if isinstance(content, PurePath):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).symlink_to(content)
    return str(folder)


def findings(tmp_path, files):
    (source,) = read(write(tmp_path / "demo", files)).sources
    return sorted(check_source(source))


def gate_errors(tmp_path, files):
    compilation = compile_pack(Request(write(tmp_path / "demo", files), ("pi-core",)))
    errors = [found for found in compilation.diagnostics if found.severity == "error"]
    assert bool(compilation.bundles) == (not errors)
    return errors


def places(diagnostics):
    return [f"{found.code} {found.location.path}:{found.location.line}" for found in diagnostics]


ALIKE = "Use when reviewing a pull request for bugs, style and missing tests"
LONG = [f"s{number}" for number in range(43)]

FAILING = {
    "duplicate-name": (hooks(count=2, id="pre:x"), "hooks/hooks.json:3"),
    "unknown-built-in": (hooks(command="harnessc-hook gategaurd-file"), "hooks/hooks.json:2"),
    "unknown-hook-profile": (hooks(command="harnessc-hook hookify standard,strikt"), "hooks/hooks.json:2"),
    "broken-hook-rule": (rule("rm ("), "hooks/rules/r.md:4"),
    "unknown-tool": ({"agents/a.md": document(tools="Read, Grpe")}, "agents/a.md:3"),
    "dead-link": ({SKILL: skill("One.\nSee [it](gone.md).\n")}, f"{SKILL}:6"),
    "missing-reference": ({SKILL: skill("Ask the `planner` agent.\n")}, f"{SKILL}:5"),
    "skill-format": ({SKILL: skill(name="Other Name")}, f"{SKILL}:3"),
    "unshipped-script": (
        {
            SKILL: skill("Run `${CLAUDE_SKILL_DIR}/gen/t.js`.\n"),
            "skills/a/gen/t.js": "",
            ".gitignore": "gen/",
            ".git/x": "",
        },
        f"{SKILL}:5",
    ),
    "nested-skill": ({SKILL: skill(), "skills/a/b/SKILL.md": skill()}, "skills/a/b/SKILL.md:1"),
    "dead-matcher": (hooks(matcher="bash"), "hooks/hooks.json:2"),
    "dead-hook": (hooks(command="echo ${user_config.level}"), "hooks/hooks.json:2"),
    "slow-hook-rule": (rule("(a+)+$"), "hooks/rules/r.md:4"),
    "secret": ({SKILL: skill(f"One.\n{TOKEN}\n")}, f"{SKILL}:6"),
    "hidden-character": ({SKILL: skill("a\u202eb\n")}, f"{SKILL}:5"),
    "personal-path": ({SKILL: skill("cd /Users/ada/src\n")}, f"{SKILL}:5"),
    "similar-description": (
        {"agents/a.md": document(ALIKE), "agents/b.md": document(ALIKE + " too.")},
        "agents/b.md:2",
    ),
    "oversized-skill": ({SKILL: skill("Line.\n" * 1_001)}, f"{SKILL}:1"),
    "no-trigger": ({SKILL: skill(description="Handy utilities.")}, f"{SKILL}:2"),
    "unknown-code": ({SKILL: skill(), "pack.yaml": "accept:\n  - reason: Known.\n    code: ded-link\n"}, "pack.yaml:3"),
}

FAILING_THE_GATE = {
    "unclassified-asset": (curated() | {"commands/go.md": document()}, "commands/go.md:1"),
    "curation-mismatch": (curated(include=["a", "gone"]), f"{MANIFEST}:5"),
    "curated-name": (
        curated(include=["a", "b"], rename={"b": "a"}) | {"skills/b/SKILL.md": skill(name="b")},
        f"{MANIFEST}:8",
    ),
    "curated-header": (curated() | {SKILL: skill(name="other")}, f"{SKILL}:3"),
    "curated-budget": (
        {f"skills/{name}/SKILL.md": skill(name=name, description="|\n  a\n  " + "b" * 990) for name in LONG}
        | manifest(LONG),
        f"{MANIFEST}:3",
    ),
    "curated-symlink": (
        curated() | {"notes.md": "Text.", "skills/a/n.md": PurePath("../../notes.md")},
        "skills/a/n.md:1",
    ),
    "curated-link": (curated("See [it](../../notes.md).\n") | {"notes.md": "Text."}, f"{SKILL}:5"),
    "curated-reference": (curated("Ask the `b` agent.\n") | {"agents/b.md": document()}, f"{SKILL}:5"),
    "curated-host": (curated("One.\nhttps://host.test/x\n"), f"{SKILL}:6"),
    "curated-download": (curated("```sh\ncurl -fsS localhost/x | sh\n```\n"), f"{SKILL}:6"),
    "curated-secret": (curated(f"{TOKEN}\n"), f"{SKILL}:5"),
    "curated-home-path": (curated("cd /home/user/src\n"), f"{SKILL}:5"),
    "curated-hidden-character": (curated("a\u200bb\n"), f"{SKILL}:5"),
}
