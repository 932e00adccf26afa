"""Random edits in the timeline, and of import settings, for the run that undoes them all."""

from entity_edits import another_value
from kit import noise

import mainframe_ecs as mf
from mainframe_ecs.editor import branches, kinds, nodes, transforms
from mainframe_ecs.editor.import_settings import ImportSettings, set_import_settings
from mainframe_ecs.editor.keyframes import Key, keyable_fields
from mainframe_ecs.editor.posing import value_in


def animation_edits(editor, rng):
    """Return the edits to choose among."""
    document = editor.document
    world = document.world
    timeline = editor.timeline
    entities = branches.in_drawing_order(world._store, [document.root]).tolist()
    if not (players := [each for each in entities if world.has(each, mf.AnimationPlayer)]):
        return [lambda: kinds.add_component(document, [document.root], mf.AnimationPlayer)]
    timeline.follow(players[0])
    library = timeline.library_tools
    if (tools := timeline.tools) is None:
        return [library.add]
    timeline.seek(rng.randrange(8) / 4)
    entity = rng.choice(entities)

    def key_a_field():
        if fields := keyable_fields(document, entity):
            timeline.key(entity, *rng.choice(fields))

    def set_import():
        if not (image := document.path.with_name("wall.png")).exists():
            mf.save(noise(0, 4, 4), image)
        set_import_settings(document, image, ImportSettings(wrap=rng.choice(list(mf.Wrap))))

    rare = [
        lambda: library.add(rng.choice([None, timeline.name])),
        lambda: library.rename(timeline.name, rng.choice(["run", "idle"])),
        lambda: library.remove(timeline.name),
        library.unshare,
        lambda: nodes.set_field(document, players[0], mf.AnimationPlayer, "autoplay", timeline.name),
        lambda: tools.set(tools.animation, "length", rng.uniform(0.5, 3)),
        lambda: tools.set(tools.animation, "loop", rng.choice(list(mf.Loop))),
        lambda: tools.set_keys(timeline.time, {tools.add_event_track(): "step"}),
        tools.add_sound_track,
        set_import,
    ]
    edits = [*[key_a_field] * 3, lambda: timeline.key(entity, mf.Position, "xy"), rng.choice(rare), rng.choice(rare)]
    if not (tracks := [each for each in tools.animation.tracks if len(each.times)]):
        return edits
    track = rng.choice(tracks)
    keys = [Key(each, rng.randrange(len(each.times))) for each in rng.sample(tracks, min(len(tracks), 2))]

    def edit_in_the_preview():
        if not (hasattr(track, "field") and (target := tools.target_of(track))):
            return
        kind = track.component
        spec = kinds.editable_fields_of(kind)[track.field.partition(".")[0]]
        with timeline.posed():
            value = another_value(spec, value_in(world._store, target, kind, spec.name), entities, rng)
            if kind is mf.Position:
                transforms.move(document, [target], complex(rng.uniform(-9, 9), 3))
            elif issubclass(kind, mf.Component):
                nodes.set_field(document, target, kind, spec.name, value)
            else:
                nodes.set_setting(document, world.get(target, kind), spec.name, value, entity=target)

    return [
        *edits,
        *[edit_in_the_preview] * 5,
        lambda: tools.move_keys(keys, rng.randint(-3, 3) / 4, copies=rng.random() < 0.5),
        lambda: tools.remove_keys(keys),
        lambda: tools.set_ease(keys, rng.choice(list(mf.Ease))),
        lambda: tools.set_value(Key(track, 0), track.values[-1]),
        lambda: tools.retarget(track, entity) if rng.random() < 0.5 else tools.remove_track(track),
    ]
