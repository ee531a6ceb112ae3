import json
from pathlib import Path

import pytest

from harnessc.report.matrix import matrix
from tests.support import bundle_of, document, run

CELLS = {feature["name"]: feature["targets"] for feature in matrix()["features"]}
HOOK = {"hooks": [{"type": "command", "command": "true"}]}
# A feature, a pack that uses it, and the field of the loss that it suffers where it is not native.
USES = [
    ("agents", {"agents/a.md": document()}, "kind"),
    ("commands", {"commands/c.md": document()}, "kind"),
    ("command arguments", {"commands/c.md": document(body="Do $ARGUMENTS\n")}, "arguments"),
    ("shell output in a command", {"commands/c.md": document(body="See !`date`\n")}, "shell"),
    ("always-on rules", {"rules/r.md": "Be brief.\n"}, "kind"),
    ("path-scoped rules", {"rules/r.md": "---\npaths: '*.py'\n---\nType it.\n"}, "paths"),
    ("hook: PreCompact", {"hooks/hooks.json": json.dumps({"hooks": {"PreCompact": [HOOK]}})}, "event"),
]


@pytest.mark.parametrize(("feature", "files", "field"), USES, ids=[use[0] for use in USES])
def test_a_feature_is_native_exactly_where_a_build_reports_no_loss(tmp_path, feature, files, field):
    for target, cell in CELLS[feature].items():
        losses = bundle_of(tmp_path, files, target).losses
        is_lost = any(loss.field == field and loss.grade != "widened" for loss in losses)
        assert is_lost == (cell["support"] != "native"), target


def test_a_harness_that_was_never_run_says_so():
    proved = run("matrix").stdout.split("proved with")[1].splitlines()[0]
    assert proved.count("structure checked, never loaded") == 1


def test_the_docs_page_is_current():
    assert (Path(__file__).parents[3] / "docs/matrix.md").read_text() == run("matrix", "--format", "markdown").stdout
