import json

from harnessc_ir.export import export


def test_no_value_that_may_be_secret_is_kept(read_files):
    settings = {
        "env": {"TOKEN": "hunter2"},
        "sandbox": {"enabled": True, "network": {"proxy": "hunter2"}},
        "allowedMcpServers": [{"serverCommand": ["db", "--password", "hunter2"]}],
        "deniedMcpServers": [{"serverUrl": "https://example.com/?key=hunter2"}],
        "allowedHttpHookUrls": ["https://example.com/hunter2"],
    }
    pack = read_files({".claude/settings.json": json.dumps(settings), "CLAUDE.md": "Text.\n"}).pack
    assert [field.key for field in pack.settings if field.value] == list(settings)
    assert "hunter2" not in json.dumps(export(pack))


def test_each_permission_has_its_effect_grant_and_line(read_files):
    lists = {
        "allow": ["Bash(git log:*)"],
        "deny": ["WebFetch", 7, "Read(./a (1))"],
        "ask": "Edit",
        "defaultMode": "plan",
    }
    pack = read_files(
        {".claude/settings.json": json.dumps({"permissions": lists}, indent=1), "CLAUDE.md": "Text.\n"}
    ).pack
    assert [(each.effect, each.grant.tool, each.grant.scope, each.location.line) for each in pack.permissions] == [
        ("deny", "WebFetch", "", 7),
        ("deny", "Read", "./a (1)", 9),
        ("ask", "Edit", "", 11),
        ("allow", "Bash", "git log:*", 4),
    ]
