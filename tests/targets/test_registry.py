import re
from pathlib import Path

import harnessc_targets
from harnessc_targets import TARGETS

FOLDERS = {module.partition(".")[0] for module in TARGETS.values()}


def test_no_target_and_no_shared_module_imports_another_target():
    root = Path(harnessc_targets.__file__).parent
    for path in root.rglob("*.py"):
        lines = re.findall(r"^ *(?:from|import) harnessc_targets\b(.*)", path.read_text("utf-8"), re.MULTILINE)
        named = {word for line in lines for word in re.findall(r"\w+", line)}
        assert named & FOLDERS <= {path.parent.name}, path
