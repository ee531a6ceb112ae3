"""The tables that Qwen Code inherited from Gemini CLI: an extension's manifest, its servers and its hooks."""

import re
from collections.abc import Mapping
from dataclasses import replace

from harnessc_targets.spec.hooks import COMMAND_TYPE, HookFile
from harnessc_targets.spec.keys import Key, TimeUnit, same
from harnessc_targets.spec.layout import Home, Layout, Scope
from harnessc_targets.spec.manifests import IDENTITY, Manifest
from harnessc_targets.spec.mcp import McpFormat, ServerFile


def manifests(layouts: Mapping[Scope, Layout]) -> tuple[Manifest, ...]:
    """An extension's servers go into the file that names it."""
    return (Manifest(layouts[Scope.BUNDLE].mcp, "extension", IDENTITY),)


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
