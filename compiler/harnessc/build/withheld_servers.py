"""A project's server that holds a credential stays in the file that has it, and the rest is installed."""

from dataclasses import replace

from harnessc.checks.credentials import in_server
from harnessc.diagnostics import codes
from harnessc_ir import Diagnostic, Pack


def without_credentialed_servers(pack: Pack) -> tuple[Pack, list[Diagnostic]]:
    found = [(server, next(in_server(server), None)) for server in pack.mcp_servers]
    warnings = [
        codes.SKIPPED_SOURCE.at(defect.location, f"{defect.message}, so no other harness gets it", defect.help)
        for _, defect in found
        if defect
    ]
    return replace(pack, mcp_servers=tuple(server for server, defect in found if not defect)), warnings
