// The records mirror canvas/frame.py and records.pxd. In the shader module, this file follows a material's own code
// and a constant for each switch of a Style. The other files follow it.

struct View {
    x_axis: vec2f,  // from the world to screen pixels; OpenGL would pad a mat2x2f here
    y_axis: vec2f,
    whole: vec2f,   // the middle of the view, from the anchor: its whole pixels
    fraction: vec2f,
    size: vec2f,
    first_light: u32,
    light_end: u32,
    ambient: vec4f,
    time: f32,
}

struct PointLight {
    x_axis: vec2f,
    y_axis: vec2f,
    color: vec4f,
    region: vec4f,
    centre: vec2f,
    page: u32,
    mask_and_mode: u32,
}

// What a material's function is given.
struct Pixel {
    color: vec4f,  // the texel times the item's colour
    texel: vec4f,
    uv: vec2f,  // across the sprite, tile or patch, from 0 to 1
    screen: vec2f,
    time: f32,
}

// Where a fragment samples. `image` is the whole texture, and `detail` the texels in one pixel.
struct Sampling {
    region: vec4f,
    image: vec4f,
    page: u32,
    linear: bool,
    detail: f32,
}

struct Appearance {
    axes: mat2x2f,
    color: vec4f,
    offset: vec2f,
    art_size: vec2f,
    first_quad: u32,
    flags: u32,
}

struct Quad {
    region: vec4f,
    image: vec4f,
    color: vec4f,
    centre: vec2f,
    across: vec2f,
    down: vec2f,
    page: u32,
    animation: u32,
    trimmed: vec2f,
}

struct Step {
    region: vec4f,
    image: vec4f,
    end: f32,
    page: u32,
    cycle: u32,
    scatter: f32,
}

struct Lattice {
    columns: i32,
    edge: i32,
    chunks_across: i32,
    first_cells: array<vec2i, 2>,
    along: vec2i,
    down: vec2i,
    first_centres: array<vec2f, 2>,
    pitch: vec2f,
    rows: array<i32>,
}

struct Instance {
    @location(0) place: vec2f,
    @location(1) quad: u32,
    @location(2) appearance: u32,
}

const QUAD = 0x3fffffu;
const FLAG_CORNERED = 1u;
const FLAG_LINEAR = 2u;
const FLAG_TILES = 4u;
const FORM_TRIANGLE = 1u;
const FORM_DISC = 2u;
const FORM_GLYPH = 3u;
const FORM_OUTLINED = 4u;
const FORM_SMOOTH_DISC = 6u;
const PAGE_MIPMAPS = 64u;
const NEARLY_ONE = 0.99999976;  // flipped about this, a pixel between two texels takes the one that it would unflipped

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> appearances: array<Appearance>;
@group(0) @binding(2) var<storage> quads: array<Quad>;
@group(0) @binding(3) var<storage> steps: array<Step>;
@group(0) @binding(4) var<storage> phases: array<f32>;
@group(0) @binding(5) var<storage> particles: array<vec4u>;
@group(0) @binding(6) var pages: texture_2d_array<f32>;
@group(0) @binding(7) var corners: texture_2d<u32>;
@group(0) @binding(8) var<uniform> lights: array<PointLight, 64>;
@group(0) @binding(9) var nearest: sampler;
@group(1) @binding(0) var cells: texture_2d<u32>;
@group(1) @binding(1) var cell_colors: texture_2d<f32>;
@group(1) @binding(2) var<storage> lattice: Lattice;
@group(2) @binding(0) var<uniform> uniforms: Uniforms;

var<private> sampling: Sampling;

fn screen_to_clip(pixel: vec2f) -> vec4f {
    return vec4f(pixel / view.size * vec2f(2.0, -2.0), 0.0, 1.0);
}

// The origin comes apart from the small vector added to it, so that neighbouring tiles share exact corners.
fn to_clip(origin: vec2f, vector: vec2f, flags: u32) -> vec4f {
    let pixel = mat2x2f(view.x_axis, view.y_axis) * (origin - view.whole + vector - view.fraction);
    // A pixel centre exactly between two texels must fall the same way in every quad.
    return screen_to_clip(pixel - select(1.0 / 128.0, 0.0, (flags & FLAG_LINEAR) != 0u));
}

fn current_step(first: u32, code: u32) -> Step {
    let start = f32((code >> 22u) & 255u) / 256.0 * steps[first].scatter;
    let phase = fract(phases[steps[first].cycle] + start);
    var at = first;
    while phase >= steps[at].end {
        at += 1u;
    }
    return steps[at];
}
