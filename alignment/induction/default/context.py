"""A step's meaning joined with where it stands: "get in the car" opens or closes a trip."""

import numpy as np

from alignment.induction.default.layout import Layout
from alignment.induction.default.settings import Settings
from loomcore.language.arrays import Floats, unit

PLACES = np.linspace(0, 1, 10, dtype=np.float32)
PLACE_WIDTH = 0.3
NEIGHBOUR_DECAY = 0.5


def in_context(meanings: Floats, layout: Layout, settings: Settings) -> Floats:
    place = np.exp(-(((layout.place[:, None] - PLACES) / PLACE_WIDTH) ** 2))
    neighbours = (
        settings.neighbours * unit(layout.running_total(meanings, NEIGHBOUR_DECAY, backwards))
        for backwards in (False, True)
    )
    return unit(np.hstack([meanings, settings.place * unit(place), *neighbours]))
