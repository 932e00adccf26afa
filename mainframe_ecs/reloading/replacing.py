"""Giving a resource the content of one that has just been read. Whatever holds the resource then shows that."""

from dataclasses import replace
from typing import Any

from mainframe_ecs.components.animation.animation import Animation, AnimationLibrary, take_animations, take_tracks
from mainframe_ecs.components.canvas.material import Material, take_shader
from mainframe_ecs.components.schema.origins import ORIGINS
from mainframe_ecs.components.sound.sound import Sound, take_samples
from mainframe_ecs.components.sprites.sprite_frames import SpriteFrame, SpriteFrames
from mainframe_ecs.components.textures.texture import Cutout, Region, Texture, require_drawable, take_pixels
from mainframe_ecs.components.tiles.source_tiles import AtlasTiles, ImageTiles
from mainframe_ecs.components.tiles.sources import tiles_of
from mainframe_ecs.components.tiles.tile_set import TileSet, catalog_of, take_tiles
from mainframe_ecs.formats.native.values_out import unknown_of
from mainframe_ecs.state.digests import forget_digest
from mainframe_ecs.systems.canvas.frame import Style


def replace_content(old: Any, new: Any) -> None:
    """Either all of it changes, or this raises and none does."""
    if not isinstance(old, type(new)):
        raise ValueError(f"it now holds a {type(new).__name__}, not a {type(old).__name__}; restart the game")
    _REPLACERS[type(new)](old, new)
    unknown_of(old).pop("png", None)  # the old pixels, as a scene would hold them
    unknown_of(old).update(unknown_of(new))


def _texture(old: Texture, new: Texture) -> None:
    """A frame or a tile that is all of the image stays so. Any other keeps its region, which must still fit."""
    require_drawable(new)
    tile_sets = [each for each in ORIGINS.holders if isinstance(each, TileSet) and _shows(each, old)]
    sources = [tiles_of(source) for each in tile_sets for source in each.sources]
    atlases = [each for each in sources if isinstance(each, AtlasTiles) and each.texture is old]
    images = [each.images for each in sources if isinstance(each, ImageTiles)]
    pictures = [(own, coords) for own in images for coords, cutout in own.items() if cutout.texture is old]
    sheets = [each for each in ORIGINS.holders if isinstance(each, SpriteFrames)]
    animations = [each for sheet in sheets for each in sheet.animations if any(f.texture is old for f in each.frames)]

    regions = [frame.region for each in animations for frame in each.frames if frame.texture is old]
    regions += [own[coords].region for own, coords in pictures]
    whole = (0, 0, *old.size)
    _require_inside([each for each in regions if each and each != whole], new)
    _require_inside([each for atlas in atlases for each in _regions_of(atlas)], new)

    is_resized = new.size != old.size
    take_pixels(old, new)
    forget_digest(old)
    for own, coords in pictures:
        if own[coords].region == whole:
            own[coords] = Cutout(old, (0, 0, *old.size))
    for animation in animations if is_resized else ():
        animation.frames = [_following(each, old, whole) for each in animation.frames]
    for user in list(ORIGINS.image_users) if is_resized else ():
        user.follow_resize(old, whole)
    for tile_set in tile_sets:
        catalog_of(tile_set).recompile()  # since it knows which tiles are opaque


def _shows(tile_set: TileSet, texture: Texture) -> bool:
    for tiles in map(tiles_of, tile_set.sources):
        if isinstance(tiles, AtlasTiles) and tiles.texture is texture:
            return True
        if isinstance(tiles, ImageTiles) and any(each.texture is texture for each in tiles.images.values()):
            return True
    return False


def _regions_of(atlas: AtlasTiles) -> list[Region]:
    """Asking for each tile also makes the atlas drop what it knew of its plain tiles' pixels."""
    tiles = atlas.by_coords.items()
    return [atlas.cutout(frame, tile.span).region for coords, tile in tiles for frame in (coords, *tile.frames(coords))]


def _require_inside(regions: list[Region], texture: Texture) -> None:
    width = max((x + across for x, _, across, _ in regions), default=0)
    height = max((y + down for _, y, _, down in regions), default=0)
    if width > texture.size[0] or height > texture.size[1]:
        size = f"{texture.size[0]} by {texture.size[1]}"
        raise ValueError(f"it is now {size}, and its tiles and frames need {width:g} by {height:g}; restart the game")


def _following(frame: SpriteFrame, texture: Texture, whole: Region) -> SpriteFrame:
    return replace(frame, region=None) if frame.texture is texture and frame.region == whole else frame


def _sheet(old: SpriteFrames, new: SpriteFrames) -> None:
    for each in old.animations:
        if not new.has_animation(each.name):
            old.remove_animation(each.name)
    for each in new.animations:
        animation = old.get_animation(each.name) if old.has_animation(each.name) else old.add_animation(each.name)
        animation.frames = each.frames
        animation.speed = each.speed
        animation.loop = each.loop


def _sound(old: Sound, new: Sound) -> None:
    take_samples(old, new)
    forget_digest(old)


def _material(old: Material, new: Material) -> None:
    from mainframe_ecs.systems.gpu.device import shared_device

    if new.shader:  # an error in the next frame would end the game
        shared_device().pipeline("quad", Style(custom=True), "rgba8unorm", new)
    take_shader(old, new)


_REPLACERS: dict[type, Any] = {
    Texture: _texture,
    TileSet: take_tiles,
    SpriteFrames: _sheet,
    Animation: take_tracks,
    AnimationLibrary: take_animations,
    Sound: _sound,
    Material: _material,
}
