"""A project in the working directory, translated by a stand-in for a model."""

from pathlib import Path

import pytest
from formats.translators import Recorder

from dragoman.api.projects import LazyModels
from dragoman.projects.layout import ProjectLayout
from dragoman.projects.run import ProjectRun, ProjectTask


class StandIn(LazyModels):
    """Its translator gets whole passages, with no glossary or memory."""

    def __init__(self, translator, check):
        super().__init__([], "en", {}, None, check, None)
        self._translator = translator

    def name(self, source_lang, target_lang):
        return "stand-in"

    def reads_context(self, source_lang, target_lang):
        return False

    def translator(self, source_lang, target_lang, tables, last_memory):
        return lambda passages, assess: self._translator(passages)


def sync(source="docs", output="site/{lang}", languages=("fr",), check=False, translator=None, **task):
    """The summary, which also has the texts that were `seen` by the translator, the `notes` and the `progress`."""
    recorder, notes, progress = Recorder(), [], []
    models, layout = StandIn(translator or recorder, check), ProjectLayout(Path(source), Path(output))
    summary = ProjectRun(layout, languages, models, ProjectTask(check, **task), progress.append, notes.append).run()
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
