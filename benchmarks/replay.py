"""What Dragoman does to right translations, and whether it notices a wrong number, on FLORES in each direction.

A chat server on the loopback answers each source with its stored translation: a person's, or that of Firefox's models.
changed: its letters or digits came out differently. warned: it got a warning. caught: with one digit of a number
altered, it got a warning.
"""

import gzip
import json
import re
import threading
import unicodedata
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from common import arguments

import dragoman

ANSWERS: dict[str, str] = {}  # by the source's letters and digits


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text = request["messages"][-1]["content"].rpartition("\n")[2]
        answer = {"choices": [{"message": {"content": ANSWERS.get(essence(text), text)}}]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    def log_message(self, *_: object) -> None:
        pass


def essence(text: str) -> str:
    """Its letters and digits, which typography leaves alone."""
    signs = filter(str.isalnum, unicodedata.normalize("NFKC", text))
    return "".join(str(unicodedata.decimal(sign, sign)) for sign in signs)


def with_a_wrong_number(source: str, translation: str) -> str | None:
    """The translation with another first digit in a whole number of the source, if it has one such just once."""
    numbers = [number for number in re.findall(r"\d[\d.,:]*\d", source) if re.fullmatch(r"[1-9][0-9]+", number)]
    for number in (number for number in numbers if translation.count(number) == 1):
        return translation.replace(number, f"{(int(number[0]) + 4) % 9 + 1}{number[1:]}")
    return None


def replay(translator: dragoman.Translator, pairs: dict[str, str]) -> list[dragoman.Translation]:
    ANSWERS.clear()
    ANSWERS.update((essence(source), target) for source, target in pairs.items())
    return translator.translate(list(pairs))


def directions(folder: Path, languages: list[str]) -> Iterator[tuple[str, str, str, dict[str, str]]]:
    """Who translated, the two languages, and the pairs."""

    def lines(path: Path) -> list[str]:
        return [line.strip() for line in gzip.decompress(path.read_bytes()).decode().rstrip("\n").split("\n")]

    for code in languages or sorted({path.stem for path in folder.glob("??.gz")} - {"en"}):
        for source, target in ("en", code), (code, "en"):
            for writer, name in ("human", f"{target}.gz"), ("firefox", f"firefox.{source}-{target}.gz"):
                if (folder / name).exists():
                    pairs = zip(lines(folder / f"{source}.gz"), lines(folder / name), strict=True)
                    yield writer, source, target, dict(pairs)


if __name__ == "__main__":
    parser = arguments(__doc__, budget=False)
    parser.add_argument("languages", nargs="*", help="by default, all in the folder")
    args = parser.parse_args()
    server = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for writer, source, target, right in directions(args.data / "flores", args.languages):
        model = dragoman.load(f"openai:replay@http://127.0.0.1:{server.server_port}/v1", source=source, target=target)
        wrong = {text: altered for text in right if (altered := with_a_wrong_number(text, right[text]))}
        outputs = replay(model, right)
        changed = sum(essence(output) != essence(right[text]) for text, output in zip(right, outputs, strict=True))
        warned, caught = (sum(bool(output.warnings) for output in some) for some in (outputs, replay(model, wrong)))
        shares = f"changed {changed / len(right):.1%}, warned {warned / len(right):.1%}"
        print(f"{source}-{target} {writer}: {shares}, caught {caught / len(wrong):.1%} of {len(wrong)}", flush=True)
