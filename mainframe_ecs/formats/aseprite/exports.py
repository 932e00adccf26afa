"""Which sprite, layer and frame each entry of an exported sheet shows.

A sheet says so only in its entries' names, which by default are `title (layer) #tag number.aseprite`. Its tags count
the sprite's own frames, so they cannot be read by position once frames are left out or several sprites are joined.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from mainframe_ecs.components.sprites.sprite_frames import SpriteFrame
from mainframe_ecs.formats.aseprite.animations import Tag
from mainframe_ecs.formats.reading import Omissions

Strip = dict[int, SpriteFrame]  # the frames of one layer, by their numbers
_NAME = re.compile(r"(.*?)(?: \((.*)\))?(?: #(.*?))?(?: ([0-9]{1,5}))?\.(?:aseprite|ase|png|gif)", re.DOTALL)
_LONGEST_NAME = 300


class _Name(NamedTuple):
    title: str
    layer: str
    tag: str
    number: int


@dataclass
class ExportedSprite:
    title: str
    tags: list[Tag] = field(default_factory=list)
    # By tag and then by layer. A key is "" where the export was not split that way.
    strips: dict[str, dict[str, Strip]] = field(default_factory=dict)

    def fits(self, tags: Sequence[Tag]) -> bool:
        """Return whether these tags could be this sprite's."""
        if "" not in self.strips:
            return any(tag.name in self.strips for tag in tags)
        last = max(max(strip) for strip in self.strips[""].values())
        return all(tag.last <= last for tag in tags)


def sort_into_sprites(
    named: list[tuple[str, SpriteFrame]], tags: list[Tag], omissions: Omissions
) -> list[ExportedSprite]:
    """If the names are not in Aseprite's default form, the frames are taken to be all of one sprite's, in order."""
    names = [name for text, _ in named if (name := _parsed(text))]
    if len(set(names)) != len(named) or _has_other_numbering(names, tags):
        names = [_Name("", "", "", number) for number in range(len(named))]
    sprites: dict[str, ExportedSprite] = {}
    for name, (_, frame) in zip(names, named, strict=True):
        sprite = sprites.setdefault(name.title, ExportedSprite(name.title))
        sprite.strips.setdefault(name.tag, {}).setdefault(name.layer, {})[name.number] = frame
    _share_out(tags, list(sprites.values()), omissions)
    return list(sprites.values())


def _parsed(text: str) -> _Name | None:
    found = _NAME.fullmatch(text[:_LONGEST_NAME])
    return found and _Name(found[1], found[2] or "", found[3] or "", int(found[4] or 0))


def _has_other_numbering(names: list[_Name], tags: list[Tag]) -> bool:
    """Return whether the names only look like the default ones, as those that count from 1 or within each tag do."""
    last = max((tag.last for tag in tags), default=-1)
    if not 0 <= last < len(names) or any(name.layer or name.tag for name in names):
        return False
    numbers = [name.number for name in names]
    has_several_titles = len({name.title for name in names}) > 1
    return numbers == list(range(1, len(names) + 1)) or (has_several_titles and last > max(numbers))


def _share_out(tags: list[Tag], sprites: list[ExportedSprite], omissions: Omissions) -> None:
    """A sheet lists its sprites' tags one after another, each sprite's in the order of their first frames."""
    if len(sprites) == 1 or not tags:
        sprites[0].tags = tags
        return
    runs = _runs(tags, splits_equal=False)
    if len(runs) < len(sprites) and len(finer := _runs(tags, splits_equal=True)) <= len(sprites):
        runs = finer
    if len(runs) != len(sprites):
        omissions.add("which sprite each tag belongs to, which the sheet does not say, so it is a guess")
    waiting = list(sprites)
    for done, run in enumerate(runs):
        while len(waiting) > len(runs) - done and not waiting[0].fits(run):
            del waiting[0]
        (waiting.pop(0) if waiting else sprites[-1]).tags += run


def _runs(tags: list[Tag], *, splits_equal: bool) -> list[list[Tag]]:
    runs = [tags[:1]]
    for before, tag in pairwise(tags):
        place = tag.first, -tag.last
        previous = before.first, -before.last
        if place < previous or (splits_equal and place == previous):
            runs.append([])
        runs[-1].append(tag)
    return runs
