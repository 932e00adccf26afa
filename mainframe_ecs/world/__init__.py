"""`World`, whose methods are in a file for each subject."""

from mainframe_ecs.world.world import World as World, store_of as store_of
