"""OpenCode asks for no trust, and reads its settings from several files."""

from harnessc_targets.spec.host import Host

HOST = Host(
    program="opencode",
    merged_settings={
        ".opencode/opencode.json": ("opencode.json", "opencode.jsonc", ".opencode/opencode.jsonc"),
        "opencode.json": ("opencode.jsonc",),
    },
)
