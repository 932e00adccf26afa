"""Drawings and text as drawables. A figure is laid out when it is first in view, and then stays on the GPU."""

from mainframe_ecs.systems.canvas.drawable import Drawable

from cpython.weakref cimport PyWeakref_NewRef
from libc.math cimport fabs, rint, sqrt

from mainframe_ecs.components.math.vectors cimport Transform, add, determinant, vec
from mainframe_ecs.components.storage.ids cimport index_of
from mainframe_ecs.components.storage.store cimport Store
from mainframe_ecs.systems.canvas.cached_figure cimport CachedFigure
from mainframe_ecs.systems.canvas.changes cimport Changes
from mainframe_ecs.systems.canvas.draw_list cimport (
    CanvasView, Context, DrawList, is_in_view, no_context, shows, transform_of
)

cdef double FRINGE = 4  # screen pixels that rounding and anti-aliasing may add
cdef Py_ssize_t MOST_MODELS = 4096


cdef inline double zoom_of(DrawList draw_list, const Context* context, Py_ssize_t index) noexcept:
    """Return the screen's pixels in one unit of an entity. It is rounded, so that turning does not change it."""
    cdef Transform transform = transform_of(&draw_list.scene, index)
    cdef double zoom = sqrt(context.view.area * fabs(determinant(&transform)))
    return min(rint(zoom * 1e9) / 1e9, 1e30) if zoom > 1e-6 else 1e-6


cdef inline bint is_seen(CachedFigure cached, DrawList draw_list, Context* context) noexcept:
    cdef Py_ssize_t index = index_of(cached.entity)
    if not (cached.parts and draw_list.items.store.ids.alive(cached.entity)):
        return False
    if not shows(&draw_list.scene, context, index):
        return False
    cdef CanvasView view = context.view[0]
    view.half = add(view.half, vec(FRINGE / sqrt(view.area), FRINGE / sqrt(view.area)))
    return is_in_view(&draw_list.scene, &view, index, cached.centre, cached.half)


class Figures(Drawable):
    """The figures of one kind. A subclass says in `follow` which entities have one."""

    def __init__(self, Store store not None):
        self.store = store
        self.cache = []
        self.by_entity = {}
        self.models = {}  # by shared figure
        self.shown = []
        self.shapes = 0
        self.lost = []  # the entities whose figures were in view when they went
        self.changed = []
        self.is_edited = False
        self.glyph_quads = {}  # by weak references, so that it keeps no font alive
        self.generation = -1  # of the draw list that has those quads

    def follow(self):
        """Call `put` for each entity whose figure has come or gone, or else `put_all`."""
        raise NotImplementedError

    def put(self, entity, figure):
        """Give an entity a figure, or none."""
        cdef list cache = self.cache
        cdef CachedFigure cached = self.by_entity.get(entity), last
        if figure is (None if cached is None else cached.figure):
            return
        self.shapes += 1
        if cached is not None:
            del self.by_entity[entity]
            if cached.is_shown:
                self.lost.append(entity)
            self.is_edited = True
            last = cache.pop()
            if last is not cached:
                cache[cached.place] = last
                last.place = cached.place
        if figure is not None:
            cached = self.by_entity[entity] = CachedFigure()
            cached.entity = entity
            cached.place = len(cache)
            cached.figure = figure
            cached.version = None
            cache.append(cached)
            if figure.is_shared:
                cached.share(model_of(self.models, figure))
                self.is_edited = True

    def put_each(self, list entities not None, list figures not None):
        """As `put`, but one shared figure takes the place of another at little cost."""
        cdef dict by_entity = self.by_entity, models = self.models
        cdef CachedFigure cached, model
        cdef bint is_edited = False
        for entity, figure in zip(entities, figures):
            cached = by_entity.get(entity)
            model = models.get(figure)
            if cached is None or cached.model is None or model is None:
                self.put(entity, figure)
            elif model is not cached.model:
                cached.share(model)
                is_edited = True
        if is_edited:
            self.is_edited = True
            self.shapes += 1

    def put_all(self, dict figures not None):
        for entity in self.by_entity.keys() - figures.keys():
            self.put(entity, None)
        for entity, figure in figures.items():
            self.put(entity, figure)

    def refresh(self):
        self.follow()
        cdef list cache = self.cache
        cdef CachedFigure cached
        for cached in cache:
            if cached.model is None and cached.figure.version is not cached.version:
                if cached.refresh():
                    self.shapes += 1
                self.is_edited = True

    def shape_version(self):
        return self.shapes

    def prepare(self, DrawList draw_list not None, quad_table, frame_view, frame):
        if not (self.is_edited or (draw_list.has_moved and self.cache)):
            return False
        cdef list cache = self.cache, shown = [], changed = self.lost
        cdef Context context = no_context()
        cdef bint was_shown
        cdef Py_ssize_t redrawn = 0
        cdef double zoom
        cdef CachedFigure cached
        for cached in cache:
            was_shown = cached.is_shown
            cached.is_shown = is_seen(cached, draw_list, &context)
            if was_shown != cached.is_shown or (cached.is_shown and cached.is_edited):
                changed.append(cached.entity)
            if cached.is_shown and cached.is_edited and cached.model is not None:
                redrawn += 1
            cached.is_edited = False
            if not cached.is_shown:
                continue
            shown.append(cached)
            zoom = zoom_of(draw_list, &context, index_of(cached.entity)) if cached.has_text else 1
            if zoom != cached.zoom:
                cached.lay_out(zoom)
                redrawn += 1
            if cached.generation != draw_list.generation:
                hold(quad_table, cached)
        self.shown = shown
        self.changed = changed
        self.lost = []
        self.is_edited = False
        frame.stats.figures_redrawn += redrawn
        return len(changed) > 0

    def add_changes(self, Changes changes not None):
        for entity in <list>self.changed:
            changes.add(index_of(entity))

    def textures(self):
        return [texture for cached in self.shown for texture in textures_of(cached)]

    def extract(self, DrawList draw_list not None, quad_table):
        cdef Context context = no_context()
        cdef CachedFigure cached
        cdef Py_ssize_t index
        if self.generation != draw_list.generation:
            self.generation = draw_list.generation
            self.glyph_quads = {}
        for cached in <list>self.shown:
            index = index_of(cached.entity)
            if cached.spans and draw_list.wants(index) and shows(&draw_list.scene, &context, index):
                if cached.generation != draw_list.generation:
                    cached.send_quads(draw_list, quad_table.places, self.glyph_quads)
                cached.extract(draw_list, &context)

    def measure(self, boxes):
        cdef CachedFigure cached
        for cached in list(self.cache):
            if box := cached.figure.pick_bounds():
                boxes.add(index_of(cached.entity), box)


cdef CachedFigure model_of(dict models, figure):
    cdef CachedFigure model = models.get(figure)
    if model is None:
        if len(models) >= MOST_MODELS:
            models.clear()
        model = CachedFigure()
        model.figure = figure
        model.refresh()
        model.lay_out(1)
        models[figure] = model
    return model


cdef list textures_of(CachedFigure cached):
    return cached.textures + [glyph.texture for glyph in cached.glyphs]


cdef int hold(quad_table, CachedFigure cached) except -1:
    cdef list textures = textures_of(cached)
    cdef dict places = quad_table.places
    for texture in textures:
        if PyWeakref_NewRef(texture, None) not in places:
            quad_table.hold(textures)
            break
    return 0


class ComponentFigures(Figures):
    """The figures of the object components of one class. `figure_of` gives a component's."""

    def __init__(self, store, kind, figure_of):
        super().__init__(store)
        self.kind = kind
        self.figure_of = figure_of
        self.version = 0

    def follow(self):
        objects = self.store.objects
        version = objects.version_of(self.kind)
        if version == self.version:
            return
        changed = objects.changed_since(self.kind, self.version)
        self.version = version
        if changed is None:
            self.put_all({entity: self.figure_of(component) for entity, component in objects.all(self.kind)})
        for entity in changed or ():
            component = objects.get(entity, self.kind)
            self.put(entity, None if component is None else self.figure_of(component))
