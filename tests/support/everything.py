"""A world with some of everything that the runtime has, and a game's own components."""

import enum
from collections import deque
from dataclasses import dataclass, field
from typing import Annotated, NamedTuple

import numpy as np
from kit import GRASS, STONE, flipbook, noise, tile_set

import mainframe_ecs as mf


class Mood(enum.IntEnum):
    CALM = 0
    VERY_CROSS = 1


class Stack(NamedTuple):
    item: str
    count: int


@dataclass(frozen=True)
class Breed:
    name: str
    speed: float


class Hunter(mf.Component):
    prey: mf.Entity
    mood: Mood
    reach: np.float32 = 0.1
    trail: Annotated[np.int16, 3]
    title: str
    breed: Breed | None = None
    _hunger: int


@dataclass
class Journal:
    friends: list[mf.Entity]
    notes: dict = field(default_factory=dict)
    page: int = 1


class Fuse:
    def __init__(self, left):
        self.left = left


@dataclass
class Score:
    total: int = 0


def island(rect):
    return mf.cells(rect[:1:-1], GRASS)


def halo(drawing):
    drawing.circle((0, 0), 6, (1, 1, 0), width=2)


def even(cells):
    return cells[:, 0] % 2 == 0


USING = [Fuse, island, halo, even]


def rich_tile_set():
    tiles = tile_set()
    tiles.add_physics_layer(layer=4, mask=6, friction=0.25, bounce=0.5)
    for name, kind, default in (
        ("wet", bool, True),
        ("cost", float, 1.5),
        ("wind", mf.Vec2, None),
        ("glow", mf.Color, None),
    ):
        tiles.add_custom_data(name, kind, default=default)
    atlas = tiles.add_atlas(
        noise(1, 40, 40), id=7, region_size=(8, 8), margins=(1, 2), separation=(1, 1), display_size=(16, 16)
    )
    ripple = mf.TileAnimation([(0, 0), (1, 0)], durations=(1, 2), speed=3, random_start=True)
    atlas.create_tile((0, 0), animation=ripple, custom={"wet": False, "wind": (1, -2.5), "surface": ""})
    atlas.create_tile((0, 1), span=(2, 2), texture_origin=(0, 8), z_index=1, y_sort_origin=3, probability=0.2)
    ledge = mf.TilePolygon([(0, 0), (8, 0), (8, 8)], physics_layer=1, one_way=True, one_way_margin=2)
    atlas.create_alternative(
        (0, 1), id=9, flip_h=True, transpose=True, rotation=0.5, modulate=(1, 0.5, 0.25), collision=ledge
    )
    tiles.add_images([noise(2, 5, 9), noise(3, 16, 16)], align="bottom_left", offset=(1, -1))
    paths = tiles.add_terrain_set(mf.TerrainMode.MATCH_SIDES, ["road"])
    paths.assign_sheet(tiles.add_atlas(noise(4, 64, 64)), "road")
    return tiles


def build():
    world = mf.World(seed=5, gravity=(0, 500))
    tiles = rich_tile_set()
    ground = mf.TileMapLayer(
        tiles, chunk_size=8, y_sort_origin=2, collision_visibility_mode=mf.DebugVisibility.FORCE_HIDE
    )
    ground.fill_rect((-6, 3, 14, 1), STONE)
    ground.set_cells(
        [(0, 0), (2, 1), (4, 1), (5, 0)],
        [mf.Cell(7, 0, 0), mf.Cell(7, 0, 1), mf.Cell(7, 0, 1, 9), mf.Cell(8, 0, 0).rotated()],
    )
    ground.set_cell((40000, -40000), GRASS)
    ground.set_cell_color((1, 3), (1, 0, 0, 0.5))
    ground.set_cell_visible((2, 3), False)
    ground.set_cells_terrain_path([(-5, -3), (-4, -3), (-4, -2)], 0, "road")
    site = world.spawn(ground, name="Ground")
    rules = [
        mf.NextTo(mf.OnTile("surface", ["stone", "grass"], layer=site)),
        mf.ClearOf(2, mask=1),
        mf.CustomRule(even),
    ]
    plan = mf.Placement(site, rules, follow_pointer=False, show_indicators=False, thresholds=mf.Thresholds(box=0.5))
    world.spawn(plan, mf.Building(exact=True), mf.Collider(mf.Box((30, 14))), name="Plan")
    world.spawn(
        mf.TileMapLayer(tiles, bounds=(0, 0, 2, 2), fill=GRASS, anchor=mf.Anchor.CENTER, collision_enabled=False),
        mf.Parallax(0.5, (3, 4)),
    )
    sea = mf.TileMapLayer(tiles, provider=island, bounds=(-8, -8, 16, 16), load_budget=2, chunk_size=8)
    sea.set_cell((3, -6), mf.EMPTY)
    world.spawn(sea, mf.CanvasItem(z_index=-2), name="Sea")

    yard = world.spawn(mf.CanvasItem(y_sort=True), mf.Rotation(0), name="a/b@1")
    frames = flipbook((1, 2, 1), mf.Loop.PING_PONG, name="idle", frames=flipbook(loop=mf.Loop.NONE, name="run"))
    frames.add_animation("trimmed").frames = [mf.SpriteFrame(noise(5, 3, 3), margins=(1, 2, 3, 4))]
    shapes = [mf.Capsule(3, 10), mf.Box((4, 2), offset=(0, 1), rotation=0.1)]
    hero = world.spawn(
        *(mf.AnimatedSprite(frames, autoplay="run"), mf.CharacterBody(velocity=(20, 90)), mf.Collider(shapes, layer=3)),
        *(mf.Scale((4, 4)), Fuse(2.5), mf.Text("hero", size=3, align=mf.Align.CENTER)),
        parent=yard,
        name="Hero",
    )
    world.get(hero, mf.AnimatedSprite).play("idle", 2)
    glow = mf.Material(
        "fn fragment(pixel: Pixel) -> vec4f { return pixel.color * uniforms.gain; }",
        uniforms={"gain": 0.7, "way": (1, 2)},
    )
    look = mf.Sprite(
        mf.Texture(noise(6, 8, 8).pixels, wrap=mf.Wrap.MIRROR, mipmaps=True), region=(0, 0, 20, 8), flip_v=True
    )
    places = np.column_stack([np.arange(20) * 5.5 - 50, np.full(20, -20)])
    wolf = Breed("wolf", 2.0)
    pack = world.spawn_batch(
        20, look, mf.Position(places), mf.CanvasItem(material=glow), Hunter(hero, breed=wolf), parent=yard
    )
    world.set(pack[:2], Hunter, prey=pack[[19, 0]], mood=Mood.VERY_CROSS, trail=(1, -2, 3), title=["Älfa", "β"])
    notes = {"res": Stack("key", 2), 3: {Mood.CALM, "x"}, "list": [1.0, None, float("inf"), b"\0", 2j, deque([1], 4)]}
    notes |= {"map": np.arange(6, dtype=np.int16).reshape(2, 3), "tile": STONE, "layer": ground, "breed": wolf}
    world.spawn(Hunter(pack[3], title="twin"), Journal([hero, int(pack[7])], notes), name="Twin")
    world.spawn(mf.MapObject("Exit", {"to": mf.Entity(hero)}, form="ellipse", rect=(0, 0, 4, 2)), name="Twin")

    world.spawn(
        mf.RigidBody(mass=2, velocity=(5, 0)),
        mf.Collider(mf.Polygon([(0, 0), (6, 0), (0, 6)]), bounce=0.5),
        mf.Position((-60, 0)),
    )
    world.spawn(
        mf.KinematicBody(velocity=(0, -3)), mf.Collider(mf.Segment((0, 0), (9, 0)), one_way=True), mf.Position((90, 0))
    )
    world.spawn(
        mf.Area(detects_areas=True), mf.Collider(mf.Circle(30)), mf.Drawing(halo), mf.Timer(2, repeat=True), name="Pond"
    )
    post = world.spawn(mf.Position((-200, 0)))
    joints = (mf.PinJoint, mf.DistanceJoint, mf.SpringJoint, mf.SliderJoint, mf.WeldJoint, mf.WheelJoint, mf.MouseJoint)
    for joint in joints:  # on a body that cannot move, since Box2D's solver starts afresh after a restore
        world.spawn(joint(hero, post, anchor=(1, 2), break_force=500))
    fading = mf.Gradient([(1, 1, 0), (1, 0, 0, 0)])
    world.spawn(mf.Particles(amount=5, initial_velocity=(10, 20), scale_curve=mf.Ramp([1, 0]), color_ramp=fading))
    hum = mf.SoundPlayer(mf.Sound.from_array(np.linspace(-1, 1, 50)), loop=True, group="machines")
    world.add(
        post, hum, mf.SoundListener(), mf.Lifetime(90), mf.RayCast((200, 55)), mf.VisibilityNotifier((0, 0, 500, 50))
    )
    world.spawn(mf.StaticBody(), mf.PointLight(texture=noise(7, 4, 4), texture_scale=9, mode=mf.LightMode.MIX, mask=3))
    world.spawn(mf.Camera(follow=hero, smoothing=4, limits=(-500, -500, 500, 500)), mf.CameraShake(0.3, decay=0.1))
    world.spawn(mf.Camera(zoom=0.5), mf.CameraTarget((8, 6), background=(0, 0, 1)), mf.ScreenEffect(glow))
    patrol = mf.Animation(2, loop=mf.Loop.PING_PONG)
    patrol.add_track(".", mf.PathFollower, "progress", [0, 2], [0, 30], ease=[2, mf.Ease.IN_SINE])
    patrol.add_event_track([0.1], [("step", 1)])
    route = mf.PathCurve([(0, 0), (20, 0), (20, 20)], smooth=True)
    world.spawn(mf.AnimationPlayer(mf.AnimationLibrary({"patrol": patrol}), autoplay="patrol"), mf.PathFollower(route))
    panel = mf.Drawing(pick_rect=(0, 0, 9, 9))
    panel.polygon([(0, 0), (30, 0), (9, 9), (0, 30)], (0, 0, 1, 0.5))
    panel.nine_slice(noise(8, 6, 6), (30, 0, 20, 20), 2)
    panel.text("Score", (2, 30), font=mf.Font(), width=40)
    hud = world.spawn(mf.CanvasLayer(layer=3, offset=(2, 2)), mf.Position((1, 0)), name=".")
    world.spawn(panel, mf.Clip((0, 0, 45, 45)), mf.AmbientLight((1, 0.9, 1)), parent=hud)
    world.resources[Score] = Score(7)
    world.viewport.ambient = (0.8, 0.8, 1)
    return world
