"""All that is known about each harness, one folder each, and the emit code that they share."""

from importlib import import_module

TYPE_CHECKING = False
if TYPE_CHECKING:
    from harnessc_targets.spec.target import Target

# Bundle name to the module that defines its TARGET. Modules load on first use, so a build pays only for its targets.
TARGETS = {
    "claude": "claude",
    "codex": "codex",
    "opencode": "opencode",
    "gemini": "gemini",
    "cursor": "cursor",
    "pi": "pi",
    "pi-core": "pi.core",
    "copilot": "copilot",
    "qwen": "qwen",
    "hermes": "hermes",
}


def load_target(name: str) -> "Target":
    target: Target = import_module(f"{__name__}.{TARGETS[name]}").TARGET
    return target
