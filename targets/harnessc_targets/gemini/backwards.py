"""What people write for Gemini CLI, beyond what its tables write."""

from dataclasses import replace

from harnessc_targets.families.gemini_backwards import member

BACKWARDS = replace(member("gemini"), mcp_tool=r"mcp_(?P<server>[^_]+)_(?P<tool>.+)")
