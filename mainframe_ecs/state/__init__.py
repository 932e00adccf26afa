"""A world's state outside the world: scenes, prefabs, snapshots, hashes and replays."""
