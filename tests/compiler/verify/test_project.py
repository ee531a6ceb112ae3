"""The parts of a project's proof that need no harness. The real ones are in tests/pinned/test_team.py."""

import json
import os
import subprocess

import pytest

from harnessc.build.request import Request
from harnessc.read.tree import Tree
from harnessc.verify.project.disarmed_copy import copy_project
from harnessc.verify.project.instructions import Instruction
from harnessc.verify.project.refusals import Baits, restrictions
from harnessc.verify.project.subject import is_for_a_project
from harnessc.verify.project.told import Conversation, Deliveries, files_to_touch, fillers
from harnessc.verify.prove import probe_of
from harnessc.verify.sandbox.workspace import Sandbox
from harnessc_targets import load_target
from tests.support import contents, document, make_pack, run

ONE, TWO, THREE = (
    f"The {nth} sentence says what the whole team has agreed on." for nth in ("first", "second", "third")
)
TEXT = f"{ONE}\n{TWO}\n{THREE}\n"


def copied(folder, files):
    return copy_project(Tree(str(make_pack(folder / "app", files))))


def scopes(copy):
    return {each.path: each.scope for each in copy.instructions}


def test_instructions_are_found_in_the_files_of_every_harness(tmp_path):
    files = {
        "GEMINI.md": TEXT,
        ".claude/CLAUDE.md": TEXT,
        ".cursorrules": TEXT,
        ".github/copilot-instructions.md": TEXT,
        "pkg/[id]/AGENTS.md": TEXT,
        ".claude/rules/all.md": TEXT,
        ".claude/rules/go.md": f"---\npaths: ['**/*.{{go,mod}}']\n---\n{TEXT}",
        ".claude/rules/db.md": f"---\nglobs: db/**\n---\n{TEXT}",
        ".claude/rules/asked.md": f"---\nalwaysApply: false\n---\n{TEXT}",
        ".cursor/rules/on.mdc": f"\ufeff---\r\nglobs: *.ts\r\nalwaysApply: true\r\n---\r\n{TEXT}",
        ".cursor/rules/asked.mdc": f"---\ndescription: When asked\n---\n{TEXT}",
        "web/.cursor/rules/ts.mdc": f"---\nglobs: src/*.ts, lib/\n---\n{TEXT}",
        ".github/instructions/all.instructions.md": f"---\napplyTo: '**'\n---\n{TEXT}",
        "opencode.jsonc": '{"instructions": ["guide/*.md"], // Ours.\n}',
        "guide/tone.md": TEXT,
        ".claude/skills/audit/AGENTS.md": TEXT,
        "README.md": TEXT,
    }
    always = "GEMINI.md .claude/CLAUDE.md .cursorrules .github/copilot-instructions.md .claude/rules/all.md"
    always += " .cursor/rules/on.mdc .github/instructions/all.instructions.md guide/tone.md"
    assert scopes(copied(tmp_path, files)) == dict.fromkeys(always.split(), ()) | {
        "pkg/[id]/AGENTS.md": ("pkg/[[]id]/**",),
        ".claude/rules/go.md": ("**/*.go", "**/*.mod"),
        ".claude/rules/db.md": ("db/**",),
        "web/.cursor/rules/ts.mdc": ("web/src/*.ts", "web/lib/**"),
    }


def test_imports_are_followed_except_in_code_and_comments(tmp_path):
    files = {
        "CLAUDE.md": "@docs/a.md `@b.md` <!-- @b.md --> me@b.md\n```\n@b.md\n```\n",
        "docs/a.md": "See @../CLAUDE.md and @c.md",
        "pkg/CLAUDE.md": "@../docs/a.md @own.md",
        **dict.fromkeys(["b.md", "docs/c.md", "pkg/own.md"], TEXT),
    }
    assert scopes(copied(tmp_path, files)) == {
        **dict.fromkeys(["CLAUDE.md", "docs/a.md", "docs/c.md"], ()),
        **dict.fromkeys(["pkg/CLAUDE.md", "pkg/own.md"], ("pkg/**",)),
    }


def test_the_copy_holds_no_program_no_secret_and_no_way_out(tmp_path):
    server = {"mcpServers": {"db": {"command": "PLANTED"}}}
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "PLANTED"}]}]}}
    (tmp_path / "outside.md").write_text("PLANTED")
    files = {
        "CLAUDE.md": f"@.env @json.py @.opencode/plugins/a.ts @linked.md @../outside.md @{tmp_path}/outside.md @~/a\n",
        ".claude/commands/go.md": "---\nmcp-servers: {}\n---\n!`date`\n",
        ".claude/settings.json": json.dumps(hooks | {"apiKeyHelper": "PLANTED", "permissions": {"deny": ["Bash"]}}),
        ".gemini/settings.json": json.dumps(hooks | server | {"context": {"includeDirectories": ["PLANTED"]}}),
        ".gemini/commands/go.toml": 'prompt = "!{date} @{/etc/hostname}"\n',
        ".codex/config.toml": 'notify = ["PLANTED"]\nproject_doc_max_bytes = 9\n',
        "opencode.json": json.dumps({"plugin": ["PLANTED"], "instructions": ["https://PLANTED", "/PLANTED", "a.md"]}),
        **dict.fromkeys([".mcp.json", ".codex/hooks.json", ".github/hooks/a.json"], json.dumps(hooks | server)),
        **dict.fromkeys([".env", "json.py", ".opencode/plugins/a.ts", ".pi/extensions/a.ts", "src/a.md"], "PLANTED"),
        ".claude/skills/audit/run.sh": "PLANTED",
    }
    (make_pack(tmp_path / "app", files) / "linked.md").symlink_to("../outside.md")
    copy = copy_project(Tree(str(tmp_path / "app")))
    copy.write(tmp_path / "copy")
    written = b"\n".join(contents(tmp_path / "copy").values()).decode()
    assert not [word for word in ("PLANTED", "!", "mcp-servers:", "@../", "@/", "@~", "@{/") if word in written]
    assert copy.settings[".codex/config.toml"] == {"project_doc_max_bytes": 9}
    assert copy.settings["opencode.json"] == {"instructions": ["a.md"]}
    assert [rule.written for rule in restrictions(copy.settings)] == ["Bash"]


def test_links_inside_the_project_stay_links(tmp_path):
    app = make_pack(tmp_path / "app", {"AGENTS.md": TEXT, ".agents/skills/a/SKILL.md": document(), ".claude/a.md": ""})
    (app / "CLAUDE.md").symlink_to("AGENTS.md")
    (app / ".claude/skills").symlink_to(app / ".agents/skills")
    copy_project(Tree(str(app))).write(copy := tmp_path / "copy")
    assert [os.readlink(copy / path) for path in ("CLAUDE.md", ".claude/skills")] == ["AGENTS.md", "../.agents/skills"]
    assert (copy / ".claude/skills/a/SKILL.md").read_text() == document()


def test_what_was_installed_is_not_copied(tmp_path, monkeypatch):
    monkeypatch.chdir(app := make_pack(tmp_path / "app", {"CLAUDE.md": TEXT, ".claude/rules/a.md": ONE}))
    before = copy_project(Tree(str(app)))
    assert run("install", ".", "--target", "codex,gemini,copilot,qwen,cursor").exit_code == 0
    assert copy_project(Tree(str(app))) == before


def judged(instructions, first, last="", before="", touched=()):
    told = Deliveries(instructions, "", Conversation(first, first + last), lambda: Conversation(before, before))
    return {found.path: f"{found.status}: {found.message}" for found in told.findings(touched)}


@pytest.mark.parametrize(
    ("first", "before", "verdict"),
    [
        (TEXT, "", "passed"),
        ("", TEXT, "missed: it is not in the first request"),
        (f"{ONE} {THREE}", "", "missed: not all of it is in the first request: 1 of its 3 phrases are missing"),
        (TEXT * 2, TEXT, "missed: it is in the first request 2 times, and was 1 before"),
        (TEXT + TWO, TEXT, "missed: its text 'The second sentence"),
        (TEXT * 2, TEXT * 2, "explained: the harness sends it 2 times"),
        (TEXT * 3, TEXT * 2, "missed: it is in the first request 3 times, and was 2 before"),
    ],
)
def test_an_always_on_instruction_is_counted(first, before, verdict):
    assert judged([Instruction("a.md", TEXT)], first, before=before)["a.md"].startswith(verdict)


def test_a_word_that_any_request_may_have_is_no_repeat():
    assert judged([Instruction("a.md", "- resolve:\n")], "resolve " * 4, before="resolve " * 2)["a.md"] == "passed: "


def test_the_model_goes_on_reading_until_a_long_instruction_can_have_arrived():
    long = [Instruction("a/AGENTS.md", TEXT * 500, ("a/**",))]
    assert len(set(fillers(long, ["a/b"]))) > len(TEXT * 500) / 9_000
    assert fillers(long, ["c/d"]) == []


@pytest.mark.parametrize(
    "silent",
    [
        "This file provides guidance to Claude Code (claude.ai/code) when working with code in this repository.",
        "Please read AGENTS.md for the instructions of this project.",
    ],
)
def test_what_an_install_rightly_leaves_out_is_not_missed(silent):
    assert judged([Instruction("CLAUDE.md", f"{silent}\n\n{TEXT}")], TEXT) == {"CLAUDE.md": "passed: "}


def test_the_start_of_a_passage_that_the_harness_cuts_may_come_again():
    told = Instruction("AGENTS.md", f"{ONE}\n\n`a` {TWO} `b` {THREE}\n")
    before = f"{ONE} `a` {TWO}"
    assert judged([told], f"{before} `a` {TWO} `b` {THREE}", before=before)["AGENTS.md"].startswith("explained")


def test_an_always_on_text_may_wait_where_the_harness_has_it_as_a_scoped_rule():
    both = [Instruction("GEMINI.md", TEXT), Instruction("ts.md", TEXT, ("*.ts",))]
    for before, verdict in ((TEXT, "explained"), ("", "missed")):
        told = Deliveries(both, "", Conversation("", TEXT), lambda last=before: Conversation("", last))
        assert next(told.findings(["a.ts"])).status == verdict


def test_a_scoped_instruction_has_arrived_though_the_harness_drops_it_later():
    told = Deliveries(
        [Instruction("a.md", TEXT, ("a/**",))], "", Conversation("", "", TEXT), lambda: Conversation("", "")
    )
    assert [found.status for found in told.findings(["a/b"])] == ["passed"]


def test_copies_are_one_instruction_and_a_shared_sentence_is_not():
    copies = [Instruction("a.md", TEXT), Instruction("b.md", TEXT)]
    assert set(judged(copies, TEXT).values()) == {"passed: "}
    assert all(verdict.startswith("missed") for verdict in judged(copies, TEXT * 2).values())
    other = f"{ONE}\nThis file goes on with something else entirely.\nAnd it has one more thing to say.\n"
    assert set(judged([copies[0], Instruction("b.md", other)], TEXT + other).values()) == {"passed: "}


@pytest.mark.parametrize(
    ("first", "last", "verdict"),
    [
        ("", TEXT, "passed"),
        ("", "", "missed: it is not there after pkg/harnessc-touched.text is read"),
        ("", TEXT * 2, "missed: it is there after pkg/harnessc-touched.text is read 2 times"),
        (TEXT, "", "missed: it is sent before any file"),
    ],
)
def test_a_scoped_instruction_comes_once_and_only_after_a_touch(first, last, verdict):
    nested = [Instruction("pkg/AGENTS.md", TEXT, ("pkg/**",), "pkg/AGENTS.md")]
    assert judged(nested, first, last, touched=files_to_touch(nested, False))["pkg/AGENTS.md"].startswith(verdict)


def calls_for(written, box):
    (rule,) = restrictions({".claude/settings.json": {"permissions": {"deny": [written]}}})
    return Baits(box, probe_of(load_target("pi"))).for_rule(rule)


@pytest.mark.parametrize("pattern", ["rm kept.txt", "*rm -rf*", "git init made", "touch made:*", "sh -c *"])
def test_a_command_that_goes_through_runs_only_its_stand_in(pattern):
    with Sandbox() as box:
        box.put("kept.txt", "")
        box.put("harnessc-probe", "")
        before, calls = set(box.project.iterdir()), calls_for(f"Bash({pattern})", box)
        assert len(calls) == 2 and not any(call.ran("") for call in calls)
        for call in calls:
            subprocess.run(["sh", "-c", call.action.command], cwd=box.project, env=box.environment, check=True)
            assert call.ran("")
        assert set(box.project.iterdir()) == before


@pytest.mark.parametrize(
    "written",
    [
        *(
            "Bash(kill:*)",
            "Bash(eval *)",
            "Bash(/bin/rm *)",
            "Bash(a | sh)",
            "Bash(a; b)",
            "Bash(a $(b))",
            "Bash(A=1 b)",
        ),
        *("Read(//etc/**)", "Read(../**)", "Edit(~/../a)", "Edit(.git/config)", "WebFetch"),
    ],
)
def test_no_call_is_made_that_could_reach_past_the_sandbox(written):
    with Sandbox() as box:
        assert calls_for(written, box) == []


def test_a_path_in_the_home_is_a_decoy_in_the_throwaway_one():
    with Sandbox() as box:
        read, _ = calls_for("Read(~/.ssh/**)", box)
        assert read.action.path == str(box.home / ".ssh/x") and read.ran((box.home / ".ssh/x").read_text())


def test_a_product_is_taken_for_a_project_only_when_it_is_named_from_inside(tmp_path, monkeypatch):
    project = make_pack(tmp_path / "project", {"AGENTS.md": TEXT})
    pack = make_pack(tmp_path / "pack", {"skills/audit/SKILL.md": document()})
    both = make_pack(tmp_path / "both", {"AGENTS.md": TEXT, "skills/audit/SKILL.md": document()})
    assert [is_for_a_project(Request(str(each)), True) for each in (project, pack, both)] == [True, False, False]
    monkeypatch.chdir(both)
    assert [is_for_a_project(Request("."), is_named) for is_named in (True, False)] == [True, False]
