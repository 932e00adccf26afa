"""The game's pictures, drawn in code. `make content` saves them, and the game loads those files.

A moth queen has swallowed the dawn. The last lamplighter crosses a moor and a ruined abbey to get it back.

The view is 640 by 360 pixels, from above and a little in front, and a tile is 16. The night comes from the palette and
not from lights, which are slow without a GPU. Colour says whose side a thing is on: the ground is dark and quiet, the
lamplighter's fire is warm, monsters are cold and pale, their shots are pink, and what can be picked up is cyan.

`creatures`, `things`, `tiles` and `interface` gather what the other files draw. Small pictures are typed as grids of
the palette's inks, and large ones are painted with `brushes`.

Each `SpriteFrames` has one sheet. Frames are drawn centred on their entity, and face right.
"""
