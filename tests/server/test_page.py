"""The page, in a real browser."""

import re
import shutil
import threading

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright
from server.harness import ENGLISH, FRENCH, PATIENCE, remembering, serving, stand_in, until

from dragoman.server import answering, limits, routes

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DESK, PHONE = {"width": 1280, "height": 720}, {"width": 360, "height": 640}

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def window():
    """One tab for all the tests, since a new one takes longer than most of them. Its clock runs, and can be put on."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page, faults = browser.new_page(permissions=["clipboard-read", "clipboard-write"], viewport=DESK), []
        own = "http://127.0.0.1:", "blob:http://127.0.0.1:", "data:"
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.clock.install()
        yield page, faults


@pytest.fixture
def tab(window, monkeypatch):
    """Whatever a test does, the page must raise no error, break no policy and ask nothing of any other server."""
    page, faults = window
    faults.clear()
    monkeypatch.setattr(routes, "TYPING_PAUSE", 0)
    yield page
    page.unroute_all()
    page.emulate_media(color_scheme="light")
    if page.viewport_size != DESK:
        page.set_viewport_size(DESK)
    page.evaluate("() => { Storage.prototype.setItem = () => {}; sessionStorage.clear(); }")
    assert not faults


@pytest.fixture
def page(tab, api):
    return visit(tab, api)


def visit(page, server):
    page.goto(server.url)
    page.wait_for_function("() => document.getElementById('target').value")
    return page


def attach(page, name, content, picker="#file"):
    page.set_input_files(picker, {"name": name, "mimeType": "text/plain", "buffer": content.encode()})


def choose(page, alternative):
    page.locator("#others[aria-busy=false]").get_by_role("button", name=alternative).click()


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
    expect(page.locator("#others[aria-busy=false] button").first).to_have_text("Oui, Le chat voit le chien.")
    for key in ["Tab"] * 4 + ["ArrowRight"] * 2:
        page.keyboard.press(key)
    expect(page.locator("#mirror mark")).to_have_text("cat")
    expect(page.locator("#others")).to_have_attribute("aria-busy", "false")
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
            if (path !== "translate") return real(path, options);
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
    expect(page.locator("#documents")).to_contain_text(
        "<img src=x>.rtf was not translated. .rtf files are not translated"
    )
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
    alert(page).to_contain_text("The server does not answer")
    page.clock.fast_forward(2000)
    expect(page.locator("#output")).to_have_text("Le oiseau.")
    alert(page).to_be_hidden()


def test_it_outlasts_a_restart_a_reload_and_a_visit_to_the_api(tab, french):
    with serving(french) as first:
        page = visit(tab, first)
        page.select_option("#source", "auto")
        page.fill("#glossary", "dog = toutou")
        translate(page, "The cat.", "Le chat.")
    page.fill("#input", "The cat sees the dog.")
    alert(page).to_contain_text("The server does not answer")
    with serving(french, port=first.port):
        page.clock.fast_forward(2000)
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
        "1. {} = {}",
        "(12) {} = {}",
        "•{} = {}",
    ):
        assert read("", form.format("cat", "matou")) == ({"cat": "matou"}, []), form
    assert read("a=b\tc; d", "e-mail", "Acme, Inc. =") == ({"a=b": "c; d", "e-mail": "", "Acme, Inc.": ""}, [])
    assert read('"1. FC Köln"', "3D = 3-D") == ({"1. FC Köln": "", "3D": "3-D"}, [])
    assert read("cat = matou", "= matou", "cat = minou", "cat = matou", "a = b = c", "x" * 201) == (
        {"cat": "matou"},
        [f"Line {number} is not used" for number in (2, 3, 5, 6)],
    )
    for line in "cat, matou", "cat: matou", "cat - matou":
        assert read(line) == ({line: ""}, ["Line 1 is taken as one term"])
    expect(page.locator("#glossary-problems")).to_be_visible()


def test_a_missing_model_is_named_with_its_cure_and_used_once_it_is_there(tab, bundle, french):
    in_french = "Nous sommes allés à la gare avec le chien."
    with serving(french) as first:
        page = visit(tab, first)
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
        page.clock.fast_forward(2000)
        expect(page.locator("#output")).to_have_text("the cat.")


def test_an_error_is_in_sight_at_either_end_of_a_long_text(page, monkeypatch):
    monkeypatch.setattr(limits, "CHARACTERS", 10)
    page.set_viewport_size(PHONE)
    page.fill("#input", "The cat sees the dog.\n" * 100)
    for place in 0, 10_000:
        page.evaluate(f"scrollTo(0, {place})")
        alert(page).to_be_in_viewport(ratio=1)


def test_a_file_that_cannot_be_had_or_sent_gets_its_true_cause(tab, french, tmp_path):
    with serving(french) as api, tab.expect_download():
        page = visit(tab, api)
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


def test_each_sentence_has_alternatives_and_a_chosen_one_stays(page):
    output, more = page.locator("#output"), " The bird." * 25
    translate(
        page, f"📚 The dog. The cat sees the dog.{more}", f"📚 Le chien. Le chat voit le chien.{' Le oiseau.' * 25}"
    )
    output.get_by_text("voit").click()
    choose(page, "Bon, Le chat")
    output.get_by_text("chien").last.hover()
    expect(page.locator("#mirror mark")).to_have_text("dog")
    assert page.evaluate("document.querySelector('mark').previousSibling.data").endswith("sees the ")
    output.get_by_text("oiseau").first.hover()
    expect(page.locator("#mirror mark")).to_have_text("bird")
    output.press("ArrowDown")
    choose(page, "Oui, Le oiseau")
    translate(page, "The cat sees the dog. The bird. The", "Bon, Le chat voit le chien. Oui, Le oiseau. Le")
    page.fill("#glossary", "cat = matou")
    translate(page, "The cat sees the dog and the bird.", "Bon, Le matou voit le chien and le oiseau.")
    choose(page, re.compile("^Le matou"))
    expect(output).to_have_text("Le matou voit le chien and le oiseau.")


def test_clear_and_swap_can_be_undone(page):
    box = page.locator("#input")
    translate(page, "The cat.", "Le chat.")
    page.click("#swap")
    expect(box).to_have_value("Le chat.")
    page.click("#clear")
    page.keyboard.type("a")
    for text in "", "Le chat.", "The cat.":
        page.keyboard.press("Control+z")
        expect(box).to_have_value(text)
    expect(page.locator("#source")).to_have_value("en")
    page.click("#clear")
    page.get_by_role("button", name="Undo clear").click()
    expect(page.locator("#output")).to_have_text("Le chat.")


def test_it_shows_which_terms_were_used_and_which_match_nothing(page):
    page.fill("#glossary", "cat matou\n1. dog = toutou\nconstructor = maker")
    translate(page, "The cat sees the dog.", "Le chat voit le toutou.")
    expect(page.locator("#glossary-use .used li")).to_have_text(["dog = toutou"])
    expect(page.locator("#glossary-use .unmatched li")).to_contain_text(["cat matou", "constructor"])
    expect(page.locator("#glossary-use")).to_contain_text("“cat matou” is taken as one term")


def test_text_in_another_language_gets_a_hint(page):
    german = "Der Hund schläft im Garten, und ich habe keine Zeit."
    page.fill("#input", german)
    attach(page, "a.txt", german)
    expect(page.locator("#documents")).to_contain_text("It looks like German.")
    page.get_by_role("button", name="Translate from German").click()
    alert(page).to_contain_text("no model from German into French")
    expect(page.locator("#input")).to_have_value(german)


def test_detecting_keeps_a_target_that_has_no_model(tab, french):
    with serving(french) as api:
        visit(tab, api).click("#swap")
        tab.select_option("#source", "auto")
        alert(tab).to_contain_text("This server has no model into English")


def test_a_server_that_hangs_is_reported_and_the_old_translation_goes(page, api):
    translate(page, "The cat.", "Le chat.")
    expect(page.locator("#others")).to_have_attribute("aria-busy", "false")
    with api.engine.held():
        page.fill("#input", "The dog.")
        until(lambda: api.engine.batches)
        page.route("**/health", lambda _: None)
        with page.expect_request("**/health"):
            page.clock.fast_forward(5000)
        expect(page.locator("#waiting")).to_contain_text("has not answered yet")
        expect(page.locator("#output")).to_be_empty()
        page.clock.fast_forward(5000)
        alert(page).to_contain_text("The server does not answer")
    page.clock.fast_forward(2000)
    expect(page.locator("#output")).to_have_text("Le chien.")
    expect(page.locator("#problems")).to_be_hidden()


def test_no_sheet_is_offered_without_a_memory_and_a_refusal_is_short(page):
    expect(page.get_by_text("review sheet")).to_be_hidden()
    with page.expect_request("**/translate_file"):
        attach(page, "a.bin", "\0\1\2" * 99)
    expect(page.locator("#documents")).to_have_text(
        "a.bin was not translated. It is not plain text; save it as one of the kinds of file that are listed above."
    )


def test_on_a_phone_a_words_source_is_in_sight_and_controls_suit_a_finger(page):
    page.set_viewport_size(PHONE)
    page.fill("#input", "The bird sees.\n" + "The cat.\n" * 30)
    page.locator("#output").get_by_text("voit").click()
    expect(page.locator("#peek mark")).to_have_text("sees")
    for part in page.locator("#peek"), page.get_by_role("button", name="Bon, Le oiseau"):
        expect(part).to_be_in_viewport(ratio=1)
    controls = page.locator("button, select, a, summary").filter(visible=True)
    assert (
        controls.evaluate_all("(all) => all.filter((one) => one.offsetHeight < 44).map((one) => one.outerHTML)") == []
    )


def test_a_model_is_chosen_and_one_is_installed_for_a_missing_pair(tab, bundle, french, mozilla):
    def load(backends):
        assert loading.wait(PATIENCE)
        return [stand_in(bundle, it.source, it.target, {"gato": "cat"}, name=it.name) for it in backends]

    loading, slang = threading.Event(), stand_in(bundle, "en", "fr", FRENCH | {"cat": "matou"}, name="models/slang")
    with serving(french, slang, load=load) as api:
        page = visit(tab, api)
        page.get_by_label("Model").select_option("slang")
        translate(page, "The cat.", "Le matou.")
        page.select_option("#target", "de")
        page.select_option("#source", "es")
        page.select_option("#target", "en")
        page.fill("#input", "El gato.")
        expect(page.locator("#install")).to_contain_text(re.compile(r"firefox:es-en \(\d+ MB to download, licence mpl"))
        assert mozilla.asked == []
        mozilla.cut.add("/es-en/model.gz")
        page.get_by_role("button", name="Install").click()
        expect(page.locator("#install")).to_contain_text("Not installed: cannot download firefox:es-en")
        mozilla.cut.clear()
        page.get_by_role("button", name="Install").click()
        page.wait_for_function("() => document.querySelector('progress:not([hidden])')?.value > 0")
        loading.set()
        expect(page.locator("#output")).to_have_text("El cat.")
        expect(page.locator("#problems")).to_be_hidden()


def test_a_doubtful_sentence_is_marked_corrected_and_remembered(tab, bundle, tmp_path, monkeypatch):
    monkeypatch.setattr(answering, "DOUBTFUL", 0.99)  # all but the memory's own
    rows = tab.locator("#sentences > li")
    with remembering(bundle, tmp_path / "corrections.tmx") as api:
        page = visit(tab, api)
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


def test_a_corrected_sheet_that_is_dropped_gives_the_corrected_document(tab, bundle, tmp_path):
    with remembering(bundle, tmp_path / "corrections.tmx") as api:
        page = visit(tab, api)
        page.set_input_files("#file", {"name": "a.md", "mimeType": "text/plain", "buffer": b"# The cat\n"})
        link = page.get_by_role("link", name="Save the review sheet")
        with page.expect_download(lambda download: download.suggested_filename.endswith(".xlsx")) as arrival:
            link.click()
        arrival.value.save_as(sheet := tmp_path / "renamed.xlsx")
        page.set_input_files("#corrected", sheet)
        expect(page.locator("#documents li").first).to_contain_text("renamed.xlsx has no new corrections")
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

        page.fill("#glossary", "cat = minou")
        translate(page, "The cat", "Le matou")
        expect(page.locator("#glossary-use .overruled li")).to_have_text("cat = minou")
        page.get_by_text("Saved corrections").click()
        page.get_by_label("Search the saved corrections").fill("matou")
        expect(page.locator("#saved-count")).to_have_text("1 correction from English into French with those words.")
        page.get_by_role("button", name="Remove the correction of “The cat”").dblclick()
        page.get_by_role("button", name="for good?").click()
        expect(page.locator("#saved-count")).to_contain_text("0 corrections")
        expect(page.locator("#output")).to_have_text("Le minou")


def test_it_asks_for_the_key(tab, locked):
    page = visit(tab, locked)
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
