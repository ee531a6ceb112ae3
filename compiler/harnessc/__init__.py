"""Compile one pack for every coding-agent harness. The names in `__all__` are public; all else is private."""

import sys
from importlib import import_module
from types import ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harnessc.api import build, check, load
    from harnessc_ir import Agent, Command, Diagnostic, Hook, Location, Loss, McpServer, Pack, Rule, Skill, ToolGrant

__all__ = [
    "Agent",
    "Command",
    "Diagnostic",
    "Hook",
    "Location",
    "Loss",
    "McpServer",
    "Pack",
    "Rule",
    "Skill",
    "ToolGrant",
    "build",
    "check",
    "load",
]


class _Package(ModuleType):
    def __getattr__(self, name: str) -> object:
        """Loaded on first use, since the command line starts by importing this package."""
        if name not in __all__:
            raise AttributeError(f"module 'harnessc' has no attribute '{name}'")
        return getattr(import_module("harnessc.api" if name.islower() else "harnessc_ir"), name)

    def __setattr__(self, name: str, value: object) -> None:
        """Importing the folder `build/` would otherwise put it in the place of the function `build`."""
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
