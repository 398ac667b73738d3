"""The page, in a real browser."""

import shutil

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright
from server.harness import ENGLISH, PATIENCE, remembering, serving, stand_in

from dragoman.server import answering, limits

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def page(browser, api):
    """Whatever a test does, the page must raise no error, break no policy and ask nothing of any other server."""
    page, faults = browser.new_page(permissions=["clipboard-read", "clipboard-write"]), []
    own = "http://127.0.0.1:", "blob:http://127.0.0.1:", "data:"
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


def alert(page):
    return expect(page.locator("#error"))


def drop(page, *paths):
    """As from a file manager, which can also give folders."""
    session, data = page.context.new_cdp_session(page), {"items": [], "files": [*map(str, paths)]}
    for kind in "dragEnter", "dragOver", "drop":
        session.send(
            "Input.dispatchDragEvent", {"type": kind, "x": 9, "y": 9, "data": data | {"dragOperationsMask": 1}}
        )


def test_the_form_of_address_is_sent_and_is_offered_only_where_a_language_has_two(page):
    translate(page, "The cat sees the dog.", "Le chat voit le chien.")
    with page.expect_request("**/translate") as asked:
        page.get_by_label("Address").select_option("informal")
    assert asked.value.post_data_json["formality"] == "informal"
    page.get_by_label("Swap the languages").click()
    expect(page.get_by_label("Address")).to_be_hidden()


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
    alert(page).to_contain_text("exceeds text limit")
    expect(page.locator("#input")).to_have_value("The cat sees the dog.")
    page.route("**/translate", lambda route: route.abort(), times=1)
    page.fill("#input", "The bird.")
    expect(page.locator("#output")).to_have_text("Le oiseau.")
    alert(page).to_be_hidden()


def test_it_outlasts_a_restart_a_reload_and_a_visit_to_the_api(page, french):
    with serving(french) as first:
        page.goto(first.url)
        page.select_option("#source", "auto")
        page.fill("#glossary", "dog = toutou")
        translate(page, "The cat.", "Le chat.")
    page.fill("#input", "The cat sees the dog.")
    alert(page).to_contain_text("The server does not answer")
    with serving(french, port=first.port):
        expect(page.locator("#output")).to_have_text("Le chat voit le toutou.")
    with serving(french, port=first.port, key="new"):
        page.fill("#input", "The bird sees the dog.")
        page.fill("#key", "new")
        page.keyboard.press("Enter")
        expect(page.locator("#output")).to_have_text("Le oiseau voit le toutou.")
        page.reload()
        expect(page.locator("#output")).to_have_text("Le oiseau voit le toutou.")
        page.goto(f"{first.url}/health")
        page.go_back()
        expect(page.locator("#glossary")).to_have_value("dog = toutou")
        expect(page.locator("#source")).to_have_value("auto")


def test_copy_waits_for_the_translation_of_the_new_text(page, api):
    translate(page, "The cat.", "Le chat.")
    with api.engine.held():
        page.fill("#input", "The dog.")
        page.click("#copy")
        expect(page.locator("#copy")).to_have_text("Waiting…")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "Le chien."
    with api.engine.held():
        page.fill("#input", "The crash.")
        page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Not copied")
    assert page.evaluate("navigator.clipboard.readText()") == "Le chien."


def test_a_glossary_line_is_understood_or_named(page):
    def read(*lines):
        script = """async (text) => {
            const box = document.getElementById("glossary");
            box.value = text;
            box.dispatchEvent(new Event("input"));
            const problems = [...document.querySelectorAll("#glossary-problems li")].map((item) => item.textContent);
            return [(await import("./static/glossary.js")).glossary(), problems];
        }"""
        terms, problems = page.evaluate(script, "\n".join(lines))
        return terms, [problem.partition(":")[0].partition(".")[0] for problem in problems]

    for form in (
        "{} -> {}",
        "{};{}",
        "{} => {}",
        "{}\t{}\t",
        "{} → {}",
        "{} == {}",
        '"{}";"{}";',
        "- {} --> {}",
        "{} | {}",
    ):
        assert read("", form.format("cat", "matou")) == ({"cat": "matou"}, []), form
    assert read("a=b\tc; d", "e-mail", "Acme, Inc. =") == ({"a=b": "c; d", "e-mail": "", "Acme, Inc.": ""}, [])
    assert read("cat = matou", "= matou", "cat = minou", "cat = matou", "a = b = c", "x" * 201) == (
        {"cat": "matou"},
        [f"Line {number} is not used" for number in (2, 3, 5, 6)],
    )
    for line in "cat, matou", "cat: matou", "cat - matou":
        assert read(line) == ({line: ""}, ["Line 1 is taken as one term"])
    expect(page.locator("#glossary-problems")).to_be_visible()


def test_a_missing_model_is_named_with_its_cure_and_used_once_it_is_there(page, bundle, french):
    in_french = "Nous sommes allés à la gare avec le chien."
    with serving(french) as first:
        page.goto(first.url)
        page.select_option("#source", "auto")
        page.fill("#input", "Me gusta mucho el café por la mañana.")
        alert(page).to_contain_text("no model from Spanish into French. Whoever runs it can install one.")
        expect(page.locator("#source option:checked")).to_have_text("Spanish (detected)")
        page.fill("#input", in_french)
        alert(page).to_contain_text("This is in French already. This server has no model from French into English")
        expect(page.locator("#output")).to_be_empty()
        page.set_input_files("#file", {"name": "a.txt", "mimeType": "text/plain", "buffer": in_french.encode()})
        expect(page.locator("#documents")).to_contain_text("a.txt was not translated. This is in French already.")
        page.select_option("#source", "en")
        page.fill("#input", "le chat.")
        page.click("#swap")
        alert(page).to_contain_text("no model from French into English. Whoever runs it can install one.")
    with serving(french, stand_in(bundle, "fr", "en", ENGLISH), port=first.port):
        expect(page.locator("#output")).to_have_text("the cat.")


def test_an_error_is_in_sight_at_either_end_of_a_long_text(page, monkeypatch):
    monkeypatch.setattr(limits, "CHARACTERS", 10)
    page.set_viewport_size({"width": 360, "height": 640})
    page.fill("#input", "The cat sees the dog.\n" * 100)
    for place in 0, 10_000:
        page.evaluate(f"scrollTo(0, {place})")
        alert(page).to_be_in_viewport(ratio=1)


def test_a_file_that_cannot_be_had_or_sent_gets_its_true_cause(page, french, tmp_path):
    with serving(french) as api, page.expect_download():
        page.goto(api.url)
        expect(page.locator("#target")).to_have_value("fr")
        page.set_input_files("#file", {"name": "é.txt", "mimeType": "text/plain", "buffer": b"The cat."})
        expect(page.locator("#documents")).to_contain_text("is translated")
    with page.expect_download() as arrival:
        page.get_by_role("link", name="Save it again").click()
    assert (arrival.value.suggested_filename, arrival.value.path().read_text()) == ("é.fr.txt", "Le chat.")

    (tmp_path / "chapters").mkdir()
    for name in "film.mkv", "book.docx":
        with (tmp_path / name).open("wb") as file:
            file.truncate(60_000_000)
    drop(page, *(tmp_path / name for name in ["chapters", "film.mkv", "book.docx"]))
    expect(page.locator("#documents .error")).to_contain_text(
        ["book.docx was not translated. It is over the limit of 50 MB", "not one of the kinds", "It is a folder"]
    )


def test_a_chosen_alternative_has_its_alignment_and_stays(page):
    translate(page, "The cat sees the dog.", "Le chat voit le chien.")
    page.get_by_role("button", name="Bon, Le chat").click()
    page.locator("#output").get_by_text("chien").hover()
    expect(page.locator("#mirror mark")).to_have_text("dog")
    page.fill("#glossary", "cat = matou")
    expect(page.locator("#output")).to_have_text("Bon, Le matou voit le chien.")
    translate(page, "The cat sees the bird.", "Le matou voit le oiseau.")


def test_a_doubtful_sentence_is_marked_corrected_and_remembered(page, bundle, tmp_path, monkeypatch):
    monkeypatch.setattr(answering, "DOUBTFUL", 0.99)  # all but the memory's own
    rows = page.locator("#sentences > li")
    with remembering(bundle, tmp_path / "corrections.tmx") as api:
        page.goto(api.url)
        translate(page, "📚 The bird. The cat sees 12 dogs.", "📚 Le oiseau. Le chat voit 12 dogs.")
        expect(page.locator("#output .doubtful").last).to_have_text("Le chat voit 12 dogs.")
        expect(rows.first).to_contain_text("Doubtful: confidence")
        page.get_by_label("Translation of “The cat").fill("Le <b>matou voit 12 toutous.")
        expect(page.locator("#output")).to_have_text("📚 Le oiseau. Le <b>matou voit 12 toutous.")
        page.reload()
        page.get_by_label("Translation of “The cat").press("Control+Enter")
        expect(rows.last).to_contain_text("From the memory, 100% match")
        expect(page.locator("#doubts")).to_have_text("1 to check")
        expect(rows.first.locator("textarea")).to_be_focused()
        translate(page, "The cat sees 37 dogs.", "Le <b>matou voit 37 toutous.")
        expect(page.locator(".match")).to_contain_text("% match in the memory, adaptedThe cat sees 12 dogs.")


def test_without_a_memory_an_edit_is_copied_and_the_page_says_how_to_keep_it(page):
    translate(page, "The cat.", "Le chat.")
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Translation of").fill("Le matou.")
    expect(page.locator("#no-memory")).to_be_visible()
    expect(page.get_by_role("button", name="Save to the memory")).to_be_hidden()
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == "Le matou."
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#output")).to_have_text("Le chat.")


def test_a_corrected_sheet_that_is_dropped_gives_the_corrected_document(page, bundle, tmp_path):
    with remembering(bundle, tmp_path / "corrections.tmx") as api:
        page.goto(api.url)
        expect(page.locator("#with-sheet")).to_be_checked()
        page.set_input_files("#file", {"name": "a.md", "mimeType": "text/plain", "buffer": b"# The cat\n"})
        link = page.get_by_role("link", name="Save the review sheet")
        with page.expect_download(lambda download: download.suggested_filename.endswith(".xlsx")) as arrival:
            link.click()
        arrival.value.save_as(sheet := tmp_path / "renamed.xlsx")
        book = openpyxl.load_workbook(sheet)
        book.active["B2"] = "Le matou"
        book.save(sheet)
        with page.expect_download():
            page.set_input_files("#file", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"The cat\n"})
        with page.expect_download() as arrival:
            drop(page, sheet)
        assert arrival.value.path().read_text() == "# Le matou\n"

        openpyxl.Workbook().save(other := tmp_path / "staff.review.2026.xlsx")
        with page.expect_download(lambda download: download.suggested_filename == "staff.review.2026.fr.xlsx"):
            drop(page, other)

        page.get_by_text("Saved corrections").click()
        page.get_by_label("Search the saved corrections").fill("matou")
        page.get_by_role("button", name="Remove the correction of “The cat”").click()
        expect(page.locator("#saved-count")).to_have_text("0 corrections.")
        translate(page, "The cat", "Le chat")


def test_it_asks_for_the_key(page, locked):
    page.goto(locked.url)
    page.fill("#key", "sesame")
    page.keyboard.press("Enter")
    alert(page).to_contain_text("That is not the server’s key")
    page.fill("#key", "")
    page.fill("#input", "The cat.")
    alert(page).to_contain_text("Enter the server’s key above")
    page.fill("#key", "sésame ")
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
