"""An ordinary action game, twice: on this engine, and on Arcade with pymunk.

A knight patrols a courtyard and shoots an arrow every tick. Monsters close in, colliding with the pillars and with each
other, and a few at a time look for the knight. A hit raises a number, and a second one leaves a gem to pick up and
brings a new monster. Everything is sorted by y, under a line of text that changes every tick.
"""

import itertools
import math
from collections import Counter

import numpy as np
from scenes import arcade_textures, sheet, walk_cycle, wall_space

import mainframe_ecs as mf

MONSTERS = 150
LOOKOUTS = 10  # monsters that look for the knight in each tick
DT = 1 / 60
RADIUS = 6
ARROW_REACH = 8  # from a monster's centre
MONSTER_SPEED = 40
NUMBER_RISE = 24
ARROW_TICKS = 60
NUMBER_TICKS = 30
GEM_TICKS = 180
WALLS = 1
HORDE = 2
KNIGHT = 4
CENTRE = (512, 512)


def courtyard():
    """Return whether each cell is solid: the outer wall, and pillars that leave the middle clear."""
    pillars = np.random.default_rng(3).random((62, 62)) < 0.04
    pillars[23:39, 23:39] = False
    return np.pad(pillars, 1, constant_values=True)


SOLID = courtyard()


def gates():
    """Return an endless run of places for monsters to enter at."""
    cells = np.random.default_rng(4).permutation(np.argwhere(~SOLID)[:, ::-1])
    return itertools.cycle(map(tuple, (16.0 * cells + 8).tolist()))


def heading(angle, speed):
    return speed * math.cos(angle), speed * math.sin(angle)


def patrol(tick):
    return heading(tick / 40, 70)


def shot(tick):
    return heading(tick * 1.1, 300)


def lookouts(monsters, tick):
    first = tick * LOOKOUTS % MONSTERS
    return monsters[first : first + LOOKOUTS]


def caption(tick, tally):
    return f"Tick {tick}   Hits {tally['hits']}   Gems {tally['gems']}"


class Monster(mf.Component):
    wounds: int


class Arrow(mf.Component):
    velocity: mf.Vec2


class Siege:
    def __init__(self):
        self.world = world = mf.World()
        self.renderer = mf.Renderer((1280, 720))
        self.tally = Counter()
        self.gates = gates()
        self.texture = mf.Texture.from_array(sheet())
        self.frames = walk_cycle(self.texture)

        tiles = mf.TileSet((16, 16))
        tiles.add_physics_layer()
        atlas = tiles.add_atlas(self.texture)
        ground = mf.TileMapLayer(tiles)
        ground.set_block(
            (0, 0), np.where(SOLID, atlas.create_tile((0, 0), collision="full"), atlas.create_tile((1, 0)))
        )
        world.spawn(ground)
        self.cast = world.spawn(mf.CanvasItem(y_sort=True))
        self.caption = mf.Text("")
        world.spawn(self.caption, parent=world.spawn(mf.CanvasLayer()))
        self.knight = self.walker(CENTRE, KNIGHT)
        world.spawn(mf.Camera(follow=self.knight))
        self.monsters = [self.walker(next(self.gates), HORDE, Monster()) for _ in range(MONSTERS)]

        world.system()(self.steer)
        world.system()(self.fight)
        world.on(mf.AreaEntered, self.pick_up)
        world.on(mf.Timeout, self.expire)

    def walker(self, place, layer, *components):
        return self.world.spawn(
            mf.Position(place),
            mf.CharacterBody(motion_mode=mf.MotionMode.FLOATING),
            mf.Collider(mf.Circle(RADIUS), layer=layer, mask=WALLS | HORDE),
            mf.AnimatedSprite(self.frames, autoplay="walk"),
            *components,
            parent=self.cast,
        )

    def prop(self, place, size, ticks, *components):
        sprite = mf.Sprite(self.texture, region=(0, 0, size, size))
        self.world.spawn(mf.Position(place), sprite, mf.Timer(ticks * DT), *components, parent=self.cast)

    def steer(self, world, dt):
        world.get(self.knight, mf.CharacterBody).velocity = patrol(world.tick)
        knight = world.global_position(self.knight)
        for position, body, _ in world.query(mf.Position, mf.CharacterBody, Monster, readonly=mf.Position):
            offsets = knight - position.xy
            body.velocity = offsets * (MONSTER_SPEED / np.maximum(np.hypot(*offsets.T), 1))[:, None]
        for monster in lookouts(self.monsters, world.tick):
            if world.physics.raycast(world.global_position(monster), knight, mask=WALLS) is None:
                self.tally["sightings"] += 1

    def fight(self, world, dt):
        self.prop(world.global_position(self.knight), 4, ARROW_TICKS, Arrow(shot(world.tick)))
        for arrows, position, arrow in world.query(mf.Entity, mf.Position, Arrow, readonly=Arrow):
            position.xy += arrow.velocity * dt
            world.despawn(arrows[world.physics.points_in_tiles(position.xy)])
        arrows, monsters = world.physics.pairs_within(Arrow, Monster, ARROW_REACH)
        for arrow, monster in zip(arrows.tolist(), monsters.tolist(), strict=True):
            if world.is_alive(arrow) and world.is_alive(monster):
                world.despawn(arrow)
                self.wound(monster)
        self.caption.text = caption(world.tick, self.tally)

    def wound(self, monster):
        world = self.world
        self.tally["hits"] += 1
        x, y = world.global_position(monster)
        label = mf.Text(str(10 + self.tally["hits"] % 90), size=10)
        number = world.spawn(mf.Position((x, y)), label, mf.Timer(NUMBER_TICKS * DT))
        world.tween(number, mf.Position, "xy", (x, y - NUMBER_RISE), NUMBER_TICKS * DT)
        state = world.get(monster, Monster)
        state.wounds += 1
        if state.wounds == 2:
            world.despawn(monster)
            self.monsters[self.monsters.index(monster)] = self.walker(next(self.gates), HORDE, Monster())
            self.prop((x, y), 8, GEM_TICKS, mf.Area(), mf.Collider(mf.Circle(RADIUS), layer=0, mask=KNIGHT))

    def pick_up(self, event):
        if self.world.is_alive(event.area):
            self.tally["gems"] += 1
            self.world.despawn(event.area)

    def expire(self, event):
        if self.world.is_alive(event.entity):
            self.world.despawn(event.entity)

    def prepare(self):
        self.renderer.prepare(self.world)


class ArcadeSiege:
    """It needs a window. The ground never changes, so it costs nothing until it is drawn, and is left out."""

    def __init__(self):
        import arcade
        import pyglet
        import pymunk

        self.arcade = arcade
        self.pymunk = pymunk
        self.tick = 0
        self.tally = Counter()
        self.gates = gates()
        self.textures = arcade_textures()
        self.walk = arcade.TextureAnimation([arcade.TextureKeyframe(each, 100) for each in self.textures[:2]])
        self.space = wall_space(SOLID, WALLS)
        self.solid = SOLID.tolist()
        self.walls_only = pymunk.ShapeFilter(mask=WALLS)
        self.horde_only = pymunk.ShapeFilter(mask=HORDE)
        self.cast = arcade.SpriteList()
        self.batch = pyglet.graphics.Batch()
        self.caption = arcade.Text("", 0, 0, batch=self.batch)
        self.arrows = []
        self.gems = []
        self.numbers = []
        self.knight = self.walker(CENTRE, KNIGHT)
        self.monsters = [self.walker(next(self.gates), HORDE) for _ in range(MONSTERS)]

    def walker(self, place, layer):
        sprite = self.arcade.TextureAnimationSprite(*place, animation=self.walk)
        sprite.wounds = 0
        sprite.body = self.pymunk.Body(mass=1, moment=math.inf)
        sprite.body.position = place
        sprite.circle = self.pymunk.Circle(sprite.body, RADIUS)
        sprite.circle.filter = self.pymunk.ShapeFilter(categories=layer)
        sprite.circle.owner = sprite
        self.space.add(sprite.body, sprite.circle)
        self.cast.append(sprite)
        return sprite

    def prop(self, place, size, ticks):
        sprite = self.arcade.Sprite(self.textures[0], size / 16, *place)
        sprite.last_tick = self.tick + ticks
        self.cast.append(sprite)
        return sprite

    def frame(self):
        self.steer()
        self.fight()
        self.gems = [gem for gem in self.gems if self.keeps_lying(gem)]
        self.raise_numbers()
        self.space.step(DT)
        for sprite in (self.knight, *self.monsters):
            x, y = sprite.body.position
            sprite.position = x, y
            sprite.update_animation(DT)
        self.cast.sort(key=lambda sprite: sprite.center_y)
        self.cast.write_sprite_buffers_to_gpu()
        self.tick += 1

    def steer(self):
        self.knight.body.velocity = patrol(self.tick)
        knight_x, knight_y = knight = self.knight.position
        for monster in self.monsters:
            across, down = knight_x - monster.center_x, knight_y - monster.center_y
            factor = MONSTER_SPEED / max(math.hypot(across, down), 1)
            monster.body.velocity = across * factor, down * factor
        for monster in lookouts(self.monsters, self.tick):
            if self.space.segment_query_first(monster.position, knight, 0, self.walls_only) is None:
                self.tally["sightings"] += 1

    def fight(self):
        arrow = self.prop(self.knight.position, 4, ARROW_TICKS)
        arrow.velocity = shot(self.tick)
        self.arrows = [each for each in (*self.arrows, arrow) if self.keeps_flying(each)]
        self.caption.text = caption(self.tick, self.tally)

    def keeps_flying(self, arrow):
        x, y = arrow.center_x + arrow.change_x * DT, arrow.center_y + arrow.change_y * DT
        arrow.position = x, y
        if self.tick < arrow.last_tick and not self.solid[int(y // 16)][int(x // 16)]:
            nearest = self.space.point_query_nearest((x, y), ARROW_REACH - RADIUS, self.horde_only)
            if nearest is None:
                return True
            self.wound(nearest.shape.owner)
        self.cast.remove(arrow)
        return False

    def wound(self, monster):
        self.tally["hits"] += 1
        label = self.arcade.Text(str(10 + self.tally["hits"] % 90), *monster.position, font_size=10, batch=self.batch)
        self.numbers.append((self.tick + NUMBER_TICKS, label))
        monster.wounds += 1
        if monster.wounds == 2:
            self.space.remove(monster.body, monster.circle)
            self.cast.remove(monster)
            self.monsters[self.monsters.index(monster)] = self.walker(next(self.gates), HORDE)
            self.gems.append(self.prop(monster.position, 8, GEM_TICKS))

    def keeps_lying(self, gem):
        if math.dist(gem.position, self.knight.position) < 2 * RADIUS:
            self.tally["gems"] += 1
        elif self.tick < gem.last_tick:
            return True
        self.cast.remove(gem)
        return False

    def raise_numbers(self):
        while self.numbers and self.numbers[0][0] <= self.tick:
            self.numbers.pop(0)[1].label.delete()
        for _, label in self.numbers:
            label.y -= NUMBER_RISE / NUMBER_TICKS
