"""`export --format web`, in a real browser."""

import pytest
from interop.mozilla import STORED, hosting
from playwright.sync_api import expect, sync_playwright
from server.harness import PATIENCE
from server.test_page import CHROMIUM, QUIET
from support import cli

import dragoman
from dragoman.interop.web import bergamot


@pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
def test_the_page_installs_and_then_translates_offline_on_a_phone(tmp_path):
    result = cli("export", "-m", STORED, "--format", "web", "-o", tmp_path / "site")
    if "cannot download" in result.err:
        pytest.skip(result.err.splitlines()[-1])
    site = {f"/app/{path.relative_to(tmp_path / 'site').as_posix()}": path for path in (tmp_path / "site").rglob("*.*")}
    assert b"Mozilla Public License Version 2.0" in site["/app/engine/LICENSE.txt"].read_bytes()
    lines = ["We see a bird. The cat sees a dog.", "", "We see a dog."]
    expected, faults = "\n".join(dragoman.load(STORED, engine="torch").translate(lines)), []

    with sync_playwright() as playwright:
        phone = {"viewport": {"width": 320, "height": 640}, "is_mobile": True}
        browser = playwright.chromium.launch_persistent_context(
            tmp_path / "profile", executable_path=CHROMIUM, args=QUIET, **phone
        )
        page = browser.pages[0]
        page.on("pageerror", lambda error: faults.append(error))
        with hosting({name: path.read_bytes() for name, path in site.items()}) as host:
            page.on("request", lambda request: request.url.startswith(host.address) or faults.append(request.url))
            page.goto(f"{host.address}/app/")
            expect(page.locator("#status")).to_contain_text("now works offline", timeout=1000 * PATIENCE)
            assert browser.new_cdp_session(page).send("Page.getInstallabilityErrors") == {"installabilityErrors": []}
            assert sum(path.endswith(".alphas.bin") for path in host.asked) == 1
        browser.set_offline(True)
        page.reload()
        page.get_by_label("English").fill("\n".join(lines))
        expect(page.get_by_role("button", name="Copy")).to_be_visible(timeout=1000 * PATIENCE)
        assert page.get_by_label("French").text_content() == expected
        expect(page.get_by_text("checks do not run here")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 320
        browser.close()
    assert not faults


def test_an_engine_with_another_checksum_is_refused(tmp_path, monkeypatch, cache):
    with hosting({f"/{bergamot.ENGINE.name}/-/{bergamot.ENGINE.file}": b"something else"}) as npm:
        monkeypatch.setattr(bergamot, "REGISTRY", npm.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        result = cli("export", "-m", STORED, "--format", "web", "-o", tmp_path / "site")
    assert (result.status, "another checksum" in result.err, list(tmp_path.iterdir())) == (2, True, [])
