"""What a run has done, or what a check has found."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class ProjectSummary:
    """Each output is in one of the lists. A check writes and removes nothing, so it finds those files `outdated`."""

    strings: int = 0  # that went to a model or, in a check, would have to
    adopted: int = 0  # strings that nothing was recorded of, which are taken for a person's current translations
    written: list[Path] = field(default_factory=list)
    copied: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    unchanged: list[Path] = field(default_factory=list)
    outdated: list[Path] = field(default_factory=list)
    failed: dict[Path, str] = field(default_factory=dict)  # each with its reason

    def __str__(self) -> str:
        files = {
            "written": self.written,
            "copied": self.copied,
            "removed": self.removed,
            "up to date": self.unchanged,
            "out of date": self.outdated,
            "failed": list(self.failed),
        }
        total = sum(map(len, files.values()))
        counts = ", ".join(f"{len(paths):,} {state}" for state, paths in files.items() if paths)
        adopted = f"; {self.adopted:,} string{'s' * (self.adopted != 1)} adopted" * bool(self.adopted)
        return f"{total:,} file{'s' * (total != 1)}: {counts or 'nothing to do'}{adopted}"
