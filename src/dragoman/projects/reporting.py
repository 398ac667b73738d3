"""What a run tells of each translated file, and which list of the summary that file goes into."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from dragoman.projects.matching import MISSING
from dragoman.projects.state import UNCORRECTED, UNTRANSLATED, FileRecord, StringRecord
from dragoman.projects.summary import ProjectSummary
from dragoman.projects.update import Change
from dragoman.projects.wording import quoted
from dragoman.text.placeholders import lost_placeholder

MOST_NAMED = 20  # strings of one file, in warnings of one kind


@dataclass
class Reporter:
    summary: ProjectSummary
    warn: Callable[[str], None]
    check: bool
    state: Path

    def report(self, output: Path, change: Change, old: FileRecord | None, is_behind: bool = False) -> None:
        """`is_behind` says that a check has found strings to translate."""
        record = change.record
        outdated = [string for string in record.strings if string.outdated is not None]
        if change.record is not old:
            self._tell_what_was_found(output, change, old)
        if record.kept and (outdated or record.outdated):
            lack = _lack(outdated[0]) if outdated else "its source has changed outside its strings"
            more = f" (and {len(outdated) - 1:,} more)" * (len(outdated) > 1)
            cure = "bring it up to date by hand, give --accept if it is, or delete it to have it translated anew"
            self.find_outdated(
                output, f"{output} is kept, since it {record.kept}, and is out of date: {lack}{more}; {cure}"
            )
            return
        self._name_each(
            output, [f"{_lack(string)}; correct it, or give --accept if it is right" for string in outdated]
        )
        if self.check and (change.data is not None or is_behind):
            self.find_outdated(output, f"{output} is {'out of date' if output.exists() else 'missing'}")
        elif outdated:
            self.summary.outdated.append(output)
        else:
            (self.summary.unchanged if change.data is None else self.summary.written).append(output)
            if record.kept and not old:
                self.warn(f"{output} is kept as a person's, and will not follow its source: it {record.kept}")

    def find_outdated(self, output: Path, message: str) -> None:
        self.summary.outdated.append(output)
        self.warn(message)

    def _tell_what_was_found(self, output: Path, change: Change, old: FileRecord | None) -> None:
        if adopted := change.edits.adopted:
            self.summary.adopted += adopted
            if not (old and old.strings) and not change.record.kept:
                strings = f"{adopted:,} string{'s' * (adopted > 1)}"
                self.warn(
                    f"{output} is not in {self.state}; took its {strings} for a person's work on the present source"
                )
        if change.edits.is_old_copy:
            merging = (
                ""
                if change.record.kept or self.check
                else "; only what was edited in it is taken. To undo an edit, empty its string"
            )
            self.warn(f"{output} is a copy from before its last change{merging}")
        before = set(old.strings if old else ())
        edited = (it for it in change.record.strings if it.is_persons and it.translation and it not in before)
        faults = ((it, lost_placeholder(it.source, it.translation)) for it in edited if it.outdated is None)
        self._name_each(
            output, [f"a person's {quoted(it.translation)} drops or repeats {lost}" for it, lost in faults if lost]
        )
        if not self.check:
            known = set(old.removed if old else ())
            gone = [string for string in change.record.removed if string not in known]
            self._name_each(
                output,
                [f"the source of a person's {quoted(it.translation)} is gone; {self.state} has a copy" for it in gone],
            )

    def _name_each(self, output: Path, warnings: list[str]) -> None:
        for warning in warnings[:MOST_NAMED]:
            self.warn(f"{output}: {warning}")
        if len(warnings) > MOST_NAMED:
            self.warn(f"{output}: and so with {len(warnings) - MOST_NAMED:,} more, which {self.state} lists")


def _lack(string: StringRecord) -> str:
    """What is wrong with an outdated string."""
    if string.outdated == MISSING:
        return f"it lacks {quoted(string.source)}"
    if string.outdated == UNTRANSLATED:
        return f"the model failed on {quoted(string.source)}"
    if string.outdated == UNCORRECTED:
        return f"{quoted(string.translation)} lacks a correction or a term"
    translation = "a person's " * string.is_persons + quoted(string.translation)
    return f"the source of {translation} is {f'now {quoted(string.source)}' if string.source else 'gone'}"
