"""What a project's settings deny, ask about or allow."""

from dataclasses import dataclass
from enum import StrEnum

from harnessc_ir.diagnostics import Location
from harnessc_ir.tools import ToolGrant


class Effect(StrEnum):
    DENY = "deny"
    ASK = "ask"
    ALLOW = "allow"


@dataclass(frozen=True, slots=True)
class Permission:
    effect: Effect
    grant: ToolGrant
    location: Location
    pack: str = ""
