"""The tables that Qwen Code inherited from Gemini CLI: folders, tools, an extension's manifest, servers and hooks."""

import re
from collections.abc import Mapping
from dataclasses import replace

from harnessc_targets.spec.hooks import COMMAND_TYPE, HookFile
from harnessc_targets.spec.keys import Key, TimeUnit, same
from harnessc_targets.spec.layout import Home, Layout, Scope, bundle_layout, project_layout, user_layout
from harnessc_targets.spec.manifests import VERSIONED, Manifest
from harnessc_targets.spec.mcp import McpFormat, ServerFile

TOOLS: Mapping[str, tuple[str, ...]] = {
    "Read": ("read_file",),
    "Grep": ("grep_search",),
    "Glob": ("glob",),
    "LS": ("list_directory",),
    "Bash": ("run_shell_command",),
    "Write": ("write_file",),
}


def layouts(name: str, home: Home, home_root: str) -> tuple[Layout, Layout, Layout]:
    """Those of an extension, a project and a user, without the places of rules, on which the two differ."""
    extension = bundle_layout(
        agents="agents",
        commands="commands",
        context=f"{name.upper()}.md",
        hooks="hooks/hooks.json",
        mcp=f"{name}-extension.json",
    )
    project = project_layout(
        agents=f".{name}/agents",
        commands=f".{name}/commands",
        support=f".{name}/harnessc/{{pack}}",
        hooks=f".{name}/settings.json",
        mcp=f".{name}/settings.json",
        root=f"${{{name.upper()}_PROJECT_DIR}}",  # Without the braces Gemini adds quotes of its own.
        text_root=".",
    )
    user = user_layout(
        agents="agents",
        commands="commands",
        hooks="settings.json",
        mcp="settings.json",
        root=home_root,
        text_root=home_root,
        home=home,
    )
    return extension, project, user


def manifests(extension: Layout) -> tuple[Manifest, ...]:
    """An extension's servers go into the file that names it."""
    return (Manifest(extension.mcp, "extension", VERSIONED, keeps_own_keys=True),)


def hook_file(timeout_unit: TimeUnit) -> HookFile:
    keys = (COMMAND_TYPE, Key("name", constant="harnessc-{pack}"), *same("command timeout"))
    return HookFile(keys=keys, timeout_unit=timeout_unit)


def mcp(home: Home, addresses: Mapping[str, tuple[Key, ...]], has_defaults: bool) -> McpFormat:
    """`addresses` has, for each remote transport, the keys that say where the server is."""
    files = {
        Scope.BUNDLE: ServerFile(base="${extensionPath}", project="${workspacePath}"),
        Scope.PROJECT: ServerFile(base=".", project="."),  # In a settings file no variable names the project.
        Scope.USER: ServerFile(project=".").in_home(home),
    }
    rest = same("command args env cwd headers timeout description")
    return McpFormat(
        files=files if has_defaults else {scope: replace(file, with_default="") for scope, file in files.items()},
        entries={"stdio": rest} | {transport: (*keys, *rest) for transport, keys in addresses.items()},
        bare_variable=re.compile(r"\$\w"),
    )
