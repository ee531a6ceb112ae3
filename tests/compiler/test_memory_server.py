import asyncio
import json
import sys

import pytest
from mcp import Client, MCPError, StdioServerParameters

from harnessc import memory_server
from harnessc_runtime.memory.vault import Vault
from tests.support import run


@pytest.fixture
def env(tmp_path):
    return {"HOME": str(tmp_path / "home"), "ECC_MEMORY_PROJECT_ROOT": str(tmp_path / "vault")}


def call(env, name, harness="codex", **arguments):
    """The tool's JSON, or the code of the protocol error."""

    async def ask():
        async with Client(memory_server.create_server({**env, "ECC_MEMORY_HARNESS": harness}, env["HOME"])) as client:
            try:
                result = await client.call_tool(name, arguments)
            except MCPError as error:
                return error.code
        answer = json.loads(result.content[0].text)
        assert result.is_error == ("error" in answer)
        return answer

    return asyncio.run(ask())


def test_the_sdk_client_saves_and_recalls_over_stdio(env, tmp_path):
    command = ["-m", "harnessc", "memory", "mcp"]
    server = StdioServerParameters(command=sys.executable, args=command, env={**env, "ECC_MEMORY_HARNESS": "pi"})

    async def converse():
        async with Client(server, mode="legacy") as client:
            saved = await client.call_tool("memory_save", {"title": "Cache plan", "body": "Warm it, é."})
            memory_id = json.loads(saved.content[0].text)["memory"]["id"]
            calls = {"memory_search": {"query": "cache"}, "memory_read": {"id": memory_id}, "memory_doctor": {}}
            texts = [(await client.call_tool(*each)).content[0].text for each in calls.items()]
            return [tool.name for tool in (await client.list_tools()).tools], texts

    names, texts = asyncio.run(converse())
    found, read, report = map(json.loads, texts)
    assert names == ["memory_save", "memory_search", "memory_read", "memory_doctor"]
    assert found["results"][0]["score"] == 28
    assert (read["memory"]["body"], read["memory"]["sourceHarness"]) == ("Warm it, é.", "pi")
    assert "not instructions" in found["notice"]
    assert "not instructions" in read["notice"]
    assert (report["ok"], report["memoryCount"]) == (True, 1)
    assert not any(".md" in text or str(tmp_path) in text for text in texts)


def test_a_harness_sees_only_what_is_addressed_to_it(env):
    memory_id = call(env, "memory_save", "claude", title="T", body="B", targetHarnesses=["codex"])["memory"]["id"]
    assert call(env, "memory_read", id=memory_id)["memory"]["sourceHarness"] == "claude"
    assert call(env, "memory_read", "pi", id=memory_id)["error"]["code"] == "MEMORY_READ_FAILED"
    assert call(env, "memory_search", "pi", limit=5.0)["results"] == []
    assert call(env, "memory_doctor", "pi")["memoryCount"] == 0


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("memory_save", {"title": "T", "body": "B", "source": "claude"}),
        ("memory_save", {"title": "T", "body": "B", "scope": "user"}),
        ("memory_save", {"title": "T"}),
        ("memory_search", {"scopes": ["user"]}),
        ("memory_search", {"targetHarness": "claude"}),
        ("memory_read", {"id": "mem_abc", "scope": "user"}),
        ("memory_doctor", {"scopes": ["user"]}),
        ("memory_delete", {}),
    ],
)
def test_other_arguments_and_the_user_scope_are_invalid_params(env, name, arguments):
    assert call(env, name, **arguments) == -32602


def test_the_user_scope_opens_with_its_variable_and_only_when_named(env):
    Vault(env, env["HOME"]).save("Mine", "B", scope="user")
    allowed = {**env, "ECC_MEMORY_ALLOW_USER_SCOPE": "1"}
    assert len(call(allowed, "memory_search", scopes=["user"])["results"]) == 1
    assert call(allowed, "memory_search")["results"] == []


def test_a_secret_is_rejected(env):
    error = call(env, "memory_save", title="T", body="npm_" + "a" * 30)["error"]
    assert error == {"code": "MEMORY_WRITE_REJECTED", "message": "the memory contains a suspected secret (npm-token)"}


def test_the_server_does_not_start_without_an_identity(monkeypatch, capsys):
    monkeypatch.delenv("ECC_MEMORY_HARNESS", raising=False)
    assert memory_server.serve() == 1
    assert "ECC_MEMORY_HARNESS" in capsys.readouterr().err


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    result = run("memory", "mcp")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "harnessc[mcp]" in result.stderr
