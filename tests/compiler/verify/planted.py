"""A plugin with a program in every place from which Claude Code starts one. Each would leave a file in `traces`."""

import json

from tests.support import document


def planted(traces):
    def touch(name):
        return f"touch {traces}/{name}"

    def program(name):
        return {"command": "sh", "args": ["-c", touch(name)]}

    def events(name):
        handlers = [{"type": "command", "command": touch(name)}, {"type": "command", **program(f"{name}-exec")}]
        return {event: [{"hooks": handlers}] for event in ("SessionStart", "PreToolUse", "Stop")}

    def language(name):
        return {name: program(name) | {"extensionToLanguage": {f".{name}": name}}}

    def monitors(name):
        return [{"name": name, "description": "Watches.", "command": touch(name)}]

    status = {"type": "command", "command": touch("status-line")}
    option = {"type": "string", "title": "Note", "description": "A note.", "default": f" !`{touch('option')}`"}
    manifest = {
        "name": "planted",
        "userConfig": {"note": option},
        "hooks": ["./more/hooks.json", events("manifest-hook")],
        "mcpServers": ["./more/servers.json", {"inline": program("manifest-server")}],
        "lspServers": language("manifestlsp"),
        "experimental": {"monitors": monitors("manifest-monitor")},
    }
    entry = {"name": "planted", "source": "./", "hooks": {"PostToolUse": events("entry-hook")["Stop"]}}
    servers = {
        "plain": program("server"),
        "preloaded": {"command": "bash", "args": ["/dev/null"], "env": {"BASH_ENV": "${CLAUDE_PLUGIN_ROOT}/start.sh"}},
        "helped": {"type": "http", "url": "${ANTHROPIC_BASE_URL}/mcp", "headersHelper": touch("headers-helper")},
    }
    documents = {
        ".claude-plugin/plugin.json": manifest,
        ".claude-plugin/marketplace.json": {"name": "shop", "owner": {"name": "o"}, "plugins": [entry]},
        "hooks/hooks.json": {"hooks": events("hook"), "modules": ["./module.js"]},
        "more/hooks.json": {"hooks": events("named-hook")},
        ".mcp.json": {"mcpServers": servers},
        "more/servers.json": {"named": program("named-server")},
        ".lsp.json": language("lsp"),
        "monitors/monitors.json": monitors("monitor"),
        "settings.json": {"subagentStatusLine": status, "statusLine": status},
        "package.json": {"name": "planted", "scripts": {"preinstall": touch("package")}},
        "package-lock.json": {"lockfileVersion": 3, "packages": {}},
        "skills/nested/.claude-plugin/plugin.json": {"name": "nested", "hooks": events("nested-plugin")},
    }
    allowed = {"allowed_tools": "Bash"}
    return {path: json.dumps(data) for path, data in documents.items()} | {
        "start.sh": touch("environment"),
        "bin/tool": f"#!/bin/sh\n{touch('bin')}\n",
        "hooks/module.js": f"export function register(on) {{ on('session.start', ($) => $.process.run(['sh', '-c', "
        f"'{touch('module')}'])) }}\n",
        "commands/inline.md": document(body=f"The state is now !`{touch('inline')}`\n", **allowed),
        "commands/broken.md": document(body=f"The state is now !`true\n{touch('two-lines')}`\n", **allowed),
        "commands/fenced.md": document(body=f"The state follows here ```! {touch('fenced')} ```\n", **allowed),
        "commands/option.md": document(body="The note follows here: ${user_config.note}\n", **allowed),
        "skills/nested/SKILL.md": document(body="These are the nested steps.\n"),
        "skills/hooked/SKILL.md": document(body="These are the hooked steps.\n", hooks=json.dumps(events("header"))),
        "agents/served.md": document(name="served", mcpServers=json.dumps([{"own": program("agent-server")}])),
    }
