"""`manifest.json`, which the compiler writes beside `hook.py` to say what a bundle's hooks are.

    version     VERSION
    harness     the target's name
    pack        the pack's name
    plugin      its name as a plugin, where that is another
    hooks       {event: [hook]}, in source order. A hook has `id` and perhaps `matcher` (for Python), then either
                `builtin` and `profiles`, or `command` and perhaps `args`, `timeout` (seconds), `async`, `if`
    agents      {name: {"allow": [[tool, scope]] or null, "deny": [[tool, scope]]}}, the policies enforced by hook
    permissions {"deny": [rule], "ask": [rule]}. A rule has `rule` and `file`, and perhaps `as` (it in this harness's
                names), `except` (paths), `only_reading`, and `asked_as` (what the harness's own rule asks about)
    native_rules  the file of the harness's own `ask` rules, without which `asked_as` does not count
    hook_rules  [{"name": file name, "text": its text}], the hookify rules that the pack ships
    scoped_rules  [{"file", "globs", perhaps "skill" and "own_in"}], the rules that `hooks/first_touch.py` delivers
    options     {variable: default}, for the plugin's options that have a default
    source_names  {"agents": {name: Claude Code's}, "servers": {how its tools' names start: how they do there}}
    context     the file of always-on rules, delivered at session start
    pack_root   the carried pack, which foreign hooks know as CLAUDE_PLUGIN_ROOT
    project     in a project install, the project's root
    setup       the file `ecc/setup.json` of this bundle or install

Paths are relative to the manifest's folder. Keys after `hooks` are left out when there is nothing to say.
"""

from __future__ import annotations

import json
import os

from harnessc_runtime.lib import Any
from harnessc_runtime.lib.state import NewerFormat, read_bytes

VERSION = 1
FILE = "manifest.json"


def load(root: str) -> dict[str, Any]:
    path = os.path.join(root, FILE)
    manifest: dict[str, Any] = json.loads(read_bytes(path))
    if manifest["version"] > VERSION:
        raise NewerFormat(f"{path} has format {manifest['version']}, and this runtime reads up to {VERSION}: rebuild")
    return manifest
