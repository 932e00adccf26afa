"""A material may name its globals as it likes, whatever the engine's shaders call theirs."""

import re
from importlib import resources

import pytest
from kit import GREEN, RED, pixel, plain

import mainframe_ecs as mf

OFFERED = {"Pixel", "sample", "uniforms"}


def drawn(shader, **uniforms):
    world = mf.World()
    world.spawn(mf.Sprite(plain(RED)), mf.CanvasItem(material=mf.Material(shader, uniforms=uniforms)))
    return pixel(mf.Renderer((8, 8)).render(world), 2, 2)


def test_every_global_of_the_engine_can_be_a_materials_too():
    files = [each for each in resources.files("mainframe_ecs.systems.gpu").iterdir() if each.name.endswith(".wgsl")]
    text = "\n".join(each.read_text("utf-8") for each in files)
    names = sorted(set(re.findall(r"(?m)^(?:@group.*? )?(?:fn|struct|const|var\S*) (\w+)", text)) - OFFERED)
    assert {"quads", "QUAD", "Appearance", "texel"} <= set(names)
    constants = "".join(f"const {name} = 1.0;\n" for name in [*names, "LIT"])
    body = f"return vec4f(0.0, {' * '.join(names)} * LIT, 0.0, pixel.texel.a);"
    assert drawn(f"{constants}fn fragment(pixel: Pixel) -> vec4f {{ {body} }}") == GREEN


def test_members_locals_and_built_in_functions_keep_their_meaning():
    shader = """
    // A stray { in a comment, and const length.
    struct Appearance { quads: f32, color: vec4f }
    var<private> quads: f32 = 1.0;
    const quads_own = 0.0;
    fn saturate(color: vec4f, by: f32) -> vec4f { return color.grba * by; }
    fn one() -> f32 { var length = quads + quads_own; return length; }
    fn fragment(pixel: Pixel) -> vec4f {
        let look: Appearance = Appearance(uniforms.quads * length(vec2f(one(), 0.0)), sample(pixel.uv));
        return saturate(look.color, look.quads);
    }
    """
    assert drawn(shader, quads=1) == GREEN


def test_an_error_shows_the_line_as_it_was_written():
    shader = "const quads = 1.0;\nfn fragment(pixel: Pixel) -> vec4f { return vec4f(quads * missing); }"
    with pytest.raises(mf.ShaderError, match=r"(?s)line 2 .*vec4f\(quads \* missing\)"):
        drawn(shader)
