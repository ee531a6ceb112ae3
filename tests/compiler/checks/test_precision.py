"""For each check that judges prose or guesses at intent: what an author would mend, and what they meant as it is."""

import pytest

from tests.compiler.checks.cases import SKILL, TOKEN, findings, skill
from tests.support import document

BY_HAND = "ghp_" + "abcdefghijklmnopqrstuvwxyz0123456789"
KEY = "-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----\n"
AUDITS = "Use when a finished {} service needs its settings, logging, tests and error handling audited before release"


def body(text):
    return {SKILL: skill(text + "\n")}


def beside(path, text):
    return {SKILL: skill(), f"skills/a/{path}": text + "\n"}


def agents(**descriptions):
    return {f"agents/{name.replace('_', '-')}.md": document(text) for name, text in descriptions.items()}


WORTH_MENDING = {
    "missing-reference": [
        body("Use the `charts` skill."),
        body("Ask the companion `charts` agent for a second look."),
        body("- **Drawing:** `charts` skill"),
        body("Hand the figures to the\n`charts` skill."),
        body("Skip the example. Then load the `charts` skill."),
        body("- An example is below\n- Load the `charts` skill"),
        body("If the table is long, use the `charts` skill."),
        body('Call Agent(subagent_type="charts").'),
        body("Use the `demo:charts` skill."),
        {"agents/b.md": document(skills="[my-example]")},
    ],
    "dead-link": [
        body("See [it](notes.md)."),
        body("Start from [it](templates/plan.md)."),
        beside("references/more.md", "See [it](other.md)."),
    ],
    "secret": [
        body(BY_HAND),
        body(f"It is {TOKEN}..."),
        body(KEY.format("Qk7w" * 16)),
        beside("tests/test_api.py", f"KEY = '{TOKEN}'"),
        beside("scripts/redact.py", f"KEY = '{TOKEN}'"),
    ],
    "personal-path": [
        body("cd /Users/ada/src\nls /Users/ada/bin"),
        body("# In /home/ada"),
        beside("run.sh", "cd /Users/alice/src"),
        beside("run.sh", "#!/home/ada/bin/zsh"),
        beside("run.sh", "# Not /home/ada\ncd /home/ada"),
    ],
    "hidden-character": [
        body("a\x1b[32mb"),
        beside("run.js", "ok = '\u202e'"),
        beside("run.js", "o\u200bk = 1"),
        beside("run.sh", "true \x1b[8m"),
        beside("run.sh", "true \x1b[2K"),
        beside("tests/a.js", "a\U000e0069\U000e0067"),
    ],
    "no-trigger": [agents(db_expert="Database expert."), agents(pdf_form_filler="A PDF form filler and helper.")],
    "similar-description": [agents(one=AUDITS.format("web"), two=AUDITS.format("HTTP"))],
    "oversized-skill": [body("Line.\n" * 1_100), body("word " * 9_000)],
    "skill-format": [{SKILL: skill(name="b")}],
}

MEANT_AS_IT_IS = [
    body("Suppose that you write the `invoice` skill."),
    body("For example, the `invoice` skill has one script."),
    body("Name it for its job, e.g. `invoice` skill."),
    body("When you design an `invoice` skill, start small."),
    body("Generates: `invoice` skill"),
    body("Adapted from the `charts` skill of another team."),
    body("This text was ported from\nthe `charts` skill."),
    body("This replaces the `charts` agent."),
    body("We do not yet have the `charts` skill."),
    body("Use the `charts` skill if it is installed."),
    body("Use the `charts` skill from the `office` plugin."),
    body("There is also the `charts` skill. Install it first."),
    body("It maps to the `worker` agent role."),
    body("Retry the `STALLED` agent."),
    body('Write subagent_type="agent-name".'),
    body("Link to it as [it](path/to/file.md), or [it](specs/NNN-title.md)."),
    beside("templates/plan.md", "See [the first step](step-1.md)."),
    beside("report-template.md", "See [the data](../data/all.md)."),
    body(KEY.format("...")),
    body(KEY.format("MIIEowIBAAKC...")),
    body("KEY=sk-ant-api03-Zq8Lm2Xw9Rt4..."),
    beside("tests/test_api.py", f"KEY = '{BY_HAND}'"),
    beside("redact.test.js", f"hide('{TOKEN}')"),
    body("It prints /Users/alice/notes."),
    body("Move /Users/oldname to /Users/x or /home/testuser2."),
    beside("run.js", "// Works for /Users/ada too."),
    beside("paths_test.go", 'home := "/Users/ada"'),
    beside("CHANGELOG.md", "- /Users/ada is gone."),
    beside("run.js", "join('\x02'); red = '\x1b[31m'; table = '\x80\x81\xad'"),
    beside("tests/cases.json", '["a\ufeff"]'),
    agents(closer="Closes stale issues and posts a weekly digest."),
    agents(audit_py=AUDITS.format("Python"), audit_go=AUDITS.format("Go")),
    {f"commands/{name}.md": document(AUDITS, disable_model_invocation="true") for name in "bc"},
    body("Line.\n" * 600),
    {SKILL: skill(metadata="{tool: {icon: star}}")},
]


@pytest.mark.parametrize(("code", "files"), [(code, files) for code, each in WORTH_MENDING.items() for files in each])
def test_what_an_author_would_mend_is_reported_once_with_help(tmp_path, code, files):
    (found,) = findings(tmp_path, files)
    assert found.code == code and found.help


@pytest.mark.parametrize("files", MEANT_AS_IT_IS)
def test_what_an_author_meant_passes(tmp_path, files):
    assert findings(tmp_path, files) == []


def test_a_sentence_is_read_alike_with_a_byte_order_mark_and_crlf(tmp_path):
    text = "\ufeff" + skill("Ported from\nthe `old` skill.\n\nUse the `new` skill.\n").replace("\n", "\r\n")
    assert [found.location.line for found in findings(tmp_path, {SKILL: text})] == [8]


@pytest.mark.parametrize(
    ("files", "help"),
    [
        (body("[it](Notes.md#top)") | {"skills/a/ref/notes.md": "Text."}, "did you mean 'ref/notes.md'?"),
        (beside("ref/a.md", "[it](ref/b.md)") | {"skills/a/ref/b.md": "Text."}, "did you mean 'b.md'?"),
        (body("[it](docs.example.com/start)"), "did you mean 'https://docs.example.com/start'?"),
        (body("Use the `b` skill.") | {"agents/b.md": document()}, "write 'agent', since that is what it is"),
    ],
)
def test_the_help_says_what_was_meant(tmp_path, files, help):
    assert [found.help for found in findings(tmp_path, files)] == [help]
