"""A short story and its translation, both model-written. Each entry is a bead; an empty one parts paragraphs."""

BEADS = [
    (["The lighthouse of Kerlouan"], ["Le phare de Kerlouan"]),
    (),
    (
        ["The lighthouse was built in 1874, after three ships had sunk in a single winter."],
        ["Le phare fut construit en 1874, après le naufrage de trois navires en un seul hiver."],
    ),
    (["It is 41 metres high."], ["Il mesure 41 mètres de haut."]),
    (
        ["Its first keeper, Yann Morvan, lived there for 22 years, and he never once let the lamp go out."],
        ["Son premier gardien, Yann Morvan, y vécut pendant 22 ans.", "Jamais il ne laissa la lampe s'éteindre."],
    ),
    (),
    (["Was he lonely?"], ["Se sentait-il seul ?"]),
    (
        ["His journal says nothing of it.", "It only records the wind, the tides and the passing boats."],
        ["Son journal n'en dit rien, et ne note que le vent, les marées et les bateaux qui passent."],
    ),
    (
        ['"The sea is company enough," he told a visitor from Paris.'],
        ["« La mer me suffit », dit-il à un visiteur de Paris."],
    ),
    (),
    (
        ["Electricity reached the island in 1953, and an automatic system replaced the last keeper in 1991."],
        ["L'électricité arriva sur l'île en 1953, et un système automatique remplaça le dernier gardien en 1991."],
    ),
    (["Today the tower is a museum."], ["Aujourd'hui, la tour est un musée."]),
    (
        ["About 12,000 tourists climb its 187 steps every summer to admire the coast of Brittany."],
        ["Environ 12 000 touristes montent ses 187 marches chaque été pour admirer la côte de Bretagne."],
    ),
    (["Bring a coat!"], ["Prenez un manteau !"]),
]
PAIRS = [tuple(map(" ".join, bead)) for bead in BEADS if bead]
ENGLISH, FRENCH = (
    "".join(" ".join(bead[side]) + " " if bead else "\n" for bead in BEADS).strip().split(" \n") for side in (0, 1)
)
