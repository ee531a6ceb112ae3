"""What docs/architecture.md says of the folders, beyond the layers that import-linter holds."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

ROOT = Path(__file__).parent.parent
PACKAGES = ["compiler/harnessc", "compiler/harnessc_runtime", "ir/harnessc_ir", "targets/harnessc_targets"]


@pytest.mark.parametrize("package", PACKAGES)
def test_a_packages_root_holds_at_most_six_modules(package):
    assert len(list((ROOT / package).glob("*.py"))) <= 6


def test_no_two_public_classes_share_a_name():
    places = defaultdict(list)
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                places[node.name].append(path.relative_to(ROOT))
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


def test_no_circle_leads_through_a_packages_own_module():
    """import-linter compares only siblings, so it does not see a module that imports the package above it."""
    graph = grimp.build_graph(*(Path(package).name for package in PACKAGES), cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
