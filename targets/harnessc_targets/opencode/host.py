"""OpenCode asks for no trust, and reads its settings from several files."""

from harnessc_targets.spec.host import Host
from harnessc_targets.spec.outputs import Fragment

HOST = Host(
    program="opencode",
    merged_settings={
        ".opencode/opencode.json": ("opencode.json", "opencode.jsonc", ".opencode/opencode.jsonc"),
        "opencode.json": ("opencode.jsonc",),
    },
    personal_settings={".opencode/opencode.json": ".opencode/opencode.jsonc"},
    skill_switch=lambda name: Fragment(".opencode/opencode.json", {"permission": {"skill": {name: "deny"}}}, depth=3),
)
