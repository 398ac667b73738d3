"""A project in the working directory, translated by a stand-in for a model."""

from pathlib import Path

import pytest
from formats.translators import Recorder

from dragoman.projects.layout import ProjectLayout
from dragoman.projects.run import ProjectRun


class StandIn:
    def __init__(self, translator):
        self.translator, self.files = translator, []

    def source_lang(self, target_lang):
        return "en"

    def translate(self, passages, source_lang, target_lang):
        return self.translator(passages)


def sync(source="docs", output="site/{lang}", languages=("fr",), check=False, translator=None):
    """The summary, which also has the texts that were `seen` by the translator, the `notes` and the `progress`."""
    recorder, notes, progress = Recorder(), [], []
    models, layout = StandIn(translator or recorder), ProjectLayout(Path(source), Path(output))
    summary = ProjectRun(layout, languages, models, check, None, progress.append, notes.append).run()
    summary.seen, summary.notes, summary.progress = recorder.seen, notes, progress
    return summary


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)


def read(path):
    return Path(path).read_text(encoding="utf-8")


def edit(path, old, new):
    assert old in read(path)
    write(path, read(path).replace(old, new))


def tree(folder="."):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def assert_settled(**options):
    """A check passes, and another run translates nothing and changes nothing."""
    before = tree()
    for summary in sync(check=True, **options), sync(**options):
        assert (summary.strings, summary.outdated, summary.failed, summary.written) == (0, [], {}, [])
    assert tree() == before


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
