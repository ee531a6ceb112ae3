"""Each hostile pack is built by the real command, in a process that has too little memory to do the work first."""

import json
import os
import resource
import subprocess
import sys

import pytest

from harnessc.diagnostics import limits
from tests.support import make_pack

MEMORY = 512 * 2**20
ALIASES = "a0: &a0 [x, x, x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
SKILL = {"skills/s/SKILL.md": "---\ndescription: d\n---\n"}


def rule(header):
    return {"rules/r.md": f"---\n{header}\n---\n"}


def includes(count, times):
    line = "<!-- harnessc:include p/{}.md -->\n".format
    return {"rules/r.md": line(0), f"p/{count}.md": "x"} | {f"p/{n}.md": line(n + 1) * times for n in range(count)}


def link(path, target):
    return lambda folder: (folder / path).symlink_to(target)


def sparse(path, size):
    def make(folder):
        with (folder / path).open("wb") as file:
            file.truncate(size)

    return make


def doubled_links(folder):
    for number in range(30):
        (folder / f"d{number}").mkdir()
        for name in "ab" if number else "":
            (folder / f"d{number}/{name}").symlink_to(f"../d{number - 1}")
    (folder / "skills/s/d").symlink_to("../../d29")


HOSTILE = {
    "aliases in a header": (rule(ALIASES), "aliases expand"),
    "aliases in pack.yaml": ({"pack.yaml": ALIASES}, "aliases expand"),
    "deep YAML": (rule("a: " + "[" * 30_000), "more than 32 deep"),
    "deep JSON": ({".mcp.json": "[" * 1_000_000}, "more than 32 deep"),
    "deep folders": ({"rules/" + "d/" * 40 + "r.md": ""}, "more than 32 deep"),
    "deep includes": (includes(40, 1), "more than 32 deep"),
    "multiplying includes": (includes(30, 9), "limit of 2 MiB"),
    "an include cycle": ({"rules/r.md": "<!-- harnessc:include rules/r.md -->\n"}, "cycle"),
    "an include outside": ({"rules/r.md": "<!-- harnessc:include ../secret.md -->\n"}, "out of the pack"),
    "a manifest path outside": ({".claude-plugin/plugin.json": '{"agents": "../secret.md"}'}, "out of the pack"),
    "multiplying braces": (rule(f'paths: "{"{a,b}" * 60}"'), "1,000 globs"),
    "long multiplying braces": (rule(f'paths: "{"{a,b}" * 9}{"x" * 60_000}"'), "past 2 MiB"),
    "deep braces": (rule(f'paths: "{"{" * 9_000}{"}" * 9_000}"'), "more than 32 deep"),
    "a line of placeholders": ({"commands/c.md": "$ARGUMENTS " * 190_000}, "10,000 placeholders"),
    "a line of links": ({"rules/r.md": "[](r.md)" * 250_000}, "10,000 placeholders"),
    "a line of references": ({"rules/r.md": "`a` skill " * 200_000}, "10,000 placeholders"),
    "included links": ({**includes(1, 2), "p/1.md": "[](0.md)" * 6_000}, "10,000 placeholders"),
    "a large header": (rule("a: " + "x" * limits.HEADER_BYTES), "limit of 64 KiB"),
    "large Markdown": (sparse("skills/s/SKILL.md", 2**33), "limit of 2 MiB"),
    "a large file beside a skill": (sparse("skills/s/data", 2**33), "limit of 50 MiB"),
    "a symlink outside": (link("skills/s/x.md", "../../../secret.md"), "symlink"),
    "a folder symlink outside": (link("agents", ".."), "symlink"),
    "a symlink to itself": (link("skills/s/x", "x"), "symlink"),
    "a symlink to its parent": (link("skills/s/x", ".."), "symlink"),
    "multiplying symlinks": (doubled_links, "symlink"),
    "a pipe beside a skill": (lambda folder: os.mkfifo(folder / "skills/s/x"), "not a regular file"),
    "a pipe as pack.yaml": (lambda folder: os.mkfifo(folder / "pack.yaml"), "not a regular file"),
}


@pytest.fixture(scope="module")
def refusals(tmp_path_factory):
    """The exit code and messages of each build."""
    root = tmp_path_factory.mktemp("hostile")
    (root / "secret.md").write_text("secret")
    for name, (hostility, _) in HOSTILE.items():
        make_pack(root / name, SKILL | (hostility if isinstance(hostility, dict) else {}))
        if callable(hostility):
            hostility(root / name)
    script = (
        "import json, sys\n"
        "from tests.support import run\n"
        "results = {name: run('build', name, '--out', 'out', '--target', 'claude') for name in sys.argv[1:]}\n"
        "print(json.dumps({name: [result.exit_code, result.stderr] for name, result in results.items()}))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *HOSTILE],
        cwd=root,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "XDG_CACHE_HOME": str(root)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY)),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert not (root / "out").exists()
    return json.loads(done.stdout)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on the address space")
@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_pack_is_refused_with_the_cause(refusals, name):
    exit_code, said = refusals[name]
    assert exit_code == 1
    assert HOSTILE[name][1] in said


def test_input_at_each_limit_is_read(read_files):
    digits = "{0,1,2,3,4,5,6,7,8,9}"
    result = read_files(
        includes(limits.DEPTH - 1, 1)
        | {"rules/big.md": "x" * limits.MARKDOWN_BYTES, "rules/" + "d/" * limits.DEPTH + "r.md": ""}
        | {"rules/globs.md": f'---\npaths: "{digits * 3}"\nx: {"[" * limits.DEPTH}{"]" * limits.DEPTH}\n---\n'}
    )
    assert (result.codes, [len(rule.globs) for rule in result.pack.rules]) == ([], [0, 0, limits.GLOBS, 0])


def test_too_many_assets_are_refused_unread(read_files, monkeypatch):
    monkeypatch.setattr(limits, "ASSETS", 2)
    assert read_files({f"rules/{name}.md": b"\xff" for name in "abc"}).codes == ["over-limit"]


def test_a_pipe_is_not_opened_as_the_config(read_files, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert read_files(SKILL, config_file=str(tmp_path / "pipe")).codes == ["unreadable-file"]
