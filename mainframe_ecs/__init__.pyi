# The public API. `__init__.py` reads this list, and imports each name when it is first used.

from . import testing as testing, ui as ui
from .components.animation.animation import Animation as Animation, AnimationLibrary as AnimationLibrary
from .components.animation.follower import PathFollower as PathFollower
from .components.animation.lifetime import Lifetime as Lifetime
from .components.animation.path_curve import PathCurve as PathCurve
from .components.animation.player import AnimationPlayer as AnimationPlayer
from .components.animation.segments import Interpolation as Interpolation
from .components.animation.signals import (
    AnimationEvent as AnimationEvent,
    AnimationPlayerFinished as AnimationPlayerFinished,
    AnimationPlayerLooped as AnimationPlayerLooped,
    PathFinished as PathFinished,
)
from .components.animation.timer import Timeout as Timeout, Timer as Timer, TweenFinished as TweenFinished
from .components.animation.tracks import EventTrack as EventTrack, SoundTrack as SoundTrack, ValueTrack as ValueTrack
from .components.canvas.camera import Camera as Camera, CameraShake as CameraShake
from .components.canvas.content_scale import (
    ContentScale as ContentScale,
    ScaleAspect as ScaleAspect,
    ScaleMode as ScaleMode,
)
from .components.canvas.drawing import Drawing as Drawing
from .components.canvas.effect import ScreenEffect as ScreenEffect
from .components.canvas.figures import Align as Align
from .components.canvas.font import Font as Font
from .components.canvas.item import CanvasItem as CanvasItem, Clip as Clip, TextureFilter as TextureFilter
from .components.canvas.layer import CanvasLayer as CanvasLayer
from .components.canvas.light import AmbientLight as AmbientLight, LightMode as LightMode, PointLight as PointLight
from .components.canvas.material import BlendMode as BlendMode, Material as Material
from .components.canvas.notifier import (
    ScreenEntered as ScreenEntered,
    ScreenExited as ScreenExited,
    VisibilityChanged as VisibilityChanged,
    VisibilityNotifier as VisibilityNotifier,
)
from .components.canvas.parallax import Parallax as Parallax
from .components.canvas.targets import CameraTarget as CameraTarget
from .components.canvas.text import Text as Text
from .components.canvas.viewport import PointerMode as PointerMode
from .components.levels.map_object import MapObject as MapObject
from .components.levels.signals import FileChanged as FileChanged
from .components.math.easing import Ease as Ease
from .components.particles.particles import Particles as Particles
from .components.particles.points import EmissionPoints as EmissionPoints
from .components.particles.ramps import Gradient as Gradient, Ramp as Ramp
from .components.particles.signals import ParticlesFinished as ParticlesFinished
from .components.physics.bodies import (
    Area as Area,
    CharacterBody as CharacterBody,
    KinematicBody as KinematicBody,
    MotionMode as MotionMode,
    PlatformOnLeave as PlatformOnLeave,
    RigidBody as RigidBody,
    StaticBody as StaticBody,
)
from .components.physics.collider import Collider as Collider
from .components.physics.joints import (
    DistanceJoint as DistanceJoint,
    JointBroke as JointBroke,
    MouseJoint as MouseJoint,
    PinJoint as PinJoint,
    SliderJoint as SliderJoint,
    SpringJoint as SpringJoint,
    WeldJoint as WeldJoint,
    WheelJoint as WheelJoint,
)
from .components.physics.ray_cast import RayCast as RayCast
from .components.physics.shapes import (
    Box as Box,
    Capsule as Capsule,
    Circle as Circle,
    Polygon as Polygon,
    Segment as Segment,
)
from .components.physics.signals import (
    AreaEntered as AreaEntered,
    AreaExited as AreaExited,
    ContactBegan as ContactBegan,
    ContactEnded as ContactEnded,
    Hit as Hit,
)
from .components.placement.placement import (
    Building as Building,
    Placement as Placement,
    PlacementResult as PlacementResult,
)
from .components.placement.rules import (
    ClearOf as ClearOf,
    CustomRule as CustomRule,
    NextTo as NextTo,
    OnTile as OnTile,
    Rule as Rule,
    Thresholds as Thresholds,
    WithinBounds as WithinBounds,
)
from .components.schema.errors import (
    AdapterError as AdapterError,
    DeadEntityError as DeadEntityError,
    DisplayError as DisplayError,
    DivergenceError as DivergenceError,
    FileWarning as FileWarning,
    FormatError as FormatError,
    MissingComponentError as MissingComponentError,
    MissingTileWarning as MissingTileWarning,
    ShaderError as ShaderError,
)
from .components.schema.fields import Color as Color, Entity as Entity, Vec2 as Vec2, field as field
from .components.sound.player import (
    SoundFinished as SoundFinished,
    SoundListener as SoundListener,
    SoundPlayer as SoundPlayer,
)
from .components.sound.sound import Sound as Sound
from .components.sound.voice import Voice as Voice
from .components.sprites.animated_sprite import AnimatedSprite as AnimatedSprite
from .components.sprites.sheet_grid import SpriteSheetGrid as SpriteSheetGrid
from .components.sprites.signals import (
    AnimationChanged as AnimationChanged,
    AnimationFinished as AnimationFinished,
    AnimationLooped as AnimationLooped,
    FrameChanged as FrameChanged,
    SpriteFramesChanged as SpriteFramesChanged,
)
from .components.sprites.sprite import Sprite as Sprite
from .components.sprites.sprite_frames import (
    Loop as Loop,
    Slice as Slice,
    SpriteAnimation as SpriteAnimation,
    SpriteFrame as SpriteFrame,
    SpriteFrames as SpriteFrames,
)
from .components.storage.component import Component as Component
from .components.storage.events import Event as Event
from .components.textures.texture import Texture as Texture, Wrap as Wrap
from .components.tiles.cell import (
    CELL as CELL,
    EMPTY as EMPTY,
    FLIP_H as FLIP_H,
    FLIP_V as FLIP_V,
    TRANSPOSE as TRANSPOSE,
    Cell as Cell,
    cells as cells,
)
from .components.tiles.chunk import Chunk as Chunk
from .components.tiles.grid import (
    CellNeighbor as CellNeighbor,
    TileLayout as TileLayout,
    TileOffsetAxis as TileOffsetAxis,
    TileShape as TileShape,
)
from .components.tiles.layer import (
    DebugVisibility as DebugVisibility,
    TileMapChanged as TileMapChanged,
    TileMapLayer as TileMapLayer,
)
from .components.tiles.layer_cells import Anchor as Anchor
from .components.tiles.shape_tools import TilePattern as TilePattern
from .components.tiles.sources import AtlasSource as AtlasSource, ImageSource as ImageSource
from .components.tiles.terrain_set import TerrainMode as TerrainMode, TerrainSet as TerrainSet
from .components.tiles.tile_animation import TileAnimation as TileAnimation
from .components.tiles.tile_data import TileData as TileData, TilePolygon as TilePolygon
from .components.tiles.tile_set import TileSet as TileSet
from .components.transforms.transform import Position as Position, Rotation as Rotation, Scale as Scale
from .display.loop import run as run
from .display.renderer import Renderer as Renderer, render as render
from .formats.csv import from_rle_csv as from_rle_csv, to_rle_csv as to_rle_csv
from .formats.loading import load as load
from .formats.saving import save as save
from .formats.settings import load_settings as load_settings, save_settings as save_settings, user_folder as user_folder
from .state.recording import Recording as Recording
from .state.scene import Scene as Scene
from .systems.animation.timers import Alarm as Alarm
from .systems.animation.tweens import Tween as Tween
from .systems.navigation.flow import FlowField as FlowField
from .systems.navigation.terrain import DiagonalMode as DiagonalMode
from .systems.placement.footprints import Footprint as Footprint
from .systems.scripts.runner import Script as Script
from .world import World as World
from .world.footprints import footprint as footprint
from .world.navigation import NavGrid as NavGrid
from .world.schedule import Stage as Stage
