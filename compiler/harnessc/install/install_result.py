"""What a run has to say."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from harnessc.diagnostics.codes import errors_among
from harnessc.install.plan import InstallPlan
from harnessc_ir import Diagnostic

if TYPE_CHECKING:
    from harnessc.build.bundle import Bundle
    from harnessc.build.pipeline import Compilation


@dataclass
class InstallResult:
    compilations: list["Compilation"] = field(default_factory=list)  # With the diagnostics of the packs themselves.
    bundles: list["Bundle"] = field(default_factory=list)
    plans: list[InstallPlan] = field(default_factory=list)  # One for each base.
    diagnostics: list[Diagnostic] = field(default_factory=list)  # About the place.
    backups: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)  # What is left for the user to do.
    delisted: list[str] = field(default_factory=list)  # The plugins that go, as their marketplace has dropped them.
    notes: list[str] = field(default_factory=list)
    # By pack and target: what was asked and is not so, and the skills that a personal layer switches off.
    undone: dict[tuple[str, str], dict[str, None]] = field(default_factory=dict)
    switched_off: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    is_recording: bool = False
    is_applied: bool = False
    has_installs: bool = True  # False if a repair found none to look at.

    @property
    def ok(self) -> bool:
        return not errors_among(self.diagnostics) and all(compilation.ok for compilation in self.compilations)
