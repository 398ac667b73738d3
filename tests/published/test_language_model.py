"""The smallest real language model, in the process. It translates badly, so only what holds for any model is asked."""

import runpy
import urllib.error
import urllib.request

import pytest
from support import ROOT, cli

import dragoman
from dragoman.backends.chat import in_process
from dragoman.backends.chat.gguf import read_header

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_it_gives_a_whole_document_and_a_confidence_and_serves_nobody_else(tmp_path, monkeypatch):
    from huggingface_hub import hf_hub_download

    try:
        for file in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
            hf_hub_download(REPOSITORY, file)
    except Exception as error:
        pytest.skip(f"{REPOSITORY} cannot be downloaded: {type(error).__name__}")
    runpy.run_path(ROOT / "scripts" / "make-gguf.py")["convert"](REPOSITORY, model := tmp_path / "smol.gguf")
    assert read_header(model) == (REPOSITORY, "", 8192, True)
    monkeypatch.setattr("dragoman.translator.choosing.MOST_TRIES", 1)  # It would need them all, and they take time.
    monkeypatch.setattr("dragoman.backends.chat.backend.ANSWER_SLACK", 8)

    translator = dragoman.load(model, source="fr", target="en", threads=1)
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nMerci <i>beaucoup</i>.\n")
    translator.translate_file(tmp_path / "a.srt", tmp_path / "b.srt")
    number, times, text = (tmp_path / "b.srt").read_text().strip().split("\n", 2)
    assert (number, times, text.count("<i>"), text.count("</i>")) == ("1", "00:00:01,000 --> 00:00:02,000", 1, 1)
    output = translator.translate("Bonjour.")
    assert output.score < 0 < output.confidence != 0.8

    back = dragoman.load(model, source="en", target="fr", threads=1)
    (server,) = in_process._running.values()
    address = server._server.listening_address
    with pytest.raises(urllib.error.HTTPError, match="401"):
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{address}/v1/chat/completions", b"{}")
    assert address.startswith("http://127.0.0.1:") and back.target_lang == "fr"

    with model.open("rb") as whole:
        (tmp_path / "cut.gguf").write_bytes(whole.read(3_000_000))
    done = cli("translate", "-m", tmp_path / "cut.gguf", "--from", "fr", "--to", "en", "Bonjour.")
    assert (done.status, done.err.count("\n"), "may be damaged" in done.err) == (2, 1, True)
