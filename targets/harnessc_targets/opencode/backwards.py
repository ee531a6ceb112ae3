"""What people write for OpenCode, beyond what its tables write."""

from harnessc_targets.families.opencode.backwards import member

BACKWARDS = member("opencode")
