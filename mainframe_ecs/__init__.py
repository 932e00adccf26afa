"""A data-oriented ECS runtime for 2D games. The names in `__all__` are the public API."""

import os

# In a checkout the three lower folders lie beside this one; an install puts them inside it.
_checkout = os.path.dirname(os.path.dirname(__file__))
if not os.path.isdir(os.path.join(os.path.dirname(__file__), "components")):
    __path__.append(_checkout)

from mainframe_ecs.components.canvas.camera import Camera
from mainframe_ecs.components.canvas.content_scale import ContentScale, ScaleAspect, ScaleMode
from mainframe_ecs.components.canvas.drawing import Drawing
from mainframe_ecs.components.canvas.figures import Align
from mainframe_ecs.components.canvas.font import Font
from mainframe_ecs.components.canvas.item import CanvasItem, Clip, TextureFilter
from mainframe_ecs.components.canvas.layer import CanvasLayer
from mainframe_ecs.components.canvas.light import LightMode, PointLight
from mainframe_ecs.components.canvas.material import BlendMode, Material
from mainframe_ecs.components.canvas.parallax import Parallax
from mainframe_ecs.components.canvas.text import Text
from mainframe_ecs.components.canvas.viewport import PointerMode
from mainframe_ecs.components.errors import (
    AdapterError,
    DeadEntityError,
    DisplayError,
    FileWarning,
    FormatError,
    MissingComponentError,
    MissingTileWarning,
    ShaderError,
)
from mainframe_ecs.components.map_object import MapObject
from mainframe_ecs.components.physics.bodies import (
    Area,
    CharacterBody,
    KinematicBody,
    MotionMode,
    PlatformOnLeave,
    RigidBody,
    StaticBody,
)
from mainframe_ecs.components.physics.collider import Collider
from mainframe_ecs.components.physics.shapes import Box, Capsule, Circle, Polygon, Segment
from mainframe_ecs.components.physics.signals import AreaEntered, AreaExited, ContactBegan, ContactEnded, Hit
from mainframe_ecs.components.sprites.animated_sprite import AnimatedSprite
from mainframe_ecs.components.sprites.sheet_grid import SpriteSheetGrid
from mainframe_ecs.components.sprites.signals import (
    AnimationChanged,
    AnimationFinished,
    AnimationLooped,
    FrameChanged,
    SpriteFramesChanged,
)
from mainframe_ecs.components.sprites.sprite import Sprite
from mainframe_ecs.components.sprites.sprite_frames import Loop, SpriteAnimation, SpriteFrame, SpriteFrames
from mainframe_ecs.components.storage.component import Component
from mainframe_ecs.components.storage.events import Event
from mainframe_ecs.components.storage.fields import Color, Entity, Vec2
from mainframe_ecs.components.texture import Texture, Wrap
from mainframe_ecs.components.tiles.cell import CELL, EMPTY, FLIP_H, FLIP_V, TRANSPOSE, Cell, cells
from mainframe_ecs.components.tiles.cell_map import Anchor
from mainframe_ecs.components.tiles.grid import CellNeighbor, TileLayout, TileOffsetAxis, TileShape
from mainframe_ecs.components.tiles.layer import DebugVisibility, TileMapChanged, TileMapLayer
from mainframe_ecs.components.tiles.pool import Chunk
from mainframe_ecs.components.tiles.shape_tools import TilePattern
from mainframe_ecs.components.tiles.sources import AtlasSource, ImageSource
from mainframe_ecs.components.tiles.terrain_set import TerrainMode, TerrainSet
from mainframe_ecs.components.tiles.tile_animation import TileAnimation
from mainframe_ecs.components.tiles.tile_data import TileData, TilePolygon
from mainframe_ecs.components.tiles.tile_set import TileSet
from mainframe_ecs.components.transform import Position, Rotation, Scale
from mainframe_ecs.formats.csv import from_rle_csv, to_rle_csv
from mainframe_ecs.formats.loading import load
from mainframe_ecs.formats.saving import save
from mainframe_ecs.renderer import Renderer, render
from mainframe_ecs.scenes.scene import Scene
from mainframe_ecs.schedule import Stage
from mainframe_ecs.window import run
from mainframe_ecs.world import World

__all__ = [
    "CELL",
    "EMPTY",
    "FLIP_H",
    "FLIP_V",
    "TRANSPOSE",
    "AdapterError",
    "Align",
    "Anchor",
    "AnimatedSprite",
    "AnimationChanged",
    "AnimationFinished",
    "AnimationLooped",
    "Area",
    "AreaEntered",
    "AreaExited",
    "AtlasSource",
    "BlendMode",
    "Box",
    "Camera",
    "CanvasItem",
    "CanvasLayer",
    "Capsule",
    "Cell",
    "CellNeighbor",
    "CharacterBody",
    "Chunk",
    "Circle",
    "Clip",
    "Collider",
    "Color",
    "Component",
    "ContactBegan",
    "ContactEnded",
    "ContentScale",
    "DeadEntityError",
    "DebugVisibility",
    "DisplayError",
    "Drawing",
    "Entity",
    "Event",
    "FileWarning",
    "Font",
    "FormatError",
    "FrameChanged",
    "Hit",
    "ImageSource",
    "KinematicBody",
    "LightMode",
    "Loop",
    "MapObject",
    "Material",
    "MissingComponentError",
    "MissingTileWarning",
    "MotionMode",
    "Parallax",
    "PlatformOnLeave",
    "PointLight",
    "PointerMode",
    "Polygon",
    "Position",
    "Renderer",
    "RigidBody",
    "Rotation",
    "Scale",
    "ScaleAspect",
    "ScaleMode",
    "Scene",
    "Segment",
    "ShaderError",
    "Sprite",
    "SpriteAnimation",
    "SpriteFrame",
    "SpriteFrames",
    "SpriteFramesChanged",
    "SpriteSheetGrid",
    "Stage",
    "StaticBody",
    "TerrainMode",
    "TerrainSet",
    "Text",
    "Texture",
    "TextureFilter",
    "TileAnimation",
    "TileData",
    "TileLayout",
    "TileMapChanged",
    "TileMapLayer",
    "TileOffsetAxis",
    "TilePattern",
    "TilePolygon",
    "TileSet",
    "TileShape",
    "Vec2",
    "World",
    "Wrap",
    "cells",
    "from_rle_csv",
    "load",
    "render",
    "run",
    "save",
    "to_rle_csv",
]
