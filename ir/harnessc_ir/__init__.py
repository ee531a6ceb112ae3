"""The Agent IR: what a pack says, apart from how any harness spells it."""

from harnessc_ir.diagnostics import Diagnostic, Grade, Kind, Location, Loss, Severity
from harnessc_ir.nodes.assets import (
    TIERS,
    Activation,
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
)
from harnessc_ir.nodes.body import Body, Mention, Part, PartKind, plain_text, with_inner
from harnessc_ir.nodes.hooks import Handler, Hook
from harnessc_ir.nodes.mcp import McpServer
from harnessc_ir.nodes.permissions import Effect, Permission
from harnessc_ir.nodes.plugin import Option, OwnManifest, Plugin
from harnessc_ir.nodes.values import ValueKind, ValuePart
from harnessc_ir.pack import Curation, Node, Pack, ScanExemption
from harnessc_ir.tools import ToolGrant

__all__ = [
    "TIERS",
    "Activation",
    "Agent",
    "Asset",
    "Body",
    "Command",
    "Curation",
    "Diagnostic",
    "Effect",
    "Field",
    "Grade",
    "Handler",
    "Hook",
    "Invocable",
    "Kind",
    "Location",
    "Loss",
    "McpServer",
    "Mention",
    "Model",
    "Node",
    "Option",
    "OwnManifest",
    "Pack",
    "Part",
    "PartKind",
    "Permission",
    "Plugin",
    "Reference",
    "Resource",
    "Rule",
    "ScanExemption",
    "Severity",
    "Skill",
    "ToolGrant",
    "ValueKind",
    "ValuePart",
    "plain_text",
    "with_inner",
]
