"""`AmbientLight`, on the world's canvas and on a layer's."""

from kit import WHITE, pixel, plain

import mainframe_ecs as mf


def drawn(world):
    world.viewport.window_size = 32, 8
    picture = mf.render(world)
    return pixel(picture, 1, 1), pixel(picture, 17, 1)


def test_it_tints_its_own_canvas_while_it_is_visible(world):
    hud = world.spawn(mf.CanvasLayer(follow_viewport=True))
    for x, parent in ((0, None), (16, hud)):
        world.spawn(mf.Sprite(plain(WHITE), centered=False), mf.Position((x, 0)), parent=parent)
    dusk = world.spawn(mf.AmbientLight((1, 0.4, 0.2)))
    assert drawn(world) == ((255, 102, 51, 255), WHITE)
    world.viewport.ambient = 0.2, 1, 1
    world.spawn(mf.AmbientLight((0, 1, 0)), parent=hud)
    assert drawn(world) == ((51, 102, 51, 255), (0, 255, 0, 255))
    world.get(dusk, mf.AmbientLight).color = 1, 1, 0, 1
    assert drawn(world)[0] == (51, 255, 0, 255)
    world.get(dusk, mf.CanvasItem).visible = False
    assert drawn(world)[0] == (51, 255, 255, 255)


def test_it_is_saved(world, tmp_path):
    world.spawn(mf.AmbientLight((1, 0.5, 0.25)))
    mf.save(world, tmp_path / "dusk.mscene")
    assert mf.load(tmp_path / "dusk.mscene").get(mf.AmbientLight).color.tolist() == [1, 0.5, 0.25, 1]
