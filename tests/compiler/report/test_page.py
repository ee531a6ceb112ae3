import json

import pytest

from tests.support import document, make_pack, run

pytestmark = pytest.mark.pinned

HOSTILE = "</script><script>window.ran=1</script><img src=x onerror=window.ran=1> [a](javascript:window.ran=1) <!--"
PACK = {
    "agents/planner.md": document("Use to plan.", tools="Read", model="opus"),
    "agents/writer.md": document("Use to write.", "Mentions zebras.\n"),
    "skills/stripes/SKILL.md": document("Use for zebras.", name="stripes"),
}


@pytest.fixture(scope="module")
def browser(bin_dir):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=bin_dir / "chromium")


@pytest.fixture
def visit(browser, tmp_path):
    faults = []

    def visit(pack, **options):
        folder = make_pack(tmp_path / "demo", pack) if isinstance(pack, dict) else pack
        assert run("report", folder, "--out", tmp_path / "report.html").exit_code == 0
        page = browser.new_page(**options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield visit
    assert not faults


def names(page):
    return page.locator("#list li > span:first-child").all_text_contents()


def test_an_asset_is_shown_beside_what_a_harness_receives_with_its_losses(visit):
    page = visit(PACK)
    page.get_by_role("button", name="Codex").click()
    source, received = page.locator("pre").all_text_contents()
    assert source.startswith(PACK["agents/planner.md"]) and "developer_instructions" in received
    assert "dropped model" in page.locator("#detail .losses").inner_text()


def test_search_and_the_loss_filter_narrow_every_tab(visit):
    page = visit(PACK)
    page.get_by_label("Search").fill("ZEBRAS")
    assert names(page) == ["writer"]
    assert page.get_by_role("tab").all_inner_texts()[:3] == ["Agents 1", "Skills 1", "Commands 0"]
    page.get_by_label("Search").fill("")
    page.get_by_role("button", name="Pi").first.click()
    page.get_by_label("Filter by loss").select_option("dropped")
    assert names(page) == ["planner"]


def test_the_keyboard_reaches_everything_and_the_address_keeps_the_place(visit):
    page = visit(PACK)
    for key in ("ArrowDown", "]"):
        page.keyboard.press(key)
    page.reload()
    assert (page.locator("h2").inner_text(), page.locator("figcaption b").last.inner_text()) == (
        "writer",
        "Codex receives",
    )
    for key in ("7", "ArrowRight"):
        page.keyboard.press(key)
    assert page.locator(".chart .bar").count() == 9
    page.keyboard.type("/plan")
    assert names(page) == ["planner"]


def test_the_theme_follows_the_system_and_can_be_switched(visit):
    page = visit(PACK, color_scheme="dark")
    background = "getComputedStyle(document.body).backgroundColor"
    assert page.evaluate(background) == "rgb(20, 23, 28)"
    page.get_by_role("button", name="light theme").click()
    assert page.evaluate(background) == "rgb(255, 255, 255)"


def test_a_packs_text_stays_text(visit):
    files = {"agents/a.md": document(f"'{HOSTILE}'", HOSTILE), "pack.yaml": f"description: '{HOSTILE}'"}
    page = visit(files)
    assert all(HOSTILE in page.locator(part).first.inner_text() for part in ("header p", "#about p", "pre"))
    for key in "]]]78":
        page.keyboard.press(key)
    assert page.evaluate("window.ran") is None and page.locator("img, a").count() == 0


def test_the_corpus_is_all_there(visit, corpus):
    page = visit(corpus)
    assert page.get_by_role("tab").all_inner_texts()[:4] == ["Agents 64", "Skills 197", "Commands 84", "Rules 103"]
    page.keyboard.press("8")
    assert "text is dropped" in page.get_by_role("row", name="Claude Code").inner_text()


@pytest.mark.parametrize("harness", ["Claude Code", "Codex"])
def test_a_shared_file_opens_at_the_part_of_the_chosen_asset(visit, harness):
    groups = [{"id": f"h{n}", "hooks": [{"type": "command", "command": f"echo number-{n}"}]} for n in range(30)]
    page = visit({"hooks/hooks.json": json.dumps({"hooks": {"Stop": groups}})})
    page.get_by_role("button", name=harness).click()
    page.get_by_role("option", name="h15").click()
    received = page.locator("pre").last
    assert received.evaluate("pre => pre.scrollTop") > 0
    assert "15" in page.locator("#own").evaluate("own => own.nextSibling.textContent")
