"""One seed's world, and the one place through which every call to the engine goes."""

import collections
import contextlib
import functools
import inspect
import reprlib
import traceback

import numpy as np

import mainframe_ecs as mf
from fuzz import arguments, kinds
from fuzz.dice import Dice

SPOILED_SHARE = 0.1  # of calls, which get one bad argument
OPTION_SHARE = 0.3  # of optional parameters, which are given
MOST_NESTED = 3  # calls within handlers within calls
MOST_REACTIONS = 6  # that handlers and callbacks make to one outermost call
MOST_RECENT = 4  # entities that the calls inside a loop or a handler keep coming back to
REFUSED = object()


def is_failure(error):
    """Whether an error shows that a build without checks could have crashed."""
    if error is None:
        return False
    frames = traceback.extract_tb(error.__traceback__) if isinstance(error, IndexError | AttributeError) else []
    in_kernel = bool(frames) and frames[-1].filename.endswith((".pyx", ".pxd"))
    checks = ("Out of bounds on buffer access", "index out of range", "Memoryview is not initialized")
    # Box2D reports with AssertionError what would abort a C++ program, and its world is then of no more use.
    if isinstance(error, SystemError | AssertionError) or (in_kernel and any(words in str(error) for words in checks)):
        return True
    return is_failure(error.__cause__ or error.__context__)


@functools.cache
def parameters(owner, method):
    function = getattr(owner, method)
    found = inspect.signature(function).parameters.values()
    return [each for each in found if each.name != "self" and not each.kind.name.startswith("VAR")]


class Meddler:
    """A number that changes the world as it is read, as any code that the engine calls may."""

    def __init__(self, game, value):
        self.game = game
        self.value = value

    def __index__(self):
        self.game.react()
        return int(self.value)

    def __float__(self):
        self.game.react()
        return float(self.value)

    def __array__(self, dtype=None, copy=None):
        self.game.react()
        return np.array(self.value, dtype)


class Game:
    def __init__(self, seed, reaction, *, tracing=False):
        self.dice = Dice(seed)
        self.reaction = reaction  # what a handler does: a function of the game
        self.tracing = tracing
        self.calls = collections.Counter()
        self.errors = collections.Counter()  # by call and message
        self.failures = []
        self.depth = 0
        self.reactions_left = 0
        self.rows = 1  # how long the arrays of the next call are

    def restart(self):
        """Begin a new world, and forget what belonged to the last."""
        self.world = mf.World(seed=1, tick_rate=self.dice.choice((60, 60, 10, 240)))
        self.failed_steps = 0
        self.known_ids = [0]
        self.recent_ids = collections.deque(maxlen=MOST_RECENT)
        self.tile_sets = []
        self.layers = []
        self.flipbooks = []
        self.libraries = []
        self.grids = []
        self.fields = []
        self.alarms = []
        self.tweens = []
        self.scripts = []
        self.views = []
        self.arrays = []
        self.loops = []
        self.scenes = []
        self.snapshots = []
        self.poisoned = []

    def attempt(self, title, function, /, *values, **options):
        """The function's result, or REFUSED if it raised an error."""
        self.calls[title] += 1
        if self.tracing:
            given = [*map(reprlib.repr, values), *(f"{name}={reprlib.repr(each)}" for name, each in options.items())]
            print(f"{'  ' * self.depth}{title}({', '.join(given)})", flush=True)
        try:
            return function(*values, **options)
        except Exception as error:
            self.note(title, error)
            return REFUSED

    def note(self, title, error):
        self.errors[f"{title}: {type(error).__name__}"] += 1
        if self.tracing:
            print(f"{'  ' * self.depth}  raised {error!r}", flush=True)
        if is_failure(error):
            self.failures.append("".join(traceback.format_exception(error)))

    def call(self, target, method, /, *values, **options):
        """Call a method or, with None, the target itself. Now and then one of the arguments is bad."""
        values = list(values)
        places = [(values, index) for index in range(len(values))] + [(options, name) for name in options]
        if places and self.dice.chance(SPOILED_SHARE):
            holder, key = self.dice.choice(places)
            holder[key] = Meddler(self, holder[key]) if self.dice.chance(0.1) else self.dice.spoil(holder[key])
        if method is None:
            return self.attempt(target.__name__, target, *values, **options)
        title = f"{type(target).__name__}.{method}"
        return self.attempt(title, lambda *each, **more: getattr(target, method)(*each, **more), *values, **options)

    def fill(self, target, method=None, /, **given):
        """Call a method or a class, with random values for the parameters that are not given."""
        owner = target if method is None else type(target)
        owners = [method, owner.__name__]
        for parameter in parameters(*((mf, owner.__name__) if method is None else (owner, method))):
            make = arguments.maker(parameter.name, owners, parameter.default)
            is_required = parameter.default is parameter.empty
            if parameter.name not in given and (is_required or (make and self.dice.chance(OPTION_SHARE))):
                assert make, f"{owner.__name__}.{method} needs a value for {parameter.name} in arguments.py"
                given[parameter.name] = self.make(make)
        return self.call(target, method, **given)

    def make(self, maker):
        """A maker's value. It may use the engine, which a sick world makes raise."""
        try:
            return maker(self)
        except Exception as error:
            if is_failure(error):
                self.note("an argument", error)
            return None

    def assign(self, target, name, value):
        spoiled = self.dice.spoil(value) if self.dice.chance(SPOILED_SHARE) else value
        self.attempt(f"{type(target).__name__}.{name} =", functools.partial(setattr, target, name), spoiled)

    def keep(self, shelf, thing, most=6):
        """Put a result where later calls find it, in place of an older one if there are enough."""
        if thing is not REFUSED:
            if len(shelf) >= most:
                del shelf[self.dice.randrange(most)]
            shelf.append(thing)
        return thing

    def ids(self, kind=None):
        """All the entities, or those that have a component."""
        query = self.world.query(mf.Entity) if kind is None else self.world.query(mf.Entity, kind, readonly=kind)
        return self.make(lambda game: [entity for ids, *_ in query for entity in ids.tolist()]) or []

    def objects(self, kind):
        return self.make(lambda game: dict(self.world.objects(kind))) or {}

    def entity(self, kind=None):
        """Usually one that has the component, and sometimes one that is dead or not yet spawned."""
        if self.depth and self.recent_ids and self.dice.chance(0.3 if kind else 0.6):
            return self.dice.choice(self.recent_ids)  # so that the changes that wait bear on each other
        ids = self.ids(kind) if self.dice.chance(0.95) else []
        self.recent_ids.append(self.dice.choice(ids or self.known_ids))
        return self.recent_ids[-1]

    def entities(self, kind=None):
        ids = self.ids(kind) or self.known_ids
        is_distinct = len(ids) >= self.rows and self.dice.chance(0.8)
        chosen = self.dice.sample(ids, self.rows) if is_distinct else self.dice.choices(ids, k=self.rows)
        if self.depth and self.recent_ids and self.dice.chance(0.3):
            chosen[self.dice.randrange(self.rows)] = self.dice.choice(self.recent_ids)
        return np.array(chosen)

    def spawn(self, *components, **options):
        """Spawn one entity, which later calls may be given even while it has no table."""
        entity = self.keep(self.known_ids, self.call(self.world, "spawn", *components, **options))
        if entity is not REFUSED:
            self.recent_ids.append(entity)
        return entity

    def layer(self):
        return self.dice.choice(self.layers)

    def react(self):
        """Change the world from within a handler, a system or a loop, if that has not gone too far already."""
        if self.reactions_left > 0 and self.depth < MOST_NESTED:
            self.reactions_left -= 1
            with self.nested():
                self.reaction(self)

    @contextlib.contextmanager
    def nested(self):
        rows = self.rows
        self.depth += 1
        try:
            yield
        finally:
            self.depth -= 1
            self.rows = rows

    def handler(self, *anything):
        self.react()
        if self.dice.chance(0.002):
            raise kinds.HandlerError
