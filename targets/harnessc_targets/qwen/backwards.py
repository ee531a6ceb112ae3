"""What people write for Qwen Code, beyond what its tables write."""

from dataclasses import replace

from harnessc_ir import Kind
from harnessc_targets.families.gemini_backwards import member

BACKWARDS = replace(member("qwen"), suffixes={Kind.COMMAND: (".toml",)})
