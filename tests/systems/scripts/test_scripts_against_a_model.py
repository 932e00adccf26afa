"""Random programs run as scripts, and in a plain model that looks at every script in every tick."""

import random

import pytest

import mainframe_ecs as mf

TICKS = 60
SCRIPTS = 8


class Rang(mf.Event):
    bell: int
    number: int


def random_leaf(rng):
    sort = rng.choice(["time", "tween", "event", "until"])
    return sort, rng.randrange(3) if sort == "event" else rng.randint(1, TICKS if sort == "until" else 6)


def random_step(rng):
    sort = rng.choice(["leaf"] * 8 + ["any", "all", "any", "all", "cancel", "despawn"])
    if sort in ("cancel", "despawn"):
        return sort, rng.randrange(SCRIPTS)
    return sort, [random_leaf(rng) for _ in range(1 if sort == "leaf" else rng.randint(1, 3))]


def random_game(seed):
    rng = random.Random(seed)
    programs = [(rng.random() < 0.3, [random_step(rng) for _ in range(10)]) for _ in range(SCRIPTS)]
    rings = [rng.randrange(3) if rng.random() < 0.5 else None for _ in range(TICKS)]
    pauses = [seed % 2 == 1 and tick // 7 % 3 == 1 for tick in range(TICKS)]
    return programs, rings, pauses


def by_engine(programs, rings, pauses):
    world, log, scripts = mf.World(), [], []
    owners = [world.spawn() for _ in programs]

    def wait(sort, value):
        if sort == "tween":
            return world.tween(world.spawn(mf.Rotation()), mf.Rotation, "angle", 1, value / 60)
        if sort == "until":
            return world.wait_until(lambda: world.tick >= value)
        return world.wait(value / 60) if sort == "time" else world.wait_for(Rang, bell=value)

    def plain(result):
        return result.number if isinstance(result, Rang) else result

    async def run(number, steps):
        await world.wait()
        for sort, value in steps:
            result = None
            if sort == "cancel":
                scripts[value].cancel()
            elif sort == "despawn":
                if world.is_alive(owners[value]):
                    world.despawn(owners[value])
            elif sort == "leaf":
                result = plain(await wait(*value[0]))
            elif sort == "any":
                result = (await world.wait_any(*[wait(*leaf) for leaf in value]))[0]
            else:
                result = [plain(each) for each in await world.wait_all(*[wait(*leaf) for leaf in value])]
            log.append((world.tick, number, result))

    for number, (when_paused, steps) in enumerate(programs):
        scripts.append(world.start(run(number, steps), owner=owners[number], when_paused=when_paused))
    for tick in range(TICKS):
        world.paused = pauses[tick]
        if rings[tick] is not None:
            world.emit(Rang(bell=rings[tick], number=tick))
        world.step()
    return log, [script.done for script in scripts]


class Modelled:
    def __init__(self, when_paused, steps):
        self.when_paused = when_paused
        self.steps = list(steps)
        self.is_done = False
        self.await_(None, [("time", 1)])

    def await_(self, sort, leaves):
        self.sort = sort
        self.leaves = leaves
        self.ticks = 0
        self.results = {}  # by place, in the order in which they ended

    def look(self, tick, ring, can_run):
        """Within a tick, events come first, then tweens, then times, then conditions."""
        self.ticks += can_run
        ended = {
            "event": lambda value: value == ring,
            "tween": lambda value: self.ticks >= value,
            "time": lambda value: self.ticks >= value,
            "until": lambda value: can_run and tick >= value,
        }
        for sort, has_ended in ended.items():
            for place, (own, value) in enumerate(self.leaves):
                if own == sort and has_ended(value):
                    self.results.setdefault(place, {"event": tick, "time": None}.get(sort, True))
        return can_run and len(self.results) >= (len(self.leaves) if self.sort == "all" else 1)

    def result(self):
        if self.sort == "any":
            return next(iter(self.results))
        return [self.results[place] for place in range(len(self.leaves))] if self.sort == "all" else self.results[0]


def by_model(programs, rings, pauses):
    log, scripts = [], [Modelled(*program) for program in programs]
    for tick in range(TICKS):
        for number, script in enumerate(scripts):
            if script.is_done or not script.look(tick, rings[tick], script.when_paused or not pauses[tick]):
                continue
            if script.sort:
                log.append((tick, number, script.result()))
            while script.steps and script.steps[0][0] in ("cancel", "despawn"):
                scripts[script.steps.pop(0)[1]].is_done = True
                log.append((tick, number, None))
            if script.steps:
                script.await_(*script.steps.pop(0))
            else:
                script.is_done = True
    return log, [script.is_done for script in scripts]


@pytest.mark.parametrize("first_seed", [0, 40, 80])
def test_scripts_do_what_the_model_does(first_seed):
    entries = 0
    for seed in range(first_seed, first_seed + 40):
        log, done = by_engine(*random_game(seed))
        expected_log, expected_done = by_model(*random_game(seed))
        assert log == expected_log, seed
        assert done == expected_done, seed
        entries += len(log)
    assert entries > 800
