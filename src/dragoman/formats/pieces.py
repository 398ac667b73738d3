"""Small operations on a text that is kept as strings and codes in a row."""

from collections.abc import Iterable

from dragoman.content import Code, Pieces


def text_of(passage: Pieces) -> str:
    return "".join([item for item in passage if isinstance(item, str)])


def joined(items: Iterable[str | Code]) -> Pieces:
    """The same passage with neighbouring strings joined and empty ones dropped."""
    passage: Pieces = []
    waiting: list[str] = []
    for item in items:
        if not isinstance(item, str):
            passage += ("".join(waiting), item) if waiting else (item,)
            waiting = []
        elif item:
            waiting.append(item)
    return [*passage, "".join(waiting)] if waiting else passage


def unframe(passage: Pieces) -> tuple[Pieces, Pieces, Pieces]:
    """Before, core and after. The frame is the outer white space and marks, and pairs that enclose all the rest."""

    if len(passage) == 1 and isinstance(text := passage[0], str) and (bare := text.strip()):  # as most are
        left, _, right = text.partition(bare)
        return [left] * bool(left), [bare], [right] * bool(right)

    def is_silent(item: str | Code) -> bool:
        return item.isspace() if isinstance(item, str) else item.kind == "mark"

    start, end = 0, len(passage)
    while start < end:
        first, last = passage[start], passage[end - 1]
        if is_silent(first):
            start += 1
        elif is_silent(last):
            end -= 1
        elif isinstance(first, Code) and first.kind == "open" and last == Code("close", first.key):
            start, end = start + 1, end - 1
        else:
            break
    before, core, after = passage[:start], passage[start:end], passage[end:]
    if core and isinstance(text := core[0], str):
        core[0] = text.lstrip()
        before.append(text[: len(text) - len(text.lstrip())])
    if core and isinstance(text := core[-1], str):
        core[-1] = text.rstrip()
        after.insert(0, text[len(text.rstrip()) :])
    return joined(before), core, joined(after)
