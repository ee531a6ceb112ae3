"""Where instincts and observations live. This is on the path of every tool call, so it only joins names."""

from __future__ import annotations

import os
from collections.abc import Mapping

from harnessc_runtime.lib import state

GLOBAL = "global"


def base(env: Mapping[str, str]) -> str:
    chosen, data = env.get("CLV2_HOMUNCULUS_DIR", ""), env.get("XDG_DATA_HOME", "")
    if os.path.isabs(chosen):
        return chosen
    usual = os.path.join(state.user_home(env), ".local", "share")
    return os.path.join(data if os.path.isabs(data) else usual, "ecc-homunculus")


def legacy_base(env: Mapping[str, str]) -> str:
    return os.path.join(state.user_home(env), ".claude", "homunculus")


class Project:
    """One project's part of the store or, with the default id, the global part."""

    def __init__(self, base: str, id: str = GLOBAL, name: str = GLOBAL, root: str = "", remote: str = "") -> None:
        self.base = base
        self.id = id
        self.name = name
        self.root = root
        self.remote = remote

    @property
    def is_global(self) -> bool:
        return self.id == GLOBAL

    @property
    def folder(self) -> str:
        return self.base if self.is_global else os.path.join(self.base, "projects", self.id)

    def path(self, *names: str) -> str:
        return os.path.join(self.folder, *names)
