"""A project's reviews: one for each language, whose corrections the state file keeps."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dragoman.errors import DragomanError
from dragoman.projects.layout import LANGUAGE, ProjectLayout, real
from dragoman.projects.state import ProjectState

if TYPE_CHECKING:
    from dragoman.review import Correction, Review


def open_review(
    pattern: Path,
    layout: ProjectLayout,
    pair: tuple[str, str],
    languages: Sequence[str],
    warn: Callable[[str], None],
    check: bool,
) -> "Review":
    """Of several `languages`, each gets its code into the name: review.fr.xlsx, unless the name has {lang}."""
    from dragoman.review import Review, check_review  # slow to import

    if LANGUAGE in str(pattern) or len(languages) == 1:
        path = Path(str(pattern).replace(LANGUAGE, pair[1]))
    else:
        path = pattern.with_suffix(f".{pair[1]}{pattern.suffix}")
    if layout.is_folder and any(real(path).is_relative_to(real(layout.root(code))) for code in languages):
        raise DragomanError(f"--review {path} would be published with the translations; give it another folder")
    output = None if layout.is_folder else layout.output_of(layout.source, pair[1])
    check_review(path, output, [layout.source], needs_folder=False)
    if not check:
        path.parent.mkdir(parents=True, exist_ok=True)
    return Review(path, pair, warn)


def corrections_of(review: "Review | None", state: ProjectState, language: str) -> "list[Correction]":
    """Those of the review, and those that earlier reviews had. The state keeps them all."""
    found = [*state.corrections.get(language, ()), *(review.corrections if review else ())]
    latest = list({(source, context): (source, target, context) for source, target, context in found}.values())
    if latest:
        state.corrections[language] = latest
    return latest
