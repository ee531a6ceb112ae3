"""MCP servers in the settings that Gemini CLI and Qwen Code share."""

import pytest

from tests.support import bundle_of
from tests.targets.emitted import codes, data, server


@pytest.fixture(params=["gemini", "qwen"])
def target(request):
    return request.param


def entry(tmp_path, target, scope="bundle", **settings):
    bundle = bundle_of(tmp_path, server(**settings) | {"lib/run.py": ""}, target, scope)
    return data(bundle, bundle.plan.layout.mcp).get("mcpServers", {}).get("srv"), codes(bundle)


def test_a_secret_stays_a_reference(tmp_path, target, monkeypatch):
    monkeypatch.setenv("API_TOKEN", "the-secret")
    settings = {"command": "serve", "args": ["--key", "${API_TOKEN}"], "env": {"KEY": "${API_TOKEN}"}, "timeout": 5000}
    assert entry(tmp_path, target, **settings) == (settings, set())


@pytest.mark.parametrize(
    ("target", "transport", "address"),
    [
        ("gemini", "http", {"type": "http", "url": "https://example.com"}),
        ("gemini", "sse", {"type": "sse", "url": "https://example.com"}),
        ("qwen", "http", {"httpUrl": "https://example.com"}),
        ("qwen", "sse", {"url": "https://example.com"}),
    ],
)
def test_a_remote_server_keeps_its_transport(tmp_path, target, transport, address):
    headers = {"headers": {"Authorization": "Bearer ${TOKEN}"}}
    assert entry(tmp_path, target, type=transport, url="https://example.com", **headers) == (address | headers, set())


def test_a_transport_that_is_lacking_drops_the_server(tmp_path, target):
    assert entry(tmp_path, target, type="ws", url="wss://example.com") == (None, {"dropped-kind"})


@pytest.mark.parametrize(
    ("target", "wanted", "lost"), [("gemini", "${LEVEL:-2}", set()), ("qwen", "${LEVEL}", {"approximated-variable"})]
)
def test_a_default_is_kept_only_where_it_is_understood(tmp_path, target, wanted, lost):
    assert entry(tmp_path, target, command="serve", args=["${LEVEL:-2}"]) == (
        {"command": "serve", "args": [wanted]},
        lost,
    )


def test_text_that_would_be_expanded_is_reported(tmp_path, target):
    assert entry(tmp_path, target, command="serve", args=["$price"])[1] == {"approximated-variable"}


@pytest.mark.parametrize(
    ("scope", "support", "project"),
    [
        ("bundle", "${extensionPath}/harnessc", "${workspacePath}"),
        ("project", "./.TARGET/harnessc/demo", "."),
        ("user", "${HOME}/.TARGET/harnessc/demo", "."),
    ],
)
def test_the_pack_and_the_project_are_named_as_each_layout_can(tmp_path, target, scope, support, project):
    args = ["${CLAUDE_PLUGIN_ROOT}/lib/run.py", "${CLAUDE_PROJECT_DIR}"]
    emitted, _ = entry(tmp_path, target, scope, command="python3", args=args)
    assert emitted["args"] == [f"{support.replace('TARGET', target)}/pack/demo/lib/run.py", project]
