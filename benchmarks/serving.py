"""How fast `dragoman serve` answers one client and many, and whether it loses or crosses answers, or leaks memory.

Each client sends one sentence, waits for the answer and sends the next. Every request carries its own number, so no two
are alike. An answer is crossed if it has another number, or what a lone client got for another sentence.
"""

import argparse
import asyncio
import gzip
import itertools
import json
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from urllib.request import urlopen

from common import DATA, command

TEXT = DATA / "tatoeba-en-fr/test.tsv.gz"
WARM_UP = 200
MEMORY_SAMPLES = 10
TIMEOUT = 60


@dataclass
class Tally:
    latencies: list[float] = field(default_factory=list)
    megabytes: list[float] = field(default_factory=list)
    answers: list[tuple[str, str, str]] = field(default_factory=list)  # the number, the sentence and what came back
    lost: int = 0

    def translations(self) -> dict[str, str]:
        return {sentence: answer.removeprefix(mark) for mark, sentence, answer in self.answers}

    def compare(self, alone: dict[str, str]) -> tuple[int, int]:
        """How many answers are crossed, and how many others differ from the lone client's, by rounding."""
        known = set(alone.values())
        odd = [(mark, answer) for mark, sentence, answer in self.answers if answer != mark + alone.get(sentence, "")]
        crossed = sum(not answer.startswith(mark) or answer.removeprefix(mark) in known for mark, answer in odd)
        return crossed, len(odd) - crossed


class Load:
    """HTTP is written out here, because a client library would take a large share of the server's own cores."""

    def __init__(self, port: int, pid: int, sentences: list[str]) -> None:
        self._port, self._pid, self._sentences = port, pid, sentences
        with urlopen(f"http://127.0.0.1:{port}/frontend/settings") as settings:
            self._pair = {side: named["code"] for side, named in json.load(settings)["language"].items()}
        self._sent = 100_000

    def run(self, clients: int, requests: int) -> tuple[Tally, float]:
        """Gives the requests answered in a second, too. Every run goes round the same sentences."""
        sentences = itertools.islice(itertools.cycle(self._sentences), requests)
        work = iter([self._request(sentence) for sentence in sentences])
        tally = Tally()

        async def together() -> None:
            every = max(1, requests // MEMORY_SAMPLES)
            await asyncio.gather(*(self._client(work, tally, every) for _ in range(clients)))

        began = time.perf_counter()
        asyncio.run(together())
        return tally, len(tally.latencies) / (time.perf_counter() - began)

    def _request(self, sentence: str) -> tuple[str, str, bytes]:
        """The number stands apart in brackets, so it is copied and costs the model nothing."""
        self._sent += 1
        mark = f"[{self._sent}] "
        body = json.dumps({"q": mark + sentence} | self._pair)
        head = "POST /translate HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
        return mark, sentence, f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode()

    async def _client(self, work: Iterator[tuple[str, str, bytes]], tally: Tally, every: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
        for mark, sentence, request in work:
            began = time.perf_counter()
            writer.write(request)
            async with asyncio.timeout(TIMEOUT):  # A request that is never answered ends the benchmark.
                head = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(re.findall(rb"content-length: (\d+)", head)[0]))
            if not head.startswith(b"HTTP/1.1 200"):
                tally.lost += 1
                continue
            tally.latencies.append(time.perf_counter() - began)
            tally.answers.append((mark, sentence, json.loads(body)["translatedText"]))
            if len(tally.latencies) % every == 0:
                tally.megabytes.append(resident_megabytes(self._pid))
        writer.close()


def resident_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status")
    if status.exists():
        return int(re.findall(r"VmRSS:\s*(\d+)", status.read_text())[0]) * 1024 / 1e6
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024 / 1e6


def read_sentences(path: Path) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [line.split("\t")[0] for line in data.decode().splitlines() if line.strip()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="en-fr")
    parser.add_argument("--requests", type=int, default=10_000, help="from many clients; one sends a fifth as many")
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--text", type=Path, default=TEXT, help="a sentence a line, or a table's first column")
    flags = parser.parse_args()
    sentences = random.Random(0).choices(read_sentences(flags.text), k=max(2, flags.requests // 5))

    server = subprocess.Popen(command("serve", "-m", flags.model, "--port", 0), stderr=subprocess.PIPE, text=True)
    try:
        greeting = server.stderr.readline()
        if not greeting.startswith("Serving"):
            sys.exit(greeting)
        load = Load(int(greeting.rpartition(":")[2]), server.pid, sentences)
        load.run(flags.clients, WARM_UP)
        runs = {1: load.run(1, len(sentences)), flags.clients: load.run(flags.clients, flags.requests)}
    finally:
        server.terminate()
        print(server.communicate()[1], end="", file=sys.stderr)

    alone, faults = runs[1][0].translations(), 0
    print("| Clients | Answered | Lost | Crossed | Worded otherwise | Requests a second | p50 ms | p99 ms |")
    print("|---" * 8 + "|")
    for clients, (tally, rate) in runs.items():
        centiles = statistics.quantiles(tally.latencies, n=100, method="inclusive")
        crossed, reworded = tally.compare(alone)
        faults += tally.lost + crossed
        counts = f"{len(tally.latencies):,} | {tally.lost} | {crossed} | {reworded}"
        print(f"| {clients} | {counts} | {rate:.0f} | {1000 * centiles[49]:.1f} | {1000 * centiles[98]:.1f} |")
    tally, rate = runs[flags.clients]
    print(f"\n{flags.clients} clients get {rate / runs[1][1]:.2f} times the throughput of one.")
    print("The server's memory after each tenth of their requests, in MB:", *(f"{mb:.0f}" for mb in tally.megabytes))
    if faults:
        sys.exit("some requests were lost or crossed")


if __name__ == "__main__":
    main()
