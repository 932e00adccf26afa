"""What text costs, in counts."""

import numpy as np
import pytest
from kit import GREEN, RED, pixel, plain

import mainframe_ecs as mf


@pytest.fixture
def renderer():
    return mf.Renderer((200, 100))


@pytest.fixture
def labels(world, renderer):
    texts = [mf.Text(str(number)) for number in range(100)]
    for number, text in enumerate(texts):
        world.spawn(text, mf.Position((number, 20)))
    renderer.prepare(world)
    return texts


def test_a_spawn_lays_out_no_label(world, renderer, labels):
    world.spawn(mf.Sprite(plain(RED)))
    renderer.prepare(world)
    assert renderer.stats.figures_redrawn == 0


def test_a_new_text_lays_out_one_label(world, renderer, labels):
    labels[5].text = "77"
    world.spawn(mf.Text("12"))
    renderer.prepare(world)
    assert renderer.stats.figures_redrawn == 2


def test_a_new_colour_needs_no_layout(world, renderer, labels):
    for label in labels:
        label.color = (0, 1, 0)
    picture = renderer.render(world)
    assert renderer.stats.figures_redrawn == 0
    assert picture[picture[..., 3] == 255].max(axis=0).tolist() == list(GREEN)


def test_a_label_out_of_view_is_laid_out_only_when_it_comes_in(world, renderer, labels):
    far = world.spawn(text := mf.Text("far"), mf.Position((5000, 0)))
    renderer.prepare(world)
    text.text = "further"
    renderer.prepare(world)
    assert renderer.stats.figures_redrawn == 0
    assert renderer.stats.bytes_uploaded == 0
    world.set(far, mf.Position((0, 60)))
    assert renderer.render(world)[60:].any()
    assert renderer.stats.figures_redrawn == 1


def test_an_edit_in_one_world_costs_another_nothing(world, renderer, labels):
    mf.World().spawn(other := mf.Text("a"))
    other.text = "b"
    renderer.prepare(world)
    assert renderer.stats.bytes_uploaded == 0


def test_labels_stay_right_while_their_pictures_are_replaced_many_times(world, renderer, labels):
    for turn in range(60):
        labels[turn % 3].text = f"{turn} " * 70
        renderer.prepare(world)
    assert np.array_equal(renderer.render(world), mf.Renderer((200, 100)).render(world))


def test_more_comings_and_goings_than_are_remembered(world, renderer, labels):
    world.despawn([world.spawn(mf.Text("x")) for _ in range(700)])
    world.despawn([entity for entity, _ in world.objects(mf.Text)][1:])
    assert np.array_equal(renderer.render(world), mf.Renderer((200, 100)).render(world))


def test_a_callback_may_change_the_world(world, renderer):
    def draw(pen):
        world.despawn(doomed)
        world.spawn_batch(500, mf.Sprite(plain(RED)), mf.Position((50, 50)))
        pen.rect((0, 0, 9, 9), (0, 1, 0))

    doomed = world.spawn(mf.Text("gone"))
    world.spawn(mf.Drawing(draw))
    picture = renderer.render(world)
    assert pixel(picture, 4, 4) == GREEN
    assert pixel(picture, 50, 50) == RED
