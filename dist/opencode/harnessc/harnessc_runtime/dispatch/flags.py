"""Which hooks are switched on: the master switch, the profile and the disabled ids, with ECC's names and meaning."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from harnessc_runtime.dispatch import catalogue
from harnessc_runtime.lib import Any, state

PROFILES = ("minimal", "standard", "strict")
DEFAULT_PROFILES = ("standard", "strict")
_ON = ("1", "true", "yes", "on")
_OFF = ("0", "false", "no", "off")

# ECC registers these hooks under one id and checks another at run time. Either switches them off.
_ALIASES = {
    "post:skill:track-failure": "post:skill:track",
    "pre:observe:continuous-learning": "pre:observe",
    "post:observe:continuous-learning": "post:observe",
}


class Flags:
    """The settings in force. For each, the first source that is set wins; a bad value gives the default."""

    DRY_RUN = "ECC_DRY_RUN is set"

    def __init__(self, env: Mapping[str, str], own_setup: str = "") -> None:
        self.problems: list[str] = []
        self._env = env
        self._setup_path = _setup_path(env, own_setup)
        self._setup = self._read_setup() if self._setup_path else {}
        self.enabled = self._choose("ECC_HOOKS_ENABLED", "HOOKS_ENABLED", "enabled", _ON + _OFF, "on") in _ON
        self.profile = self._choose("ECC_HOOK_PROFILE", "HOOK_PROFILE", "profile", PROFILES, "standard")
        self.disabled = {item.strip().lower() for item in env.get("ECC_DISABLED_HOOKS", "").split(",")}

    def why_off(self, hook: Mapping[str, Any]) -> str:
        """Why this hook of the manifest must not run, or "" if it should."""
        if hook.get("builtin") == catalogue.PERMISSIONS:
            return ""
        hook_id = hook["id"].lower()
        if hook_id in self.disabled or _ALIASES.get(hook_id) in self.disabled:
            return "it is in ECC_DISABLED_HOOKS"
        if hook.get("builtin") in catalogue.STAND_INS:
            return ""
        if not self.enabled:
            return "hooks are switched off"
        recording = self._env.get(catalogue.RECORDING_VARIABLE, "").strip().lower()
        if recording in _OFF and hook.get("builtin") in catalogue.RECORDERS:
            return f"{catalogue.RECORDING_VARIABLE} is off"
        if self.profile not in hook.get("profiles", PROFILES):
            return f"it is not in the {self.profile} profile"
        return self.DRY_RUN if self._env.get("ECC_DRY_RUN") == "1" else ""

    def _choose(self, variable: str, option: str, key: str, valid: tuple[str, ...], default: str) -> str:
        sources = (
            (variable, self._env.get(variable)),
            (f"the plugin option {option.lower()}", self._env.get(f"CLAUDE_PLUGIN_OPTION_{option}")),
            (f"hooks.{key} in {self._setup_path}", self._setup.get(key)),
        )
        source, given = next(((source, given) for source, given in sources if given is not None), ("", ""))
        value = str(given).strip().lower()
        if value and value not in valid:
            self.problems.append(f"harnessc: {source} is {given!r}, not one of {', '.join(valid)}. Using {default}.")
        return value if value in valid else default

    def _read_setup(self) -> dict[str, Any]:
        try:
            return dict(json.loads(state.read_text(self._setup_path)).get("hooks", {}))
        except (OSError, ValueError, AttributeError, TypeError) as error:
            self.problems.append(f'harnessc: ignoring {self._setup_path}, which is not {{"hooks": {{...}}}}: {error}')
            return {}


def _setup_path(env: Mapping[str, str], own_setup: str) -> str:
    def under(folder: str) -> str:
        return os.path.join(state.expand_home(folder.strip(), env), "ecc", "setup.json") if folder.strip() else ""

    named = env.get("ECC_HOOK_CONFIG", "").strip()
    usual = (
        under(env.get("CLAUDE_PLUGIN_ROOT", "")),
        under(env.get("ECC_PLUGIN_ROOT", "")),
        own_setup,
        under(env.get("CLAUDE_CONFIG_DIR") or "~/.claude"),
    )
    return next(filter(os.path.isfile, [state.expand_home(named, env)] if named else usual), "")
