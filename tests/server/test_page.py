"""The page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from server.harness import PATIENCE

from dragoman.server import limits

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, api, locked):
    """Whatever a test does, the page must raise no error, break no policy and ask nothing of any other server."""
    page, faults = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    own = api.url, locked.url, "data:"
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
    page.goto(api.url)
    expect(page.locator("#target")).to_have_value("fr")
    yield page
    page.close()
    assert not faults


def translate(page, text, expected):
    page.get_by_label("Text to translate").fill(text)
    expect(page.locator("#output")).to_have_text(expected)


def test_it_translates_by_keyboard_alone(page):
    page.keyboard.type("The cat sees the dog.")
    expect(page.locator("#output")).to_have_text("Le chat voit le chien.")
    for key in ["Tab"] * 4 + ["ArrowRight"] * 2:
        page.keyboard.press(key)
    expect(page.locator("#mirror mark")).to_have_text("cat")
    for key in "Tab", "Enter":
        page.keyboard.press(key)
    expect(page.locator("#output")).to_have_text("Oui, Le chat voit le chien.")
    page.locator("#copy").press("Enter")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "Oui, Le chat voit le chien."


def test_pointing_at_a_word_lights_up_its_source(page):
    translate(page, "📚📚 The cat sees the dog.", "📚📚 Le chat voit le chien.")
    page.locator("#output").get_by_text("chien").hover()
    expect(page.locator("#mirror mark")).to_have_text("dog")


def test_a_late_answer_never_replaces_a_newer_one(page):
    # The first answer is already on its way, past being cancelled, when the text changes.
    page.evaluate("""() => {
        const real = fetch;
        window.fetch = async (path, { signal, ...options }) => {
            window.fetch = real;
            const answer = await (await real(path, options)).json();
            await new Promise((resolve) => (window.deliver = resolve));
            return { ok: true, json: async () => answer };
        };
    }""")
    page.fill("#input", "The cat.")
    page.wait_for_function("() => window.deliver")
    translate(page, "The dog.", "Le chien.")
    page.evaluate("() => { deliver(); return new Promise((resolve) => setTimeout(resolve)); }")
    assert page.inner_text("#output") == "Le chien."


def test_markup_stays_text(page):
    markup = "<script>window.ran=1</script><img src=x onerror=window.ran=1>"
    page.fill("#glossary", f"dog = {markup}")
    page.fill("#input", f"The dog.\n{markup}")
    expect(page.locator("#output")).to_contain_text(f"Le {markup}.")
    page.locator("#output span").nth(1).hover()
    page.set_input_files("#file", {"name": "<img src=x>.rtf", "mimeType": "text/plain", "buffer": b"a"})
    expect(page.locator("#documents")).to_contain_text("<img src=x>.rtf was not translated. File format not supported")
    assert page.locator("main script, main img").count() == 0
    assert page.evaluate("window.ran") is None


def test_languages_are_picked_detected_and_swapped_and_terms_stay_with_theirs(page):
    page.fill("#glossary", "dog = toutou")
    translate(page, "the cat sees the dog.", "le chat voit le toutou.")
    page.select_option("#target", "de")
    expect(page.locator("#output")).to_have_text("der kater sieht der hund.")
    expect(page.locator("#swap")).to_be_disabled()
    page.select_option("#target", "fr")
    page.select_option("#source", "auto")
    expect(page.locator("#source option:checked")).to_have_text("English (detected)")
    page.click("#swap")
    expect(page.locator("#output")).to_have_text("the cat sees the toutou.")
    page.select_option("#target", "de")
    expect(page.locator("#warnings")).to_contain_text("so it was translated by way of English.")


def test_a_dropped_document_comes_back_translated(page):
    files = page.evaluate_handle("""() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(["# The cat\\n"], "notes.md"));
        return transfer;
    }""")
    with page.expect_download() as arrival:
        page.dispatch_event("#input", "drop", {"dataTransfer": files})
    assert (arrival.value.suggested_filename, arrival.value.path().read_text()) == ("notes.fr.md", "# Le chat\n")


def test_an_error_is_shown_and_loses_no_text(page, monkeypatch):
    translate(page, "The cat.", "Le chat.")
    monkeypatch.setattr(limits, "CHARACTERS", 10)
    translate(page, "The cat sees the dog.", "")
    expect(page.get_by_role("alert")).to_contain_text("exceeds text limit")
    expect(page.locator("#input")).to_have_value("The cat sees the dog.")
    page.route("**/translate", lambda route: route.abort(), times=1)
    page.fill("#input", "The bird.")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    translate(page, "The dog.", "Le chien.")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_it_asks_for_the_key(page, locked):
    page.goto(locked.url)
    page.fill("#input", "The cat.")
    expect(page.get_by_role("alert")).to_contain_text("key above")
    page.fill("#key", "sésame")
    page.keyboard.press("Enter")
    expect(page.locator("#output")).to_have_text("Le chat.")


def test_it_suits_a_phone_the_dark_and_right_to_left_text(page):
    def style(selector, name):
        return page.locator(selector).evaluate(f"(element) => getComputedStyle(element).{name}")

    light = style("body", "backgroundColor")
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 320, "height": 640})
    translate(page, "مرحبا" * 30, "مرحبا" * 30)
    assert style("body", "backgroundColor") != light
    assert style("#input", "direction") == style("#output", "direction") == "rtl"
    assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_the_api_documentation_works_offline(page):
    page.get_by_role("link", name="API").click()
    page.locator(".opblock-summary").first.click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("translatedText")
