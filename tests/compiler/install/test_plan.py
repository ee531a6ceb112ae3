"""The hooks need the project's runtime as they need a support folder."""

from harnessc.install.carry_out import apply_plan
from harnessc.install.place import read_ledger
from harnessc.install.plan import Goal, InstallPlan
from harnessc.write.claims import Claim, Desired, digest
from harnessc.write.ledger import Origin, Record
from harnessc_targets.spec.outputs import File
from tests.compiler.install.machine import snapshot

US = frozenset(["demo:codex"])
MODULE = ".harnessc/runtime/0123/harnessc_runtime/cli.py"
WITH_A_RUNTIME = Goal(
    US,
    [Desired(Claim(MODULE, digest(b"ours")), File(MODULE, b"ours"), US)],
    {"demo": Origin(source="demo", version="1")},
    {("demo", "codex"): Record(support=".codex/harnessc/demo", hooks=".codex/hooks.json")},
)


def codes_of(machine, goal, force=False):
    """Carries the goal out unless there is a finding."""
    base = machine.place().bases()[0]
    plan = InstallPlan(base, read_ledger(base), goal, force)
    if not plan.diagnostics:
        apply_plan(plan, "install")
    return [found.code for found in plan.diagnostics]


def test_a_strange_file_in_the_runtime_stops_an_install_until_it_is_forced(machine):
    machine.write({MODULE: "theirs"})
    assert codes_of(machine, WITH_A_RUNTIME) == ["unsafe-destination"]
    assert codes_of(machine, WITH_A_RUNTIME, force=True) == []
    assert (machine.text(MODULE), machine.text(f".harnessc/backups/{MODULE}.1")) == ("ours", "theirs")


def test_the_runtime_stays_while_a_hook_of_the_users_runs_it_and_then_goes_without_a_trace(machine):
    (machine.project / MODULE).parent.mkdir(parents=True)
    assert codes_of(machine, WITH_A_RUNTIME) == []
    machine.write({".codex/hooks.json": f'{{"command": "python3 {MODULE}"}}'})
    machine.write({MODULE.replace("cli.py", "__pycache__/cli.cpython-39.pyc"): ""})
    assert codes_of(machine, Goal(US)) == ["still-registered"]
    machine.write({".codex/hooks.json": "{}"})
    assert codes_of(machine, Goal(US)) == []
    assert sorted(snapshot(machine.project)) == [".codex", ".codex/hooks.json"]
