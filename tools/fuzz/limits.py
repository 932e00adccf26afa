"""Keeping clear of the one case that is known to be slow, so that a seed which hangs has found something new."""

import contextlib
import weakref
from unittest import mock

from mainframe_ecs.systems.physics.tile_bodies import TileBodies

MOST_EDGES = 1000  # of one tile layer
POINT_SIZE = 16  # bytes in a chain


@contextlib.contextmanager
def few_tile_edges():
    """Leave a layer's further edges out of Box2D, whose step takes the square of the edges under one rigid body.

    The engine still traces them all. It gives how many edges each layer had at its latest addition.
    """
    add_chain = TileBodies.add_chain
    made = weakref.WeakKeyDictionary()

    def add_if_few(self, body, chain, up):
        chains = [each for _, fixtures in self.bodies.values() for each, own in fixtures.items() if own]
        made[self] = sum(len(packed) // POINT_SIZE for _, packed, *_ in chains)
        return add_chain(self, body, chain, up) if made[self] < MOST_EDGES else []

    with mock.patch.object(TileBodies, "add_chain", add_if_few):
        yield made
