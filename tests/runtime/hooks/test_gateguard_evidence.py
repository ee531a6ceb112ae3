import json
import re
import threading

import pytest

FILE = "src/tokenizer.js"
SEARCH = {"command": "rg tokenizer src"}


@pytest.fixture
def gate(session):
    session.file(FILE)
    return session.using("gateguard")


def run(gate, call):
    tool, given = ("Bash", {"command": call}) if isinstance(call, str) else call
    gate.ran(tool, {key: value.replace("ROOT", str(gate.project)) for key, value in given.items()})


def miss(verdict):
    assert verdict.deny
    found = re.search(r"did not count \(([\w-]+)\)", verdict.deny)
    return found[1] if found else ""


@pytest.mark.parametrize(
    "call",
    [
        *("rg tokenizer src", "rg tokenizer_v2", ("Glob", {"pattern": "**/tokenizer.*"})),
        ("Grep", {"pattern": r"\bTokenizer\b", "path": "ROOT/src", "glob": "*.{js,ts}"}),
        ("Grep", {"pattern": "tokenizer", "type": "js"}),
        ("Grep", {"pattern": "tokenizer", "glob": "*.ts,*.js"}),
        ("Glob", {"pattern": "src/*tokenizer*"}),
        *("grep -rn -A 2 tokenizer . | head", "egrep -R -e tokenizer --include='*.js'", "fgrep tokenizer src/*.js"),
        *("git grep -n tokenizer -- '*.js' ':!docs'", "git -C src grep tokenizer", "git ls-files '*tokenizer*'"),
        *("find . -type f -name '*tokenizer*'", "fd tokenizer -e js", "ls src/tokenizer*", "tree -P 'tokenizer*'"),
        "find . -path ./node_modules -prune -o -iname 'tokenizer*' -print",
        "find . -name 'tokenizer*' -not -path '*/node_modules/*'",
        *("cd src && rg tokenizer", "cd docs; rg tokenizer ../src", "bash -lc 'rg -t js -T py tokenizer 2>/dev/null'"),
        *("rg --max-columns 200 tokenizer", "(cd docs && ls); rg tokenizer src", "cd docs; cd -; rg tokenizer src"),
        "rg -g '!node_modules' -g 'src/**' tokenizer 'ROOT'",
        ("PowerShell", {"command": "Get-ChildItem -Recurse -Filter *tokenizer*"}),
        ("PowerShell", {"command": "sls tokenizer src/*.js"}),
    ],
    ids=str,
)
def test_a_search_that_covers_the_file_earns_credit(gate, call):
    run(gate, call)
    verdict = gate.edit(FILE)
    assert not verdict.deny
    assert "has covered it" in verdict.context


NO_CREDIT = {
    "": ["rg tokenizers src", "rg detokenizer", "ls src", ("LS", {"path": "src"})],
    "excluded": [
        *("rg -t py tokenizer src", "rg -T js tokenizer", "rg -g '*.py' tokenizer", "rg -g '!src' tokenizer"),
        *("rg -g '!tokenizer*' x", "rg -t unheard tokenizer", "rg --ignore-file x tokenizer", "rg tokenizer $DIR"),
        *("grep -r --exclude-dir=src tokenizer .", "grep -r --exclude-from=x tokenizer .", "grep tokenizer src/*.py"),
        *("git grep tokenizer -- ':!src'", "fd tokenizer -e py", "find . -type d -name 'tokenizer*'"),
        "find . -path ./src -prune -o -name 'tokenizer*'",
        "find . -name 'tokenizer*' -not -path '*/src/*'",
        "rg tokenizer" + " -g '*.js'" * 33,
        "rg tokenizer -g " + "*" * 257,
        ("Grep", {"pattern": "tokenizer", "glob": "*.py"}),
        ("Glob", {"pattern": "**/tokenizer.py"}),
    ],
    "out-of-scope": [
        *("rg tokenizer docs", "rg tokenizer sr", "cd docs && rg tokenizer", "cd $X && rg tokenizer src"),
        *("grep tokenizer src", "find . -maxdepth 1 -name 'tokenizer*'", "(cd ..); rg tokenizer 'my project'"),
        ("Grep", {"pattern": "tokenizer", "path": "docs"}),
    ],
    "lookup": [
        ("Glob", {"pattern": "**/tokenizer.js"}),
        f"rg x {FILE}",
        "find . -name tokenizer.js",
        "fd tokenizer.js",
    ],
    "stdin-only": ["cat x | grep tokenizer", "cat x | rg tokenizer", "grep tokenizer", "rg tokenizer < x"],
    "not-a-search": [
        ("Read", {"file_path": FILE}),
        *(f"cat {FILE}", "echo rg tokenizer src", "true || rg tokenizer", "ls docs | xargs rg tokenizer"),
        *("rg tokenizer $(pwd)", "rg tokenizer `pwd`", "rg tokenizer src <(x)", "rg tokenizer src > >(x)"),
        *("rg tokenizer src <<E\nE", "rg tokenizer src #" + "x" * 8192),
    ],
}


@pytest.mark.parametrize(
    ("reason", "call"),
    [(reason, call) for reason in NO_CREDIT for call in NO_CREDIT[reason]],
    ids=lambda x: str(x)[:50],
)
def test_a_near_miss_is_denied_with_its_reason(gate, reason, call):
    run(gate, call)
    assert miss(gate.edit(FILE)) == reason


def test_the_closest_miss_is_the_one_named(gate):
    for call in ("rg tokenizer docs", "rg -t py tokenizer src", f"cat {FILE}"):
        run(gate, call)
    assert "Bash `rg -t py tokenizer src` did not count" in gate.edit(FILE).deny


@pytest.mark.parametrize("stem", ["index", "utils", "db"])
def test_a_common_or_short_name_earns_nothing(gate, stem):
    gate.file(f"src/{stem}.js")
    run(gate, f"rg {stem}")
    assert miss(gate.edit(f"src/{stem}.js")) == "generic-stem"


@pytest.mark.parametrize("name", ["a/parser.test.ts", "a/parser.spec.ts", "a/test_parser.py", "a/parser_test.go"])
def test_a_test_is_covered_by_a_search_for_its_subject(gate, name):
    gate.file(name)
    run(gate, "rg parser")
    assert not gate.edit(name).deny


@pytest.mark.parametrize("call", ["ls src", ("LS", {"path": "src"}), ("Glob", {"pattern": "src/*.js"})], ids=str)
def test_a_new_file_is_covered_by_a_look_at_its_own_folder(gate, call):
    run(gate, call)
    assert not gate.write("src/index.js").deny
    assert gate.write("src/deep/index.js").deny


@pytest.mark.parametrize("name", ["UserPromptSubmit", "PreCompact", "SessionStart"])
def test_a_new_turn_or_a_compaction_ends_the_credit(gate, name):
    gate.ran("Bash", SEARCH)
    gate.send(name)
    assert miss(gate.edit(FILE)) == ""


def test_a_search_of_another_turn_session_or_agent_earns_nothing(gate):
    gate.ran("Bash", SEARCH, turn_id="1")
    gate.ran("Bash", SEARCH, session="other")
    gate.ran("Bash", SEARCH, agent_id="child")
    assert miss(gate.edit(FILE, turn_id="2")) == ""


def test_after_a_cd_in_another_call_only_absolute_paths_count(gate):
    gate.file("src/lexer.js")
    for call in ("cd docs", "rg tokenizer src", "rg lexer 'ROOT/src'"):
        run(gate, call)
    assert miss(gate.edit(FILE)) == "out-of-scope"
    assert not gate.edit("src/lexer.js").deny


@pytest.mark.parametrize(
    ("ending", "counts"),
    [
        ({"end": "PostToolUseFailure"}, False),
        ({"outcome_known": False, "output": "rg: regex parse error:\n"}, False),
        ({"outcome_known": False, "output": "/bin/bash: line 1: rg: command not found\n"}, False),
        ({"outcome_known": False, "output": "src/a.js:1:import tokenizer\n"}, True),
        ({"outcome_known": False, "output": ""}, True),
    ],
)
def test_only_a_search_that_worked_counts_even_with_no_exit_code(gate, ending, counts):
    gate.ran("Bash", SEARCH, **ending)
    verdict = gate.edit(FILE)
    assert not verdict.deny if counts else miss(verdict) == "failed"


def test_a_search_that_is_still_running_is_of_the_same_batch(gate):
    gate.pre("Bash", SEARCH)
    assert miss(gate.edit(FILE)) == "same-batch"


def test_without_call_ids_a_finished_search_counts_while_its_repeat_runs(gate):
    gate.ran("Bash", SEARCH, call_id="")
    gate.pre("Bash", SEARCH, call_id="")
    assert not gate.edit(FILE, call_id="").deny


@pytest.mark.parametrize(("batch", "denied"), [("1", True), ("2", False)])
def test_a_batch_id_tells_batches_apart(gate, batch, denied):
    gate.ran("Bash", SEARCH, batch_id="1")
    assert bool(gate.edit(FILE, batch_id=batch).deny) == denied


def block(message, call_id):
    return {"message": {"id": message, "content": [{"type": "tool_use", "id": call_id}]}}


@pytest.mark.parametrize(
    ("records", "denied"),
    [
        ([block("m1", "S"), {"result": "S"}, block("m1", "E")], True),
        ([block("m1", "S"), {"result": "S"}, block("m2", "E")], False),
        ([{"call": "S"}, {"call": "E"}, {"result": "S"}], True),
        ([{"calls": ["S", "E"]}, {"result": "S"}], True),
        ([{"call": "S"}, {"result": "S"}, {"call": "E"}], False),
        ([{"other": "format"}], False),
    ],
)
def test_a_transcript_tells_batches_apart_even_if_it_is_written_late(gate, records, denied, monkeypatch):
    monkeypatch.setattr("harnessc_runtime.hooks.gateguard.batches._DEADLINES", {})
    transcript = gate.file("t.jsonl", "")
    gate.ran("Bash", SEARCH, call_id="S")
    writer = threading.Timer(0.02, transcript.write_text, ["".join(json.dumps(each) + "\n" for each in records)])
    writer.start()
    verdict = gate.edit(FILE, call_id="E", transcript=str(transcript))
    writer.join()
    assert miss(verdict) == "same-batch" if denied else not verdict.deny
