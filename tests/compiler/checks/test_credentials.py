import json

import pytest

from harnessc.checks.credentials import holds_credential
from harnessc.read import read
from harnessc_targets.spec.layout import Scope
from tests.compiler.checks.cases import TOKEN, hooks, write
from tests.support import bundle_of, document, run

VALUE = "zq7w"
URL = "https://host.test/mcp"
# The settings, and the variable that the error suggests.
WRITTEN_OUT = [
    ({"env": {"DB_PASSWORD": VALUE}}, "DB_PASSWORD"),
    ({"env": {"PGPASSWORD": f"pa$${VALUE} x"}}, "PGPASSWORD"),
    ({"env": {"STRIPE_KEY": VALUE}}, "STRIPE_KEY"),
    ({"env": {"API_KEY_PROD": VALUE * 4}}, "API_KEY_PROD"),
    ({"env": {"ANY": f"{TOKEN}{VALUE}"}}, "ANY"),
    ({"env": {"DB_PASSWORD": f"${{DB:-{VALUE}}}"}}, "DB_PASSWORD"),
    ({"env": {"DB": f"${{DB_PASSWORD:-{VALUE}}}"}}, "DB_PASSWORD"),
    ({"env": {"DATABASE_URL": f"postgres://u:{VALUE}@host/db"}}, "DB_PASSWORD"),
    ({"env": {"DSN": f"Server=a;User Id=b;Password={VALUE};"}}, "DB_PASSWORD"),
    ({"env": {"HEADERS": json.dumps({"Authorization": f"Bearer {VALUE}"})}}, "DB_TOKEN"),
    ({"args": [f"postgres://u:{VALUE}@host"]}, "DB_PASSWORD"),
    ({"args": [f"${{URL:-postgres://u:{VALUE}@host}}"]}, "DB_PASSWORD"),
    ({"args": ["--api-key", VALUE]}, "DB_API_KEY"),
    ({"args": ["--api-key", f"${{K:-{VALUE}}}"]}, "DB_API_KEY"),
    ({"args": ["--password", f"a'b {VALUE}"]}, "DB_PASSWORD"),
    ({"args": [f"--password=ab {VALUE}"]}, "DB_PASSWORD"),
    ({"args": [f"--token={VALUE}"]}, "DB_TOKEN"),
    ({"args": ["run", "-e", f"TOKEN={VALUE}"]}, "TOKEN"),
    ({"args": ["--header", f"Authorization: Bearer {VALUE}"]}, "DB_TOKEN"),
    ({"args": ["-c", f"serve --token {VALUE}"]}, "DB_TOKEN"),
    ({"command": "redis-cli", "args": ["-h", "db", "-a", VALUE]}, "DB_PASSWORD"),
    ({"command": "/usr/bin/mysql", "args": [f"-p{VALUE}"]}, "DB_PASSWORD"),
    ({"args": ["--dsn", f"root:{VALUE}@tcp(db:3306)/app"]}, "DB_PASSWORD"),
    ({"command": "mcp-mysql", "args": ["-u", "root", "-p", VALUE]}, "DB_PASSWORD"),
    ({"env": {"DATABASE_URL": f"jdbc:oracle:thin:app/{VALUE}@db:1521/x"}}, "DB_PASSWORD"),
    ({"url": f"{URL}/s/{(VALUE + 'Qp') * 8}/mcp"}, "DB_TOKEN"),
    ({"command": f"serve --token {VALUE}"}, "DB_TOKEN"),
    ({"url": f"{URL}?a=1&api_key={VALUE}&b=2"}, "DB_API_KEY"),
    ({"url": f"{URL}?key={VALUE * 4}"}, "DB_KEY"),
    ({"url": f"https://u:{VALUE}@host.test"}, "DB_PASSWORD"),
    ({"url": URL, "headers": {"Authorization": f"Bearer {VALUE}"}}, "DB_TOKEN"),
    ({"url": URL, "headers": {"X-Api-Key": VALUE}}, "DB_API_KEY"),
    ({"url": URL, "oauth": {"clientId": "a", "clientSecret": VALUE}}, "DB_CLIENT_SECRET"),
]
STAND_INS = ["", "${T}", "${T:-}", "$T", "YOUR_KEY_HERE", "<token>", "{{ token }}", "ghp_xxxx", "sk-...", "changeme"]
HARMLESS = [
    *({"env": {"API_KEY": value}, "args": ["--token", value, f"--token={value}"]} for value in STAND_INS),
    *({"url": URL, "headers": {"Authorization": f"Bearer {value}"}} for value in STAND_INS),
    {"env": {"MAX_TOKENS": 4096, "KEY_FILE": "/path", "AUTH_MODE": "oauth", "JIRA_PROJECT_KEY": "AB", "PWD": "/a"}},
    {"env": {"SSH_KEY": "~/.ssh/id", "USE_TOKEN": True, "TOKEN_URL": URL, "API_KEY": "op://vault/item/key"}},
    {"env": {"GOOGLE_APPLICATION_CREDENTIALS": "keys/account-1.json", "AWS_ACCESS_KEY_ID": "${ID}"}},
    {"args": ["run", "-p", "80:80", "-e", "GITHUB_TOKEN", "image", "--auth", "oauth", "--token-env", "T"]},
    {"command": "mcp-db", "args": ["-u", "root", "-p", "3306", "root:${PW}@tcp(db:3306)/app"]},
    {"url": f"{URL}/servers/a-long-name-of-a-server-in-version-2/mcp"},
    {"args": ["postgres://u:${PW}@host", "postgres://user:password@host", "--header", "Authorization:${AUTH}"]},
    {"url": f"{URL}?token=${{T}}&page=2", "oauth": {"clientId": "1234567890.abcdef"}, "description": "Token: optional"},
]


def servers(settings, path=".mcp.json"):
    server = settings if "url" in settings else {"command": "serve"} | settings
    return {path: json.dumps({"mcpServers": {"db": server}}, indent=1), "agents/a.md": document()}


def errors(tmp_path, files, *options):
    result = run("check", write(tmp_path / "demo", files), "--target=claude", "--format=json", *options)
    assert VALUE not in result.output
    return [found for found in json.loads(result.stdout)["diagnostics"] if found["severity"] == "error"]


@pytest.mark.parametrize(("settings", "variable"), WRITTEN_OUT)
def test_a_credential_in_a_server_is_an_error_that_shows_the_variable(tmp_path, settings, variable):
    (error,) = errors(tmp_path, servers(settings))
    assert (error["code"], error["path"], error["line"]) == ("literal-credential", ".mcp.json", 3)
    assert f"${{{variable}}}" in error["help"]


@pytest.mark.parametrize("settings", HARMLESS)
def test_references_placeholders_and_other_settings_pass(tmp_path, settings):
    assert errors(tmp_path, servers(settings)) == []
    assert not holds_credential(read(str(tmp_path / "demo")).only_source().pack)


HTTP_HOOK = {"type": "http", "url": URL, "headers": {"Authorization": f"Bearer {VALUE}"}}
INLINE = {"db": {"command": "serve", "args": ["--api-key", VALUE]}}
ELSEWHERE = [
    {"agents/a.md": document(mcpServers=json.dumps(["other", INLINE]))},
    {"agents/a.md": document(mcpServers=f"\n  db:\n    command: redis-cli\n    args:\n      - -a\n      - {VALUE}")},
    {"agents/a.md": document(hooks=json.dumps({"Stop": [{"hooks": [HTTP_HOOK]}]}))},
    {"hooks/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [HTTP_HOOK]}]}})},
]


@pytest.mark.parametrize("files", ELSEWHERE)
def test_a_credential_in_a_header_or_an_http_hook_is_an_error(tmp_path, files):
    assert [(error["code"], error["path"]) for error in errors(tmp_path, files)] == [("literal-credential", *files)]


def test_the_error_stops_a_build_and_cannot_be_accepted(tmp_path):
    files = servers(WRITTEN_OUT[0][0]) | {"pack.yaml": "accept:\n  - code: literal-credential\n    reason: Known.\n"}
    result = run("build", write(tmp_path / "demo", files), "--out", tmp_path / "out")
    assert result.exit_code == 1 and not (tmp_path / "out").exists()
    assert result.output.count("error[literal-credential]") == 1 and VALUE not in result.output


def test_the_error_belongs_to_a_server_that_is_selected(tmp_path):
    assert errors(tmp_path / "left", servers(WRITTEN_OUT[0][0]), "--without", "mcp:db") == []
    catalogue = servers(WRITTEN_OUT[0][0], "mcp-configs/mcp-servers.json")
    assert errors(tmp_path, catalogue) == []
    assert len(errors(tmp_path, catalogue, "--mcp", "db")) == 1


@pytest.mark.parametrize("path", [".claude-plugin/plugin.json", "mcp-configs/mcp-servers.json"])
def test_a_carried_file_takes_along_no_credential_of_a_server_that_is_left_out(tmp_path, path):
    files = hooks(command=f"cat ${{CLAUDE_PLUGIN_ROOT}}/{path}")
    files[path] = json.dumps({"name": "demo", "mcpServers": INLINE})
    bundle = bundle_of(tmp_path, files, "codex", exclude=("mcp:db",))
    assert any(file.source == path for file in bundle.files.values())
    assert [path for path, file in bundle.files.items() if VALUE.encode() in file.content] == []


def test_only_the_user_scope_may_have_a_copy(tmp_path):
    files = servers(WRITTEN_OUT[0][0])
    assert holds_credential(bundle_of(tmp_path, files, "codex", Scope.USER).plan.pack)
    with pytest.raises(AssertionError, match="literal-credential"):
        bundle_of(tmp_path, files, "codex", Scope.PROJECT)


COMMAND_HOOK = {"type": "command", "command": f"notify --token {VALUE}"}
SHOWN = [
    *(servers(settings) for settings, _ in WRITTEN_OUT),
    *ELSEWHERE,
    {"hooks/hooks.json": json.dumps({"hooks": {"Stop": [{"hooks": [COMMAND_HOOK]}]}})},
]


@pytest.mark.parametrize("files", SHOWN)
def test_no_command_shows_a_credential(tmp_path, files):
    pack, page = write(tmp_path / "demo", files), tmp_path / "page.html"
    report = ["report", "--target=claude", "--target=codex", "--out", page]
    for command in (["ir"], ["hooks", "list", "--format=json"], ["list", "--target=claude", "--format=json"], report):
        result = run(*command, pack)
        assert result.exit_code == 0 and VALUE not in result.output
    assert "[REDACTED]" in page.read_text() and VALUE not in page.read_text()


def test_the_ir_shows_no_credential_of_a_projects_settings(tmp_path):
    allowed = ["Bash(git log:*)", f"Bash(curl -H 'Authorization: Bearer {TOKEN}{VALUE}':*)"]
    settings = {"permissions": {"allow": allowed}, "env": {"DB_PASSWORD": VALUE}}
    files = {".claude/settings.json": json.dumps(settings), ".claude/agents/a.md": document()}
    result = run("ir", write(tmp_path / "demo", files))
    assert VALUE not in result.output
    assert json.loads(result.stdout)["permissions"][0]["grant"]["scope"] == "git log:*"


@pytest.mark.parametrize("before", ['"--api-key"', '"redis-cli",\n"-a"'])
def test_an_excerpt_is_left_out_when_the_lines_above_make_it_a_credential(tmp_path, before):
    (error,) = errors(tmp_path, {".mcp.json": f'{{"db": {{"command": "x", "args": [\n{before},\n"{VALUE}" "b"]}}}}'})
    assert error["line"] > 2 and error["excerpt"] == ""
