"""Whatever people do to a project, no text of theirs is lost, and a check passes only when all is current.

Each source and each edit has a number of its own, so the test knows which source any translation was made from.
"""

import json
import os
import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test
from projects.project import read, sync, write
from projects.test_changes import STATE, WRITERS

ANIMALS = ["ant", "bee", "cow", "doe", "eel", "fox", "gnu", "hen"]
LAYOUTS = {name: WRITERS[name] for name in ("a.json", "a.md", "a.po", "a.xlf")}
LAYOUTS["list.json"] = lambda texts: json.dumps({"steps": list(texts.values())}, indent=1)
TRANSLATION = re.compile(r"(?:THE|La) \w+ (?:OF|de) N(\d+) (?:SINGS|chante) V(\d+)(?: E\d+)*\.")
EDITED = re.compile(r" E\d")
PLACES = st.integers(0, 20)


class Project(RuleBasedStateMachine):
    name = ""

    def __init__(self):
        super().__init__()
        self.folder, self.before = tempfile.TemporaryDirectory(), Path.cwd()
        os.chdir(self.folder.name)
        self.clock, self.items, self.copies = 3, [(0, 0), (1, 1), (2, 2)], []  # Each item has a number and a version.
        self.seen_edits, self.output = set(), f"site/fr/{self.name}"
        self.run()

    def teardown(self):
        try:
            self.run()
        finally:
            os.chdir(self.before)
            self.folder.cleanup()

    def tick(self):
        self.clock += 1
        return self.clock

    def edited(self, text, place):
        """The text with one translation in a person's words, for the source that they see there."""
        found = list(TRANSLATION.finditer(re.sub(r"(?m)^#~.*", lambda line: " " * len(line[0]), text)))
        if not found:
            return text
        old = found[place % len(found)]
        is_told = text == self.written  # A run has told them the present source of each outdated string.
        number, version = self.last_items[place % len(found)] if is_told else map(int, old.groups())
        # Without that, an edit that kept nothing of its draft could be of any source.
        words = f"La {ANIMALS[number % 8]} de N{number} chante V{version}" if is_told else old[0][:-1]
        new = f"{words} E{self.tick()}."
        return text[: old.start()] + new + text[old.end() :]

    @rule(place=PLACES)
    def add(self, place):
        self.items.insert(place % (len(self.items) + 1), (self.tick(), self.clock))

    @precondition(lambda self: len(self.items) > 1)
    @rule(place=PLACES)
    def remove(self, place):
        del self.items[place % len(self.items)]

    @rule(place=PLACES)
    def change(self, place):
        self.items[place % len(self.items)] = self.items[place % len(self.items)][0], self.tick()

    @rule(place=PLACES)
    def reorder(self, place):
        self.items.insert(0, self.items.pop(place % len(self.items)))

    @precondition(lambda self: Path(self.output).exists())
    @rule(place=PLACES)
    def edit(self, place):
        write(self.output, self.edited(read(self.output), place))
        self.run()

    @precondition(lambda self: Path(self.output).exists() and not self.outdated)
    @rule()
    def send_a_copy(self):
        self.copies.append(read(self.output))

    @precondition(lambda self: self.copies)
    @rule(which=PLACES, place=st.none() | PLACES)
    def get_a_copy_back(self, which, place):
        copy = self.copies[which % len(self.copies)]
        write(self.output, copy if place is None else self.edited(copy, place))
        self.run()

    @rule()
    def delete_the_output(self):
        Path(self.output).unlink(missing_ok=True)

    @rule(redo=st.booleans())
    def rerun(self, redo):
        self.run(redo=redo)

    def run(self, **task):
        texts = {f"k{n}": f"The {ANIMALS[n % 8]} of n{n} sings v{version}." for n, version in self.items}
        write(f"docs/{self.name}", LAYOUTS[self.name](texts))
        if Path(self.output).exists():
            self.seen_edits |= {
                found[0] for found in TRANSLATION.finditer(read(self.output)) if EDITED.search(found[0])
            }
        assert sync(check=True).outdated or self.is_current()
        assert sync(**task).failed == {}
        self.written, self.last_items = read(self.output), self.wanted()
        assert [text for text in self.seen_edits if text not in self.written + read(STATE)] == []
        assert bool(sync(check=True).outdated) != self.is_current()
        pairs = zip(self.translations(), self.last_items, strict=True)
        self.outdated = {found[0] for found, item in pairs if (int(found[1]), int(found[2])) != item}
        assert all(map(EDITED.search, self.outdated)), "only a person's work may be left out of date"

    def translations(self):
        return list(TRANSLATION.finditer(re.sub(r"(?m)^#~.*", "", read(self.output))))

    def is_current(self):
        return Path(self.output).exists() and [(int(it[1]), int(it[2])) for it in self.translations()] == self.wanted()

    def wanted(self):
        """The source's items. Where they have keys, the order of the translated file is as good as the source's."""
        if self.name in ("a.md", "list.json"):
            return list(self.items)
        order = [int(found[1]) for found in self.translations()]
        return sorted(self.items, key=lambda item: order.index(item[0]) if item[0] in order else -1)


@pytest.mark.parametrize("name", LAYOUTS)
def test_any_history(name):
    examples = int(os.environ.get("DRAGOMAN_EXAMPLES", "10"))
    chosen = settings(
        max_examples=examples,
        stateful_step_count=16,
        derandomize=True,
        deadline=None,
        database=None,
        phases=[Phase.generate],
    )
    run_state_machine_as_test(type("Project", (Project,), {"name": name}), settings=chosen)
