"""OpenCode, whose tables are its family's."""

from harnessc_targets.families.opencode import member

TARGET = member("opencode", "OpenCode", proved_with="1.19.5", schema_url="https://opencode.ai/config.json")
