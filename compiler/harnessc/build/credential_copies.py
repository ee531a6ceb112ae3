"""A bundle may carry a copy of a settings file that defines a server or hook which was not selected."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from harnessc.build.bundle import Bundle
from harnessc.checks.credentials import literal_credential
from harnessc.checks.literals import blanked
from harnessc.read.source import Source
from harnessc.read.syntax.hits import as_text
from harnessc_targets.emit.render import toml_text


def files_with_credentials(source: Source) -> dict[str, str]:
    """The text of each file in which a server or an `http` hook has one, whether it is enabled or not."""
    servers = tuple(replace(server, enabled=True) for server in source.pack.mcp_servers)
    paths = {found.location.path for found in literal_credential(replace(source.pack, mcp_servers=servers))}
    paths |= source.tree.partly_read  # No check has seen what was skipped there.
    return {path: as_text(source.tree.saved[path]) for path in paths if path.endswith((".json", ".jsonc", ".toml"))}


def with_blanked_copies(bundle: Bundle, texts: Mapping[str, str]) -> Bundle:
    """`texts` is what `files_with_credentials` gave. Nothing starts a server from such a copy."""
    copies = {
        path: file._replace(content=_blanked_file(texts[file.source], file.source))
        for path, file in bundle.files.items()
        if file.source in texts and file.data is None and as_text(file.content) == texts[file.source]
    }
    return replace(bundle, files={**bundle.files, **copies}) if copies else bundle


def _blanked_file(text: str, path: str) -> bytes:
    from harnessc.read.native.data import parse_data  # Few packs get here.

    data = _blanked_settings(parse_data(text, path).data)
    return (toml_text(data) if path.endswith(".toml") else json.dumps(data, indent=2) + "\n").encode()


def _blanked_settings(data: Any) -> Any:
    if isinstance(data, list):
        return [_blanked_settings(item) for item in data]
    if not isinstance(data, Mapping):
        return data
    is_server_or_http_hook = "url" in data or ("command" in data and data.get("type") != "command")
    return blanked(data) if is_server_or_http_hook else {key: _blanked_settings(item) for key, item in data.items()}
