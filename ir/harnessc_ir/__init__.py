"""The Agent IR: what a pack says, apart from how any harness spells it."""

from harnessc_ir.assets import (
    TIERS,
    Agent,
    Asset,
    Command,
    Field,
    Invocable,
    Model,
    Reference,
    Resource,
    Rule,
    Skill,
    ToolGrant,
)
from harnessc_ir.body import Body, Part, PartKind, plain_text, with_inner
from harnessc_ir.diagnostics import Diagnostic, Grade, Kind, Location, Loss, Severity
from harnessc_ir.pack import Curation, Node, Pack, ScanExemption
from harnessc_ir.processes import Handler, Hook, McpServer

__all__ = [
    "TIERS",
    "Agent",
    "Asset",
    "Body",
    "Command",
    "Curation",
    "Diagnostic",
    "Field",
    "Grade",
    "Handler",
    "Hook",
    "Invocable",
    "Kind",
    "Location",
    "Loss",
    "McpServer",
    "Model",
    "Node",
    "Pack",
    "Part",
    "PartKind",
    "Reference",
    "Resource",
    "Rule",
    "ScanExemption",
    "Severity",
    "Skill",
    "ToolGrant",
    "plain_text",
    "with_inner",
]
