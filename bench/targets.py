"""What each measurement is held to. A miss is printed, not failed: times depend on the machine."""

from report import AtMost, Faster, Within


def against_release(name, times=0):
    return Faster(name, f"{name} release", times)


HEADLINES = {
    "An action game's step and prepare, against Arcade with pymunk": Faster("siege frame", "siege arcade", 3),
    "Its step alone, against that whole frame of Arcade": Faster("siege step", "siege arcade", 4),
    "300 damage numbers, against Arcade's batched text": Faster("numbers", "numbers arcade", 5),
    "100 sprites with a spawn and a despawn a frame, against Arcade": Faster("churn 100", "churn 100 arcade", 1),
    "1,000 of those, against Arcade": Faster("churn 1000", "churn 1000 arcade", 1),
    "100,000 moving, playing and y-sorted, against Arcade": Faster("swarm", "swarm arcade", 300),
    "Replace 256x256 cells, against Arcade": Faster("replace", "replace arcade", 500),
    "1,000 scattered edits by set_cells, against Arcade": Faster("scatter", "scatter arcade", 20),
}
SMALL_WORLDS = {
    "300 damage numbers with outlines, against plain ones": Within("numbers outlined", "numbers", 1.25),
    "10 sprites with a spawn and a despawn a frame, against Arcade": Faster("churn 10", "churn 10 arcade"),
    "Read and write one entity, against an esper object": Faster("get", "get esper", 1 / 4),
    "Spawn and despawn one sprite, against Arcade": Faster("spawn", "spawn arcade", 2),
    "tiles_2d headless, against real time": Faster("tiles_2d tick", "real time", 50),
    "tiles_2d with 200 entities, 99th-percentile tick against the median": Within("busy p99", "busy median", 3),
    "An empty tick, against esper.process": Within("empty tick", "empty esper", 10),
    "A tick with 10,000 scripts that wait for a time, against one": Within("scripts time 10000", "scripts time 1", 1.2),
    "The same for an event": Within("scripts event 10000", "scripts event 1", 1.2),
    "The same for tweens, against the tweens alone": Within("scripts tween 10000", "scripts tween 1", 1.2),
    "The same with owners and a despawn a tick": Within("scripts owned 10000", "scripts owned 1", 1.2),
    "Import and step a world, against import numpy": Within("import", "import numpy", 2),
    "Growth in memory over a thousand worlds": AtMost("worlds growth", 1, "MiB"),
}
TILES = {
    "Replace 256x256 cells, against a bare copy and upload": Within("replace", "replace bare", 3),
    "The same at 2048x2048": Within("replace large", "replace large bare", 3),
    "1,000 scattered edits by set_cell, against Arcade": Faster("scatter singly", "scatter arcade", 2),
    "Edit one cell, 4096x4096 against 64x64": Within("edit 4096", "edit 64", 1.5),
    "Scroll three 1080p layers, 4096x4096 against 256x256": Within("scroll 4096", "scroll 256", 1.5),
    "Memory at 4096x4096": AtMost("bytes a cell", 10, "bytes a cell"),
    "Prepare an isometric layer, against a plain one": Within("prepare isometric", "prepare plain", 1.5),
    "Prepare a hexagonal layer, against a plain one": Within("prepare hexagonal", "prepare plain", 1.5),
    "Prepare an animated layer, against a plain one": Within("prepare animated", "prepare plain", 1.5),
    "Auto-tile 256x256 from an array, against bare numpy": Within("autotile", "autotile numpy"),
    "The same terrain from a list of cells": Within("paint terrain", "autotile numpy"),
    "Growth in memory from 10,000 cells flown to 100,000": AtMost("flight growth", 1, "MiB"),
}
SPRITES = {
    "100,000 with a spawn and a despawn a frame, against none": Within("swarm churn", "swarm calm", 1.2),
    "1,000 in 100 tables with a spawn a frame, against one table": Within("tables 100", "tables 1", 2),
    "100,000 moving sprites four deep, against flat": Within("depth 4", "depth 1", 4),
    "Memory for 1,000,000 moving, playing and y-sorted": AtMost("bytes an entity", 250, "bytes an entity"),
    "Tick of 100,000 playing sprites, against Arcade": Faster("animate", "animate arcade", 120),
    "Tick of 100,000 playing sprites, against esper objects": Faster("animate", "animate esper", 10),
    "Movement system over 100,000, against bare numpy": Within("move", "move numpy", 1.5),
    "Movement system over 100,000, against esper objects": Faster("move", "move esper", 70),
    "100,000 live particles, against arcade.particles": Faster("particles", "particles arcade", 200),
    "100,000 live particles, against as many moving sprites": Within("particles", "particles sprites", 0.5),
    "100,000 damped, swirling particles, against Arcade's plain ones": Faster("particles swirling", "particles arcade"),
    "21,000 particles from 48 bursts a tick, against as many sprites": Within("bursts", "bursts sprites"),
    "10,000 players of three tracks, against a Python loop": Faster("keyframes", "keyframes python", 50),
    "Their whole tick, against a loop that also makes transforms": Faster("keyframes tick", "keyframes tick python"),
    "Pick among 100,000 still sprites, against Arcade's spatial hash": Faster("pick", "pick arcade"),
}
NIGHTFALL = {
    "Its busiest minute's median frame, against Arcade's of 150 enemies": Within("night median", "night arcade", 1.5),
    "Its mean frame": Within("night mean", "night arcade"),
    "Its 99th percentile, against its median": Within("night p99", "night median", 3),
    "Growth in memory over an hour, with changes of level": AtMost("night growth", 2, "MiB"),
}
FRAMES = {
    "1080p, one layer, against Arcade": Faster("frame", "frame arcade"),
    "1080p, one layer, against pygame-ce": Faster("frame", "frame pygame"),
    "The same at zoom 2, against Arcade": Faster("frame zoomed", "frame zoomed arcade"),
    "The same at zoom 2, against pygame-ce": Faster("frame zoomed", "frame zoomed pygame"),
    "1080p, three layers, against Arcade": Faster("frame three", "frame three arcade"),
    "1080p, three layers, against pygame-ce": Faster("frame three", "frame three pygame"),
    "2048x2048 zoomed out to fit, against zoom 1": Within("zoomed out", "zoom 1", 3),
    "One layer from baked chunks (software only), against pygame-ce": Faster("baked", "baked pygame"),
}
PHYSICS = {
    "Every body of a 256x256 cave, against merged boxes in pybox2d": Faster("cave", "cave pybox2d"),
    "Dig one cell and step, 4096x4096 against 64x64": Within("dig 4096", "dig 64", 1.5),
    "Tick of 2,000 awake bodies, against pybox2d": Within("awake", "awake pybox2d", 1.3),
    "Tick of 2,000 asleep, against pybox2d": Within("asleep", "asleep pybox2d"),
    "100 characters": AtMost("characters 100", 4.2, "ms", 1e3),
    "A ray in a cave, against pymunk": Faster("ray", "ray pymunk", 1),
    "2,000 colliding characters chase one point, against pymunk": Faster("chase", "chase pymunk", 1),
    "A ray with 100 far rooms, against none": Within("rooms ray 100", "rooms ray 0", 1.5),
    "A character's tick with 100 far rooms, against none": Within("rooms tick 100", "rooms tick 0", 1.5),
    "1,000 whose masks exclude each other, heaped against spread out": Within("ghosts heaped", "ghosts spread", 1.5),
    "separate for 10,000, against scipy's query_pairs": Within("separate", "separate scipy", 2),
    "The same, with scipy's tree built beforehand": Within("separate", "separate scipy built"),
}
FILES = {
    "Load a room with a tile set of 12,000 tiles, against the release": against_release("room", 10),
    "The same with its first tick": against_release("room tick"),
    "Load a world of 17 such rooms, against one": Within("rooms", "room", 3),
    "The same with their first ticks": Within("rooms tick", "room tick"),
    "Load three 1024x1024 layers as zlib, against PyTMX": Faster("load zlib 1", "load zlib pytmx", 20),
    "The same as CSV": Faster("load csv 1", "load csv pytmx", 12),
    "Ten times the cells as zlib, in time": Within("load zlib 10", "load zlib 1", 12),
    "Ten times the cells as zlib, in peak memory": AtMost("load zlib growth", 12, "times"),
    "Save and load a batch of 100,000 sprites, against pickling objects": Within("save batch", "save batch pickle"),
    "The same for 2,000 named sprites, a node each": Within("save named", "save named pickle"),
}
GRIDS = {
    "A 32-vertex, 150-cell footprint, against shapely's array calls": Faster("footprint", "footprint shapely"),
    "A new NavGrid and a path across a 256x256 maze, against heapq": Faster("maze perfect", "maze perfect heapq", 4),
    "The same in a maze with loops": Faster("maze loops", "maze loops heapq", 10),
    "With loops and weights": Faster("maze weighted", "maze weighted heapq"),
    "A short path, 2048x2048 against 64x64": Within("short 2048", "short 64", 3),
    "The same after an edit beside it": Within("edited 2048", "edited 64", 3),
    "10,000 bullets against tiles and 1,000 enemies": AtMost("bullets", 16.7, "ms", 1e3),
}
EDITOR = {
    "An editor's stroke, 2048x2048 against 64x64": Within("stroke 2048", "stroke 64", 1.5),
    "Select one entity among 5,000, against one among 50": Within("editor select 5000", "editor select 50", 1.5),
    "Select it with hundreds of outlines in view": Within(
        "editor select in a crowd 5000", "editor select in a crowd 50", 1.5
    ),
    "Drag it": Within("editor drag 5000", "editor drag 50", 1.5),
    "Drag it with hundreds of outlines in view": Within(
        "editor drag in a crowd 5000", "editor drag in a crowd 50", 1.5
    ),
    "Drag it with the whole level in view": Within("editor drag afar 5000", "editor drag afar 50", 1.5),
    "Edit its fields": Within("editor edit 5000", "editor edit 50", 1.5),
    "A rect of a million cells, against set_block": Within("fill RECT", "fill set_block", 10),
    "A bucket of a million cells": Within("fill BUCKET", "fill set_block", 10),
    "A bucket round scattered rocks": Within("fill rocks", "fill set_block", 10),
    "Undoing a million cells": Within("fill undo", "fill set_block", 10),
}
INTERFACE = {
    "The step of a still screen of 500 controls, against one": Within("controls step 500", "controls step 1", 1.5),
    "Its prepare": Within("controls prepare 500", "controls prepare 1", 1.5),
    "A frame in which one label changes, among 500 against alone": Within("label among 500", "label among 1"),
    "Build and lay out 500, against arcade.gui": Faster("controls build", "controls build arcade", 3),
    "A frame of 500 moving enemies with health bars, against bars of sprites": Within("bars 0", "bars 0 sprites"),
    "The same as 10 bars change in each frame": Within("bars 10", "bars 10 sprites"),
    "The same as all of them do": Within("bars 500", "bars 500 sprites"),
}
RELEASE = {
    "A frame of 200 flipbooks and a HUD": against_release("call frame", 3),
    "That frame with a spawn": against_release("call frame spawn", 12),
    "That frame with a new score": against_release("call frame score", 6),
    "1,000,000 moving, playing and y-sorted": against_release("swarm million", 3.5),
    "Read and write a number": against_release("call field", 8),
    "Read and write one element of a vector": against_release("call element", 6),
    "Spawn and despawn a sprite": against_release("call sprite", 50),
    "Spawn and despawn a flipbook": against_release("call flipbook", 50),
    "Add and remove a tag": against_release("call tag", 80),
    "A movement query over 200": against_release("call query", 4),
    "emit": against_release("call emit", 6),
    "global_position": against_release("call global_position", 12),
    "Start a tween": against_release("call tween", 10),
    "raycast": against_release("call raycast", 150),
    "intersect_point": against_release("call intersect_point", 100),
    "shape_cast": against_release("call shape_cast", 80),
    "pairs_within, of 10 and 190": against_release("call pairs_within", 30),
    "find_path, of 19 cells": against_release("call find_path", 10),
    "A tick with one walking character": against_release("call character", 20),
    "Instantiate and despawn that character": against_release("call instantiate", 20),
    "state_hash, after 200 have moved": against_release("call state_hash", 10),
    "snapshot of that world": against_release("call snapshot", 10),
    "restore of it": against_release("call restore", 10),
    "Save 5,000 named entities": against_release("village save", 5),
    "Load and instantiate them": against_release("village load", 5),
    "Save and load ten times as many": AtMost("village growth", 12, "times as long"),
    "Corner to corner of an open 2048x2048 grid, making the NavGrid too": against_release("open cold", 50),
    "The same path again": against_release("open warm", 50),
    "The peak memory of that process": AtMost("open memory", 0.2, "of the release's"),
    "The physics column of mainframe-ecs bench --pattern all": against_release("outlines", 3),
}
SECTIONS = {
    "Headlines": HEADLINES,
    "Small worlds": SMALL_WORLDS,
    "Nightfall": NIGHTFALL,
    "Against the first release": RELEASE,
    "Tiles": TILES,
    "Sprites": SPRITES,
    "Whole frames, drawn in software": FRAMES,
    "Physics": PHYSICS,
    "Files": FILES,
    "Grids": GRIDS,
    "The interface": INTERFACE,
    "The editor": EDITOR,
}
