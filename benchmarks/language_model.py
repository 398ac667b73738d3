"""A real language model, such as `scripts/make-gguf.py` writes.

news: from French, beside llama.cpp asked plainly.  context: a news article with its context, against its lines alone.
terms: with and without a glossary.  documents: a DOCX, an SRT and a JSON file come back whole; it takes any MODEL.
"""

import gzip
import json
import re
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import docx
import pysubs2
from common import arguments, output
from sacrebleu import corpus_chrf

import dragoman
from dragoman.cores import usable_cores

AT_ONCE = 8


def news(data: Path, part: str, rows: slice) -> tuple[list[str], list[str]]:
    """French sentences, and their English."""
    files = (data / "news" / f"{part}.{code}.gz" for code in ("fr", "en"))
    french, english = (gzip.decompress(file.read_bytes()).decode().split("\n")[rows] for file in files)
    return french, english


def asked_plainly(model: str, texts: list[str], threads: int) -> list[str]:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path, params.n_parallel, params.n_ctx, params.verbosity = model, AT_ONCE, 1024 * AT_ONCE, -1
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    server = xllamacpp.Server(params)

    def ask(text: str) -> str:
        prompt = f"Translate from French into English. Reply with the translation alone.\n\n{text}"
        body = {"messages": [{"role": "user", "content": prompt}], "temperature": 0, "max_tokens": 256}
        return server.handle_chat_completions(body)["choices"][0]["message"]["content"].strip()

    with ThreadPoolExecutor(AT_ONCE) as pool:
        return list(pool.map(ask, texts))


def show(name: str, outputs: list[str], references: list[str], began: float, remark: str = "") -> None:
    seconds, chrf = time.monotonic() - began, corpus_chrf(outputs, [references]).score
    print(f"{name}: chrF {chrf:.1f} on {len(outputs)} sentences, in {seconds:.0f} s{remark}", flush=True)
    if args.show:
        print(*(f"    {text}" for text in outputs), sep="\n", flush=True)


def against_llama_cpp() -> None:
    """Both times include loading the model."""
    french, english = news(args.data, args.part, slice(0, 100 * args.sentences, 100))
    began = time.monotonic()
    show("llama.cpp", asked_plainly(args.model, french, args.threads), english, began)
    began = time.monotonic()
    outputs = dragoman.load(args.model, source="fr", target="en", threads=args.threads).translate(french)
    repaired, warned = (sum(bool(getattr(it, name)) for it in outputs) for name in ("repairs", "warnings"))
    show("Dragoman", outputs, english, began, f"; {repaired} repaired, {warned} warned of")


def with_context() -> None:
    french, english = news(args.data, args.part, slice(args.sentences))
    translator, began = dragoman.load(args.model, source="fr", target="en", threads=args.threads), time.monotonic()
    show("lines alone", translator.translate(french), english, began)
    with tempfile.TemporaryDirectory() as folder:
        source, target, began = Path(folder, "fr.txt"), Path(folder, "en.txt"), time.monotonic()
        source.write_text("\n\n".join(french), encoding="utf-8")
        translator.translate_file(source, target)
        show("as a document", target.read_text(encoding="utf-8").split("\n\n"), english, began)


def with_terms() -> None:
    """From German, since the test model writes English best. A term counts only if the model wrote it itself."""
    rows = [json.loads(line) for line in (args.data / "terms" / "en-de.jsonl").read_text(encoding="utf-8").splitlines()]
    rows = [row for row in rows if row["terms"] and all(term in row["de"] for term in row["terms"].values())]
    rows = rows[: args.sentences]
    glossary = {german: english for row in rows for english, german in row["terms"].items()}
    for name, terms in ("no glossary", None), ("glossary", glossary):
        translator = dragoman.load(args.model, source="de", target="en", glossary=terms, threads=args.threads)
        began, outputs = time.monotonic(), translator.translate([row["de"] for row in rows])
        used = [
            term.lower() in text.lower()
            and not any(f"put in the term {term!r}".lower() in it.lower() for it in text.warnings)
            for row, text in zip(rows, outputs, strict=True)
            for term in row["terms"]
        ]
        show(name, outputs, [row["en"] for row in rows], began, f"; {sum(used)} of {len(used)} terms")


def documents() -> None:
    """The sentences are model-written."""
    with tempfile.TemporaryDirectory() as name:
        folder, document = Path(name), docx.Document()
        document.add_heading("Contrat de location")
        paragraph = document.add_paragraph("Le loyer est de ")
        paragraph.add_run("850 euros").bold = True
        paragraph.add_run(" par mois.")
        document.save(str(folder / "fr.docx"))
        cues = ["Où est la clé ?", "Elle est <i>sur la table</i>."]
        blocks = (f"{at}\n00:00:0{at},000 --> 00:00:0{at},900\n{cue}\n" for at, cue in enumerate(cues, 1))
        (folder / "fr.srt").write_text("\n".join(blocks), encoding="utf-8")
        strings = {"dialog": {"cancel": "Annuler"}, "inbox": "Vous avez {count} messages.", "limit": 3}
        (folder / "fr.json").write_text(json.dumps(strings))
        for suffix in "docx", "srt", "json":
            files = "-i", folder / f"fr.{suffix}", "-o", folder / f"en.{suffix}"
            output("translate", "-m", args.model, "--from", "fr", "--to", "en", "--threads", args.threads, *files)

        paragraphs, subtitles = docx.Document(str(folder / "en.docx")).paragraphs, pysubs2.load(str(folder / "en.srt"))
        translated = json.loads((folder / "en.json").read_bytes())
        print([[run.text for run in it.runs] for it in paragraphs], [it.text for it in subtitles], translated, sep="\n")
        assert len(paragraphs) == 2 and any(run.bold and run.text for run in paragraphs[1].runs)
        assert [it.start for it in subtitles] == [1000, 2000] and re.search(r"\\i1.+\\i0", subtitles[1].text)
        assert translated["dialog"]["cancel"] and translated["inbox"].count("{count}") == 1 and translated["limit"] == 3
        print("All three came back whole.")


if __name__ == "__main__":
    runs = {"news": against_llama_cpp, "context": with_context, "terms": with_terms, "documents": documents}
    parser = arguments(__doc__, budget=False)
    parser.add_argument("run", choices=runs)
    parser.add_argument("model")
    parser.add_argument("--sentences", type=int, default=24)
    parser.add_argument("--test", dest="part", action="store_const", const="test-en-fr", default="valid")
    parser.add_argument("--threads", type=int, default=usable_cores())
    parser.add_argument("--show", action="store_true", help="print the translations")
    args = parser.parse_args()
    runs[args.run]()
