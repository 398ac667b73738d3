"""Seeded texts with codes."""

from hypothesis import strategies as st

from dragoman.content import Code

TEXTS = ["the cat ", "sees", " 12", "3 ", ". We buy ", " ", "\n", "red", " house"]


@st.composite
def nested_pieces(draw, texts=TEXTS):
    """Strings and well-nested codes."""
    keys = iter(range(1000))

    def inside(depth):
        pieces = []
        for kind in draw(st.lists(st.sampled_from(["text"] * 3 + ["word", "mark"] + ["pair"] * depth), max_size=4)):
            key = next(keys)
            if kind == "pair":
                pieces += [Code("open", key), *inside(depth - 1), Code("close", key)]
            else:
                pieces.append(draw(st.sampled_from(texts)) if kind == "text" else Code(kind, key))
        return pieces

    return inside(3)
