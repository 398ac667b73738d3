"""What a second run costs after five strings have changed in a project of 5,000, against the first.

It times the whole command, in CPU seconds on one thread. The sentences are made from a few model-written parts.
"""

import itertools
import json
import random
import resource
import subprocess
import tempfile
from pathlib import Path

from common import arguments, command

STRINGS, CHANGED = 5_000, 5
PARTS = [
    ["On Monday", "Yesterday", "After lunch", "Last week", "This morning", "In the end", "At night", "Once again"],
    ["my sister", "the teacher", "our neighbour", "a young doctor", "the old man", "his friend", "the driver"],
    ["bought", "found", "painted", "lost", "sold", "cleaned", "carried", "opened"],
    ["a red box", "the small table", "two chairs", "an old bag", "the blue door", "a new bicycle"],
    ["in the garden", "near the station", "at school", "behind the house", "with her father"],
]


def write_project(folder: Path, texts: list[str], suffix: str, files: int) -> None:
    folder.mkdir(exist_ok=True)
    for number in range(files):
        own = texts[number::files]
        content = json.dumps({f"key{at}": text for at, text in enumerate(own)}, indent=2)
        (folder / f"{number}{suffix}").write_text(content if suffix == ".json" else "\n\n".join(own), encoding="utf-8")


def timed(*words: object) -> tuple[float, str]:
    """The CPU seconds of a command, and its last line on standard error."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    messages = subprocess.run(command(*words), capture_output=True, encoding="utf-8", check=True).stderr
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, messages.strip().rpartition("\n")[2]


def main() -> None:
    parser = arguments(__doc__, budget=False)
    parser.add_argument("--model", default="en-de", help="a model from English into German")
    parser.add_argument("--projects", nargs="+", default=["50.json", "50.md"], help="how many files of what")
    options = parser.parse_args()
    translate = ["translate", "-m", options.model, "--from", "en", "--to", "de", "--threads", 1]
    sentences = [" ".join(parts) + "." for parts in itertools.product(*PARTS)]
    random.Random(1).shuffle(sentences)
    timed(*translate, sentences[0])  # A download, and a cold disk, are not counted.
    start_up = timed(*translate, sentences[0])[0]
    print(f"start-up, with one sentence: {start_up:.2f} s")
    for project in map(Path, options.projects):
        with tempfile.TemporaryDirectory() as scratch:
            source, texts = Path(scratch, "en"), sentences[:STRINGS]
            words = [*translate, "-i", source, "-o", Path(scratch, "{lang}")]
            write_project(source, texts, project.suffix, int(project.stem))
            first = timed(*words)
            for number in range(CHANGED):
                texts[number * 997] = sentences[STRINGS + number]
            write_project(source, texts, project.suffix, int(project.stem))
            runs = {"first": first, "second": timed(*words), "check": timed(*words, "--check")}
        print(f"\n{project.stem} files of {project.suffix}")
        for name, (seconds, summary) in runs.items():
            print(f"  {name:6} {seconds:6.2f} s  {summary}")
        ratio, net = first[0] / runs["second"][0], (first[0] - start_up) / max(runs["second"][0] - start_up, 0.01)
        print(f"  the second takes 1/{ratio:.0f} of the first, or 1/{net:.0f} without start-up")


if __name__ == "__main__":
    main()
