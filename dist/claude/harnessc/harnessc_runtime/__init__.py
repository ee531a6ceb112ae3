"""The library that bundles carry: hook dispatcher, built-in hooks, memory and instincts.

It runs before every tool call, on whatever Python 3.9+ the user has, so it uses the standard library only. On the hook
path it avoids dataclasses, pathlib, typing and subprocess, which together triple the start-up time. So `Any` comes
from `lib`, and `if TYPE_CHECKING` holds only what would otherwise load a module that the call may not need.

A folder imports only from those after it: dispatch; hooks; permissions, instincts and memory; shell; lib.
"""
