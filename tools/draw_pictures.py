"""Draw the manual's diagrams with the engine, from the demos' art.

Usage: draw_pictures.py [NAME...]. It writes docs/images/NAME.png, by default for every diagram.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

import mainframe_ecs as mf
from mainframe_ecs.demos import art, endless, paint
from mainframe_ecs.testing import ascii_level

IMAGES = Path(__file__).parents[1] / "docs/images"
PAPER = (0.11, 0.12, 0.16)
GOLD = (1, 0.84, 0.3)
GAP = 12
CAPTION_HEIGHT = 30
MAZE = """
    ..............
    .a...#........
    .....#..####..
    .....#.....#..
    .....#..b..#..
    .....#.....#..
    ..#######..#..
    ..............
    ..............
"""


def centred_text(text, **settings):
    return mf.Text(text, align=mf.Align.CENTER, vertical_align=mf.Align.CENTER, **settings)


def side_by_side(panels):
    """Put pictures in a row, each over its caption."""
    world = mf.World()
    height = max(len(picture) for picture in panels.values())
    x = GAP
    for caption, picture in panels.items():
        middle = x + picture.shape[1] / 2
        world.spawn(mf.Sprite(mf.Texture(picture)), mf.Position((middle, GAP + height / 2)))
        world.spawn(centred_text(caption, size=14), mf.Position((middle, GAP + height + CAPTION_HEIGHT / 2)))
        x += picture.shape[1] + GAP
    return mf.render(world, rect=(0, 0, x, GAP + height + CAPTION_HEIGHT), background=PAPER)


def floor(image, columns, rows):
    tiles = mf.TileSet((16, 16))
    return mf.TileMapLayer(tiles, bounds=(0, 0, columns, rows), fill=tiles.add_images([image]).tiles[0])


def standing_tree():
    return mf.Sprite(mf.Texture(art.tree()), offset=(0, -14))


def standing_hero():
    return mf.AnimatedSprite(art.hero_frames(), animation="idle", offset=(0, -7))


def terrains():
    demo = endless.build()
    tiles = demo.objects(mf.TileMapLayer)[0][1].tile_set
    grass = next(each for each in tiles.terrain_sets if each.terrains == ("grass",))
    layer = mf.TileMapLayer(tiles)
    stroke = np.concatenate([layer.get_rectangle((1, 1, 4, 4)), layer.get_rectangle((3, 3, 4, 3)), [(8, 1)]])
    road = layer.get_line((7, 4), (10, 2), connected=True)
    layer.set_cells_terrain_connect(stroke, grass, "grass")
    layer.set_cells_terrain_path(road, grass, "grass")

    def over_dirt(component, columns, rows):
        world = mf.World()
        world.spawn(floor(art.dirt(1), columns, rows))
        world.spawn(component)
        return mf.render(world, rect=(0, 0, 16 * columns, 16 * rows), zoom=2)

    painted = mf.Drawing()
    for x, y in layer.get_used_cells():
        painted.rect((16 * x + 1, 16 * y + 1, 14, 14), (0.3, 0.55, 0.27))
    sheet = tiles.get_source(layer.get_cell((1, 1)).source).texture
    return {
        "A sheet of 47 tiles": over_dirt(mf.Sprite(sheet, region=(0, 0, 192, 64), centered=False), 12, 4),
        "The cells that you paint": over_dirt(painted, 12, 7),
        "The tiles that they get": over_dirt(layer, 12, 7),
    }


def tile_shapes():
    def board(size, **shape):
        tiles = mf.TileSet(size, **shape)
        layer = mf.TileMapLayer(tiles, bounds=(0, 0, 3, 3), anchor=mf.Anchor.CENTER)
        y, x = np.indices(size[::-1]) + 0.5
        points = np.stack([x - size[0] / 2, y - size[1] / 2], axis=-1) + layer.map_to_local((0, 0))
        inside = (layer.local_to_map(points) == 0).all(axis=-1)
        images = [paint.blank(*size) for _ in range(3)]
        for image, color in zip(images, (0x3C8A4E, 0x428EC6, 0x8B644A), strict=True):
            paint.fill(image, inside, color)
        kinds = np.array(tiles.add_images(images).tiles)
        cells = layer.get_rectangle((0, 0, 3, 3))
        layer.set_cells(cells, kinds[(cells[:, 0] + 2 * (cells[:, 1] % 2)) % 3])
        world = mf.World()
        world.spawn(layer)
        for x, y in cells:
            world.spawn(centred_text(f"{x}, {y}", size=13), mf.Position(layer.map_to_local((x, y))))
        return mf.render(world, rect=(-100, -80, 200, 160))

    return {
        "SQUARE": board((48, 48)),
        "ISOMETRIC, DIAMOND_DOWN": board(
            (64, 40), tile_shape=mf.TileShape.ISOMETRIC, tile_layout=mf.TileLayout.DIAMOND_DOWN
        ),
        "HALF_OFFSET_SQUARE": board((48, 48), tile_shape=mf.TileShape.HALF_OFFSET_SQUARE),
        "HEXAGON": board((52, 60), tile_shape=mf.TileShape.HEXAGON),
    }


def order():
    def grove(*, y_sort=False, z_index=0):
        world = mf.World()
        world.spawn(floor(art.grass(1), 4, 3))
        yard = world.spawn(mf.CanvasItem(y_sort=y_sort))
        world.spawn(standing_hero(), mf.Position((32, 36)), mf.CanvasItem(z_index=z_index), parent=yard)
        world.spawn_batch(2, standing_tree(), mf.Position([(40, 45), (25, 32)]), parent=yard)
        return mf.render(world, rect=(0, 0, 64, 48), zoom=4)

    return {
        "The hero is spawned before the trees": grove(),
        "The hero has z_index=1": grove(z_index=1),
        "Their parent has y_sort=True": grove(y_sort=True),
    }


def clearing():
    world = mf.World()
    world.spawn(floor(art.grass(1), 16, 12), mf.Position((-64, -48)))
    world.spawn_batch(4, standing_tree(), mf.Position([(14, 36), (100, 34), (116, 66), (40, 70)]))
    world.spawn(standing_hero(), mf.Position((64, 44)), name="Hero")
    return world


def lights():
    world = clearing()

    def picture():
        return mf.render(world, rect=(0, 0, 128, 72), zoom=2)

    panels = {"No lighting": picture()}
    world.viewport.ambient = (0.3, 0.32, 0.55)
    panels["A dark viewport.ambient"] = picture()
    world.spawn(mf.PointLight(color=(1, 0.8, 0.45), radius=48), parent=world.find("Hero"))
    world.spawn(mf.PointLight(color=(0.3, 0.6, 1), radius=30, energy=1.5), mf.Position((108, 42)))
    return panels | {"With two PointLights": picture()}


def content_scale():
    def window(**options):
        world = clearing()
        world.spawn(mf.Camera(), mf.Position((64, 36)))
        world.spawn(mf.Text("Score 120", size=10), mf.Position((44, 4)))
        world.viewport.window_size = (200, 200)
        world.viewport.content_scale = mf.ContentScale((128, 72), **options)
        return mf.render(world, background=(0, 0, 0))

    return {
        "KEEP": window(),
        "EXPAND": window(aspect=mf.ScaleAspect.EXPAND),
        "IGNORE": window(aspect=mf.ScaleAspect.IGNORE),
        "KEEP, with integer=True": window(integer=True),
    }


def paths():
    def maze(draw):
        world = mf.World()
        world.spawn(floor(art.grass(1), 14, 9), mf.CanvasItem(modulate=(0.6, 0.6, 0.7)))
        tiles = mf.TileSet((16, 16))
        tiles.add_physics_layer()
        stone = tiles.add_atlas(mf.Texture(art.stone())).create_tile((0, 0), collision="full")
        level = ascii_level(world, MAZE, {"#": stone, "a": None, "b": None}, tile_set=tiles)
        drawing = mf.Drawing(antialiased=True)
        draw(drawing, level, mf.NavGrid(level.layer, rect=(0, 0, 14, 9)))
        drawing.circle(level.positions("b")[0], 5, GOLD)
        world.spawn(drawing)
        world.spawn(standing_hero(), mf.Position(level.positions("a")[0] + (0, 7)))
        return mf.render(world, rect=(0, 0, 224, 144), zoom=2)

    def path(drawing, level, grid):
        cells = grid.find_path(level.cells("a")[0], level.cells("b")[0])
        drawing.polyline(level.layer.map_to_local(cells), GOLD, width=1.5)

    def arrows(drawing, level, grid):
        cells = level.layer.get_rectangle((0, 0, 14, 9))
        points = level.layer.map_to_local(cells[~grid.is_solid(cells)])
        for point, ahead in zip(points, grid.flow_field(level.cells("b")).directions(points), strict=True):
            if ahead.any():
                aside = ahead[::-1] * (1, -1)
                drawing.polygon([point + 5 * ahead, point - 3 * ahead + 2 * aside, point - 3 * ahead - 2 * aside])

    return {"find_path: one way to the goal": maze(path), "flow_field: the way from every cell": maze(arrows)}


def footprints():
    def covered(shape, **options):
        drawing = mf.Drawing()
        cells = mf.footprint(shape, position=(56, 56), tile_size=(16, 16), **options).cells.tolist()
        for x, y in np.ndindex(7, 7):
            color = (0.24, 0.54, 0.3) if [x, y] in cells else (0.18, 0.2, 0.26)
            drawing.rect((16 * x + 0.5, 16 * y + 0.5, 15.5, 15.5), color)
        world = mf.World()
        world.spawn(drawing)
        world.spawn(mf.Position((56, 56)), mf.RigidBody(), mf.Collider(shape))
        world.physics.show_shapes = True
        return mf.render(world, rect=(0, 0, 112, 112), zoom=2)

    return {
        "A box": covered(mf.Box((70, 40))),
        "A turned box": covered(mf.Box((80, 30), rotation=0.5)),
        "A circle": covered(mf.Circle(36)),
        "A concave polygon": covered(mf.Polygon([(-36, -36), (2, -36), (2, 12), (38, 12), (38, 36), (-36, 36)])),
    }


def joints():
    def chain(world):
        link = 0
        for x in range(6, 60, 12):
            parts = mf.RigidBody(), mf.Collider(mf.Box((12, 3))), mf.PinJoint(base=link, anchor=(-6, 0))
            link = world.spawn(mf.Position((x - 24, -28)), *parts)

    def spring(world):
        joint = mf.SpringJoint(anchor=(0, -7), base_anchor=(0, -30), frequency=1.5)
        world.spawn(mf.Position((0, 0)), mf.RigidBody(), mf.Collider(mf.Box((14, 14))), joint)

    def slider(world):
        joint = mf.SliderJoint(axis=(2, 1), limits=(-15, 55))
        world.spawn(mf.Position((-18, -12)), mf.RigidBody(), mf.Collider(mf.Box((14, 10))), joint)

    def car(world):
        world.spawn(mf.Position((0, 22)), mf.Collider(mf.Box((72, 6))))
        body = world.spawn(mf.Position((0, -6)), mf.RigidBody(), mf.Collider(mf.Box((52, 10))))
        wheel = mf.RigidBody(), mf.Collider(mf.Circle(9)), mf.WheelJoint(base=body, limits=(-4, 4))
        world.spawn_batch(2, mf.Position([(-18, 10), (18, 10)]), *wheel)

    def picture(build):
        world = mf.World()
        build(world)
        world.step(17)
        world.physics.show_shapes = True
        return mf.render(world, rect=(-40, -36, 80, 72), zoom=2.5)

    builders = {"PinJoint": chain, "SpringJoint": spring, "SliderJoint": slider, "WheelJoint": car}
    return {name: picture(build) for name, build in builders.items()}


DIAGRAMS = {
    each.__name__: each for each in (terrains, tile_shapes, order, lights, content_scale, paths, footprints, joints)
}


def main():
    for name in sys.argv[1:] or DIAGRAMS:
        picture = Image.fromarray(side_by_side(DIAGRAMS[name]())[..., :3])
        picture.save(IMAGES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
