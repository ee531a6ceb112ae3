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
