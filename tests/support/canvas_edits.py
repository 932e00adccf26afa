"""Seeded random edits of everything that the canvas reads."""

import numpy as np
from kit import GRASS, STONE, level, noise

import mainframe_ecs as mf

SIZE = (72, 72)
SWAP = "fn fragment(pixel: Pixel) -> vec4f { return pixel.color.bgra; }"


class Tag(mf.Component):
    pass


class Editor:
    """Each public method makes one edit of a small world."""

    def __init__(self, seed):
        self._rng = np.random.default_rng(seed)
        self.world = mf.World()
        self.world.viewport.window_size = SIZE
        self._frames = mf.SpriteFrames()
        self._frames.add_animation("a", noise(1, 24, 8), [(0, 0, 8, 8), (8, 0, 16, 8)], speed=30)
        self._materials = [None, None, mf.Material(blend=mf.BlendMode.ADD), mf.Material(SWAP)]
        ground, self._layer = level(self.world, *["g#g/"] * 4, chunk_size=2)
        self._camera = self.world.spawn(mf.Camera(), mf.Position((32, 32)))
        self._things = [ground]
        self._snapshot = None
        for _ in range(12):
            self.spawn()

    def edit(self):
        """Make one edit, and return its name."""
        names = [name for name in vars(Editor) if name[0] != "_" and name != "edit"]
        name = self._choice([*names, *["spawn", "restyle", "reparent"] * 4])
        getattr(self, name)()
        self._things = [each for each in self._things if self.world.is_alive(each)]
        return name

    def spawn(self):
        rng = self._rng
        kinds = [
            lambda: [mf.Sprite(noise(rng.integers(99), *2 * rng.integers(2, 16, 2)), hframes=2)],
            lambda: [mf.Sprite(noise(rng.integers(99), 200, 150), region=(3, 5, 20, 12), centered=False)],
            lambda: [mf.AnimatedSprite(self._frames, autoplay="a")],
            lambda: [mf.Text(self._words(), size=int(rng.integers(8, 20)))],
            lambda: [mf.Text(self._words()), mf.Sprite(noise(5, 12, 12))],
            lambda: [mf.Drawing(lambda pen: pen.rect((-6, -4, 14, 10), (0, 0.6, 0.4)))],
            lambda: [mf.CanvasItem(y_sort=True)],
            lambda: [],
        ]
        place = mf.Position(rng.integers(-2, 6, 2) * 4)
        self._things.append(self.world.spawn(*self._choice(kinds)(), place, parent=self._parent()))

    def spawn_a_batch(self):
        places = mf.Position(self._rng.integers(0, 8, (3, 2)) * 4)
        sprite = mf.Sprite([noise(seed, 10, 10) for seed in range(3)])
        self._things += self.world.spawn_batch(3, sprite, places, parent=self._parent()).tolist()

    def despawn(self):
        if len(self._things) > 8:
            doomed = self._choice(self._things[1:])
            if not self._is_under(self._things[0], doomed):
                self.world.despawn(doomed)

    def reparent(self):
        child = self._choice(self._things)
        parent = self._parent()
        if not self._is_under(parent, child):
            self.world.set_parent(child, parent)

    def move(self):
        self.world.set(self._choice(self._things), mf.Position(self._rng.integers(-2, 8, 2) * 4))

    def turn(self):
        self._toggle(self._choice([mf.Rotation(np.pi / 2 * self._rng.integers(4)), mf.Scale((1, -1)), mf.Scale(2)]))

    def restyle(self):
        for entity in self._some(mf.CanvasItem):
            setattr(self.world.get(entity, mf.CanvasItem), *self._item_field())

    def restyle_in_a_query(self):
        name, value = self._item_field()
        for item, _ in self.world.query(mf.CanvasItem, Tag):
            if name != "material":
                getattr(item, name)[::2] = value
        self.tag()

    def tag(self):
        self._toggle(Tag())

    def fade(self):
        for entity in self._some(mf.CanvasItem):
            self.world.tween(entity, mf.CanvasItem, "modulate", (1, 0.5, 1, 0.8), 0.05)

    def clip(self):
        self._toggle(mf.Clip((-10, -10, *self._rng.integers(20, 60, 2))))

    def start_a_canvas(self):
        rng = self._rng
        self._toggle(mf.CanvasLayer(layer=rng.integers(-1, 2), offset=(20, 20), follow_viewport=rng.random() < 0.5))

    def edit_a_canvas(self):
        for entity in self._some(mf.CanvasLayer):
            self.world.set(entity, mf.CanvasLayer, visible=self._rng.random() < 0.7, layer=self._rng.integers(-1, 2))

    def light(self):
        self._toggle(mf.PointLight(radius=20))

    def edit_sprites(self):
        rng = self._rng
        self.world.set(self._some(mf.Sprite), mf.Sprite, flip_v=rng.random() < 0.5, offset=rng.integers(-4, 4, 2))
        self.world.set(self._some(mf.Sprite), mf.Sprite, texture=noise(rng.integers(99), 32, 32))
        self.world.set(self._some(mf.AnimatedSprite), mf.AnimatedSprite, centered=rng.random() < 0.5)

    def add_an_animation(self):
        self._frames.add_animation(str(self._rng.random()), noise(3, 5, 5))

    def retext(self):
        name, value = self._choice([("text", self._words()), ("color", self._color()), ("size", 12), ("width", 30)])
        for entity in self._some(mf.Text):
            setattr(self.world.get(entity, mf.Text), name, value)

    def give_or_take_text(self):
        self._toggle(mf.Text(self._words()))

    def replace_text(self):
        for entity in self._some(mf.Text):
            self.world.add(entity, mf.Text(self._words(), color=self._color()))

    def draw_more(self):
        for entity in self._some(mf.Drawing):
            self.world.get(entity, mf.Drawing).texture(noise(self._rng.integers(99), 8, 8), (0, 0, 8, 8))

    def paint(self):
        self._layer.fill_rect((*self._rng.integers(-1, 4, 2), 2, 2), self._choice([mf.EMPTY, GRASS, STONE]))

    def edit_a_tile(self):
        name, value = self._choice([("z_index", 1), ("z_index", 0), ("y_sort_origin", 4), ("texture_origin", (0, 4))])
        setattr(self._layer.tile_set.get_tile_data(STONE), name, value)

    def move_the_camera(self):
        far = 5000 * (self._rng.random() < 0.1)
        self.world.set(self._camera, mf.Position(self._rng.integers(10, 50, 2) + far))
        self.world.get(self._camera, mf.Camera).zoom = self._choice([1, 1, 2])

    def edit_cameras(self):
        rng = self._rng
        self._toggle(mf.Camera(priority=-1, zoom=1.5))
        self.world.set(self._camera, mf.Camera, enabled=rng.random() < 0.7, pixel_snap=rng.random() < 0.5)

    def edit_the_viewport(self):
        self.world.viewport.canvas_offset = self._rng.integers(0, 9, 2).tolist()

    def scroll_slowly(self):
        self._toggle(mf.Parallax(scroll_scale=(0.5, 1)))

    def step(self):
        self.world.step(2)

    def go_back(self):
        if self._snapshot is None:
            self._snapshot = self.world.snapshot(), list(self._things)
        else:
            self.world.restore(self._snapshot[0])
            self._things = self._snapshot[1]
            self._layer = self.world.get(self._things[0], mf.TileMapLayer)
            self._snapshot = None

    def _choice(self, options):
        return options[self._rng.integers(len(options))]

    def _parent(self):
        return self._choice(self._things) if self._rng.random() < 0.7 else None

    def _is_under(self, entity, top):
        while entity is not None and entity != top:
            entity = self.world.parent(entity)
        return entity is not None

    def _some(self, kind):
        return [each for each in self._things if self.world.has(each, kind) and self._rng.random() < 0.3]

    def _toggle(self, component):
        holders = [each for each in self._things if self.world.has(each, type(component))]
        if len(holders) > 2:
            self.world.remove(self._choice(holders), type(component))
        else:
            self.world.add(self._choice(self._things), component)

    def _words(self):
        return self._choice(["", "7", "Ag", "wide wide", "é\nj"])

    def _color(self):
        return tuple((self._rng.integers(2, 5, 4) / 4).tolist())

    def _item_field(self):
        rng = self._rng
        fields = {
            "visible": rng.random() < 0.8,
            "z_index": rng.integers(-1, 2),
            "z_as_relative": rng.random() < 0.7,
            "show_behind_parent": rng.random() < 0.6,
            "y_sort": rng.random() < 0.6,
            "modulate": self._color(),
            "self_modulate": self._color(),
            "texture_filter": rng.integers(3),
            "material": self._choice(self._materials),
            "use_parent_material": rng.random() < 0.5,
            "light_mask": rng.integers(3),
        }
        return self._choice(list(fields.items()))
