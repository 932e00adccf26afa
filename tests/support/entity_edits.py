"""Random edits of entities, for the run that undoes them all."""

import numpy as np
from kit import noise

import mainframe_ecs as mf
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.editor import branches, examples, kinds, nodes, placing, prefabs, transforms
from mainframe_ecs.editor.drags import HandleDrag, handles_of
from mainframe_ecs.editor.outlines import outlines_of
from mainframe_ecs.editor.overrides import Member
from mainframe_ecs.editor.presets import PRESETS


def another_value(spec, value, entities, rng):
    if spec.is_entity:
        return rng.choice([0, *entities])
    if spec.enum:
        return rng.choice(list(spec.enum))
    if isinstance(value, bool):
        return not value
    if isinstance(value, int | float):
        return type(value)(min(max(value + rng.choice([-1, 1, 2.5]), spec.low), spec.high))
    if isinstance(value, np.ndarray):
        return (value + rng.choice([-0.5, 0.25, 3])).clip(spec.low, spec.high)
    if isinstance(value, dict):
        return value | {rng.choice("abc"): rng.random()}
    if isinstance(value, str):
        return rng.choice(["", "run", "idle"])
    return None if value is not None and examples.is_optional(spec) else examples.example_for(spec) or value


def entity_edits(editor, rng):
    """Return the edits to choose among."""
    document = editor.document
    world = document.world
    entities = branches.in_drawing_order(world._store, [document.root]).tolist()
    entity = rng.choice(entities)
    several = rng.sample(entities[1:], min(len(entities) - 1, rng.randint(1, 3))) or [entity]
    kind = rng.choice(kinds.kinds_on(document, entity) or [mf.Position])
    point = complex(rng.randint(-99, 99), rng.uniform(-99, 99))
    files = sorted(document.path.parent.glob("prefab*.mscene"))
    members = [member for each in entities if (member := Member.of(document, each))]
    is_small = len(branches.in_drawing_order(world._store, several)) < 12
    editor.select([entity])

    def set_field():
        if world.has(entity, kind) and (fields := list(kinds.editable_fields_of(kind).values())):
            spec = rng.choice(fields)
            component = world.get(entity, kind)
            value = another_value(spec, getattr(component, spec.name), entities, rng)
            if issubclass(kind, Component):
                nodes.set_field(document, entity, kind, spec.name, value)
            elif spec.name != "data":
                nodes.set_setting(document, component, spec.name, value, entity=entity)

    def drag_a_handle():
        for each in rng.sample(entities, len(entities)):
            if handles := handles_of(document, each, outlines_of(document, each, is_selected=True)):
                drag = HandleDrag(editor, rng.choice(handles), 0j)
                drag.to(point / 20)
                return drag.to(point / 10, alt=rng.random() < 0.5)

    def copy_and_paste():
        editor.tools.clipboard = branches.Clipping(document, several)
        placing.paste(editor, rng.choice([None, point]))

    def revert_one():
        if changed := [(member, each) for member in members for each in member.overrides()]:
            member, override = rng.choice(changed)
            member.revert(override)

    def apply_to_the_prefab():
        member = rng.choice(members)
        prefabs.save_branch(document, member.root, member.instance.prefab.path)
        prefabs.update_instances(document)

    edits = [
        *[set_field] * 4,
        drag_a_handle,
        editor.add_layer,
        lambda: placing.place_texture(editor, noise(0, 2, 2), point),
        lambda: placing.place_scene(editor, rng.choice(rng.choice(list(PRESETS.values()))).scene(), point),
        lambda: kinds.add_component(document, several, rng.choice(kinds.engine_kinds())),
        lambda: kinds.remove_component(document, [entity], kind),
        lambda: is_small and nodes.delete(document, several),
        lambda: nodes.rename(document, entity, rng.choice(["a", ""])),
        lambda: nodes.reorder(document, entity, rng.choice([-1, 1])),
        lambda: nodes.reparent(document, several, entity, before=rng.choice([0, *world.children(entity).tolist()])),
        lambda: transforms.move(document, several, point),
        lambda: transforms.rotate(document, several, rng.uniform(-3, 3), point),
        lambda: transforms.scale(document, several, rng.choice([2 + 1j, -1 + 1j, 0.5 + 0.5j]), point),
        lambda: world.has(entity, mf.Position) and transforms.set_position(document, entity, (point.real, 3)),
        lambda: (
            world.has(entity, mf.ui.Control) and transforms.anchor(document, entity, rng.choice([None, *mf.Anchor]))
        ),
        lambda: is_small and branches.duplicate(document, several),
        lambda: is_small and copy_and_paste(),
        lambda: is_small and prefabs.save_branch(document, several[0], document.path.with_stem(f"prefab{len(files)}")),
    ]
    if files:
        edits.append(lambda: placing.place_prefab(editor, rng.choice(files), point))
    if members:
        edits += [
            revert_one,
            apply_to_the_prefab,
            lambda: prefabs.revert_instance(document, rng.choice(members).root),
            lambda: rng.random() < 0.3 and prefabs.unlink(document, rng.choice(members).root),
        ]
    return edits
