"""The expected rectangles are worked out from Godot's rules for anchors, size flags and containers."""

import random
import re
import shutil
import warnings

import pytest
from godot_kit import SHEET_LINK, omissions_of, write_scene

import mainframe_ecs as mf
from mainframe_ecs import testing, ui
from mainframe_ecs.components.canvas.font import default_font_file
from mainframe_ecs.formats.godot.bbcode import markup_of
from mainframe_ecs.formats.reading import Omissions

FULL = "anchor_right = 1.0; anchor_bottom = 1.0"
RED = (1, 0, 0, 1)
THEME = """
[sub_resource type="StyleBoxFlat" id="red"]
bg_color = Color(1, 0, 0, 1)
content_margin_left = 10.0
border_width_left = 2
border_width_top = 2
border_width_right = 2
border_width_bottom = 2
[sub_resource type="StyleBoxEmpty" id="none"]
[resource]
default_font_size = 20
Button/styles/normal = SubResource("red")
Button/colors/font_hover_color = Color(0, 1, 0, 1)
Button/constants/icon_max_width = 3
PanelContainer/styles/panel = SubResource("red")
VBoxContainer/constants/separation = 7
Title/base_type = &"Label"
Title/font_sizes/font_size = 40
Title/colors/font_color = Color(1, 0, 0, 1)
Bare/base_type = &"PanelContainer"
Bare/styles/panel = SubResource("none")
"""
THEME_LINK = '[ext_resource type="Theme" path="res://look.tres" id="look"]\n'


def nodes(outline):
    """Write a scene from lines of "Parent/Name Type; property; ...". The first is the root."""
    sections = []
    for line in outline.strip().splitlines():
        head, *props = line.strip().split("; ")
        path, kind = head.split()
        parent, _, name = path.rpartition("/")
        place = f' parent="{parent or "."}"' if sections else ""
        sections += [f'[node name="{name}" type="{kind}"{place}]', *props]
    return "\n".join(sections) + "\n"


def spawned(scene):
    world = mf.World()
    world.viewport.window_size = (800, 600)
    world.instantiate(scene)
    world.step()
    return world


def opened(files, outline, head=""):
    with warnings.catch_warnings(action="error"):
        return spawned(mf.load(write_scene(files, nodes(outline), head)))


def rects(world, *names):
    return [world.ui.rect(world.find(name)) for name in names]


def least(width, height):
    return f"custom_minimum_size = Vector2({width}, {height})"


def write_theme(files):
    (files / "godot/look.tres").write_text(f'[gd_resource type="Theme" format=3]\n{THEME}')


@pytest.mark.parametrize("root", ["Node", "CanvasLayer"])
def test_anchors_offsets_and_growth_follow_the_window(files, root):
    middle = "anchor_left = 0.5; anchor_right = 0.5; anchor_top = 1.0; anchor_bottom = 1.0"
    outline = f"""
        Root {root}
        Page Control; {FULL}; offset_left = 10.0; offset_bottom = -20.0
        Page/Bar ColorRect; {middle}; {least(100, 30)}; grow_horizontal = 2; grow_vertical = 0
        Page/Bar/Icon Node2D; position = Vector2(1, 2)
    """
    world = opened(files, outline)
    assert rects(world, "Page", "Bar") == [(10, 0, 790, 580), (355, 550, 100, 30)]
    assert tuple(world.global_position(world.find("Icon"))) == (356, 552)
    world.viewport.window_size = (410, 220)
    assert rects(world, "Bar") == [(160, 170, 100, 30)]


def test_a_box_shares_its_room_by_size_flags(files):
    outline = f"""
        Box HBoxContainer; offset_right = 430.0; offset_bottom = 100.0; theme_override_constants/separation = 10
        Fixed Control; {least(40, 20)}; size_flags_vertical = 8; rotation = 1.0
        Hidden Control; {least(99, 9)}; visible = false
        One Control; size_flags_horizontal = 3
        Two Control; {least(20, 20)}; size_flags_horizontal = 6; size_flags_vertical = 4; size_flags_stretch_ratio = 2.0
        Bar ProgressBar; {least(60, 8)}; show_percentage = false
    """
    expected = [(0, 80, 40, 20), (50, 0, 100, 100), (250, 40, 20, 20), (370, 0, 60, 8)]
    assert rects(opened(files, outline), "Fixed", "One", "Two", "Bar") == expected


def test_margins_panels_centring_and_grids(files):
    margins = "theme_override_constants/margin_left = 100; theme_override_constants/margin_bottom = 200"
    outline = f"""
        Margin MarginContainer; {FULL}; {margins}
        Middle CenterContainer
        Middle/Panel PanelContainer
        Middle/Panel/Grid GridContainer; columns = 2; theme_override_constants/v_separation = 10
        Middle/Panel/Grid/A Control; {least(50, 20)}
        Middle/Panel/Grid/B Control; {least(46, 30)}
        Middle/Panel/Grid/C Control; {least(10, 20)}
    """
    expected = [(400, 170, 100, 60), (454, 170, 46, 30), (400, 210, 50, 20)]
    assert rects(opened(files, outline), "Panel", "B", "C") == expected


@pytest.mark.parametrize("size", ["offset_right = 40.0; offset_bottom = 20.0", least(40, 20)])
def test_a_control_scales_about_its_pivot(files, size):
    world = opened(files, f"Box ColorRect; {size}; scale = Vector2(2, 3); pivot_offset = Vector2(10, 20)")
    assert rects(world, "Box") == [(-10, -40, 80, 60)]


MENU = f"""
    Tabs TabContainer; {FULL}
    Game VBoxContainer; metadata/_tab_name = "Play"
    Game/Go Button; text = "Go"; tooltip_text = "Start"; focus_neighbor_bottom = NodePath("../Name")
    Game/Easy CheckBox; text = "Easy"; button_pressed = true; button_group = SubResource("group")
    Game/Hard CheckBox; text = "Hard"; button_group = SubResource("group")
    Game/Volume HSlider; min_value = 10.0; value = 30.0; step = 5.0
    Game/Size OptionButton; selected = 1; item_count = 2; popup/item_0/text = "S"; popup/item_1/text = "L"
    Game/Line HSeparator
    Game/Name LineEdit; placeholder_text = "Name"; max_length = 3
    Art ScrollContainer; horizontal_scroll_mode = 0
    Art/List VBoxContainer
    Art/List/Picture TextureRect; texture = ExtResource("sheet"); stretch_mode = 5
    Art/List/Frame NinePatchRect; texture = ExtResource("sheet"); patch_margin_top = 3; patch_margin_bottom = 4
    Art/List/Knob TextureButton; texture_normal = ExtResource("sheet")
    Art/List/Life TextureProgressBar; texture_progress = ExtResource("sheet"); value = 25.0
    Sure ConfirmationDialog; dialog_text = "Leave?"; ok_button_text = "Yes"; size = Vector2i(300, 200)
"""
MENU_HEAD = SHEET_LINK + '[sub_resource type="ButtonGroup" id="group"]'


def test_an_imported_menu_is_saved_and_operated(files):
    mf.save(mf.load(write_scene(files, nodes(MENU), MENU_HEAD)), files / "menu.mscene")
    world = spawned(mf.load(files / "menu.mscene"))
    assert world.get(world.find("Tabs"), ui.Tabs).titles == ("Play", "Art")
    testing.click(world, "Hard")
    assert not world.get(world.find("Easy"), ui.CheckBox).checked
    assert testing.find_control(world, "L") == world.find("Size")
    world.ui.focus = world.find("Volume")
    world.input.tap("ui_right")
    world.step()
    assert world.get(world.find("Volume"), ui.Slider).value == 35
    testing.click(world, "Go")
    world.input.tap("ui_down")
    world.input.type_text("Zoë!")
    world.step()
    assert world.get(world.find("Name"), ui.TextField).text == "Zoë"

    testing.click(world, "Art")
    _, height = world.get(world.find("Picture"), ui.TextureRect).texture.size
    assert [each[3] for each in rects(world, "Picture", "Frame", "Knob", "Life")] == [height, 7, height, height]
    world.get(world.find("Sure"), mf.CanvasItem).visible = True
    pressed = testing.capture_events(world, ui.Pressed)
    testing.click(world, "Yes")
    assert rects(world, "Sure") == [(250, 200, 300, 200)]
    assert [event.entity for event in pressed] == [world.find("Sure/Buttons/OK")]


def test_theme_items_are_looked_up_by_override_then_variation_then_class(files):
    write_theme(files)
    shutil.copy(default_font_file(), files / "godot/own.ttf")
    outline = f"""
        List VBoxContainer; theme = ExtResource("look")
        Boxed PanelContainer
        Boxed/A Control; {least(100, 10)}
        Bare PanelContainer; theme_type_variation = &"Bare"
        Bare/B Control; {least(100, 10)}
        Title Label; theme_type_variation = &"Title"; theme_override_fonts/font = ExtResource("font")
        Small Label; theme_type_variation = &"Title"; theme_override_font_sizes/font_size = 8
        Plain Button
        Blue Button; theme_override_colors/font_color = Color(0, 0, 1, 1)
    """
    head = THEME_LINK + '[ext_resource type="FontFile" path="res://own.ttf" id="font"]'
    scene, omissions = omissions_of(write_scene(files, nodes(outline), head))
    assert omissions == {"'Button/constants/icon_max_width' of Theme": 1}
    assert rects(spawned(scene), "A", "B") == [(10, 2, 100, 10), (0, 21, 112, 10)]
    title, small = (scene.find(name).get(ui.Label) for name in ("Title", "Small"))
    assert (title.size, small.size) == (40, 8)
    assert tuple(small.color) == RED
    assert title.font.path.name == "own.ttf"
    assert scene.find("Plain").get(ui.Control).theme is None
    assert dict(scene.find("Blue").get(ui.Control).theme.styles)["button"].text_color == (0, 0, 1, 1)


def test_a_theme_loads_by_itself_and_as_the_projects(files):
    write_theme(files)
    theme, omissions = omissions_of(files / "godot/look.tres")
    assert theme.font_size == 20
    assert dict(theme.styles)["button"].fill == RED
    assert dict(theme.styles)["button:hover"].text_color == (0, 1, 0, 1)
    assert "'VBoxContainer/constants/separation' of Theme" in omissions
    with (files / "godot/project.godot").open("a") as settings:
        settings.write('\n[gui]\ntheme/custom="res://look.tres"\n')
    world = opened(files, f"Box PanelContainer\nA Control; {least(30, 30)}")
    assert mf.render(world)[20, 20, :3].tolist() == [255, 0, 0]


def test_what_we_lack_is_named_and_keeps_its_place(files):
    outline = f"""
        Split VSplitContainer
        Number SpinBox; {least(50, 30)}; max_value = 5.0
        Huge Label; theme_override_font_sizes/font_size = 100000; {least(50, 30)}
        Cut Label; clip_text = true; theme_override_fonts/font = ExtResource("font")
    """
    head = '[ext_resource type="FontFile" path="res://gone.ttf" id="font"]'
    scene, omissions = omissions_of(write_scene(files, nodes(outline), head))
    names = ["VSplitContainer", "SpinBox", "the Label 'Huge'", "the font 'res://gone.ttf'", "'clip_text' of Label"]
    assert sorted(each.partition(" (")[0] for each in omissions) == sorted(names)
    assert rects(spawned(scene), "Huge") == [(0, 34, 50, 30)]


@pytest.mark.parametrize(
    ("bbcode", "markup", "align", "lacked"),
    [
        ("[center][b]Hi[/b][/center]", "[b]Hi[/b]", 1, []),
        ("[color=ff0000]a [i]b", "[color=#ff0000]a [i]b[/i][/color]", None, []),
        (
            "[wave amp=5][color=dark_red]a[/color][/wave][img]a.png[/img]",
            "[color=darkred]a[/color]",
            None,
            ["wave", "img"],
        ),
        ("[E] to open [/b] [", "[lb]E] to open [lb]/b] [lb]", None, []),
    ],
)
def test_bbcode_becomes_markup(bbcode, markup, align, lacked):
    omissions = Omissions()
    assert markup_of(bbcode, omissions) == (markup, align)
    assert list(omissions) == [f"the BBCode tag [{tag}]" for tag in lacked]


@pytest.mark.filterwarnings("ignore::mainframe_ecs.FileWarning")
def test_a_damaged_value_gives_a_scene_that_runs_or_a_format_error(files):
    rng = random.Random(0)
    values = ["-1", "1e30", "nan", '"x"', "[]", "[1, 2]", "true", "null", "Vector2(inf, -5)", 'ExtResource("sheet")']
    text = nodes(MENU).replace("\n", '\ntheme = ExtResource("look")\n', 1)
    outcomes = set()
    for _ in range(60):
        texts = [text, THEME]
        which = rng.random() < 0.3
        start, end = rng.choice([each.span(1) for each in re.finditer(r"(?m)^\S+ = (.*)", texts[which])])
        texts[which] = texts[which][:start] + rng.choice(values) + texts[which][end:]
        (files / "godot/look.tres").write_text(f'[gd_resource type="Theme" format=3]\n{SHEET_LINK}{texts[1]}')
        try:
            spawned(mf.load(write_scene(files, texts[0], THEME_LINK + MENU_HEAD)))
            outcomes.add("ran")
        except mf.FormatError:
            outcomes.add("refused")
    assert outcomes == {"ran", "refused"}


def test_an_icon_that_expands_or_lies_under_the_text_does_not_widen_its_button(files):
    icon = 'icon = ExtResource("sheet")'
    box = "offset_right = 30.0; offset_bottom = 40.0"
    outline = f"""
        Root Control
        Small Button; {icon}; expand_icon = true; {box}
        Sign Button; {icon}; icon_alignment = 1; flat = true; text = "I"
    """
    world = opened(files, outline, SHEET_LINK)
    width, height = world.get(world.find("Sign/Icon"), ui.TextureRect).texture.size
    assert rects(world, "Small", "Small/Icon") == [(0, 0, 30, 40), (4, 4, 22, 32)]
    assert rects(world, "Sign") == [(0, 0, width + 8, max(height + 8, 31))]
    assert world.get(world.find("Sign/Icon"), mf.CanvasItem).show_behind_parent
    assert not world.get(world.find("Small/Icon"), mf.CanvasItem).show_behind_parent


def test_anchors_under_a_sprite_are_shares_of_its_frame(files):
    frames = """
[sub_resource type="AtlasTexture" id="part"]
atlas = ExtResource("sheet")
region = Rect2(0, 0, 12, 8)
[sub_resource type="SpriteFrames" id="frames"]
animations = [{"frames": [{"duration": 1.0, "texture": SubResource("part")}],
"loop": true, "name": &"default", "speed": 5.0}]
"""
    region = "region_enabled = true; region_rect = Rect2(0, 0, 16, 10)"
    bar = "anchor_top = 1.0; anchor_right = 0.5; anchor_bottom = 1.0; offset_bottom = 3.0"
    outline = f"""
        Root Node2D
        Still Sprite2D; texture = ExtResource("sheet"); {region}; hframes = 2
        Still/Bar ColorRect; {bar}
        Moving AnimatedSprite2D; sprite_frames = SubResource("frames")
        Moving/Bar ColorRect; {bar}
        Bar ColorRect; {bar}
    """
    world = opened(files, outline, SHEET_LINK + frames)
    assert rects(world, "Still/Bar", "Moving/Bar", "Root/Bar") == [(0, 10, 4, 3), (0, 8, 6, 3), (0, 0, 0, 3)]
