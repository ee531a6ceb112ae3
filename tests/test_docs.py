import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parent.parent
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/**/*.md")])


def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text())
    return [token for block in blocks for token in (block, *(block.children or ()))]


def links(page):
    targets = (token.attrs.get("href") or token.attrs.get("src") or "" for token in tokens(page))
    return {
        (page.parent / target.partition("#")[0]).resolve() for target in targets if re.match(r"[\w.][^:]*$", target)
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_leads_to_a_file(page):
    assert [path for path in links(page) if not path.exists()] == []


def test_the_readme_leads_to_every_page():
    assert set(PAGES) - links(ROOT / "README.md") == {ROOT / "README.md"}


def test_the_tutorial_runs_and_prints_what_it_shows(tmp_path):
    fences = [token for token in tokens(ROOT / "docs/tutorial.md") if token.type == "fence"]
    script = "".join(fence.content for fence in fences if fence.info == "sh")
    env = {"HOME": os.environ["HOME"], "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"}
    done = subprocess.run(["sh", "-ec", f"exec 2>&1\n{script}"], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert all(fence.content.strip() in done.stdout for fence in fences if fence.info == "text"), done.stdout
    assert not list((tmp_path / "my-project").iterdir())
