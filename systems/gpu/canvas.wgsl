// The records mirror canvas/frame.py. The constants LINEAR, STYLED and COLORED are put in front of this file.

struct View {
    x_axis: vec2f,  // from the world to screen pixels; OpenGL would pad a mat2x2f here
    y_axis: vec2f,
    whole: vec2f,   // the middle of the view, from the anchor: its whole pixels
    fraction: vec2f,
    size: vec2f,
}

struct Fit {
    offset: vec2f,
    art_size: vec2f,
    first_picture: u32,
    flags: u32,
}

struct Picture {
    region: vec4f,
    color: vec4f,
    centre: vec2f,
    across: vec2f,
    down: vec2f,
    page: u32,
    animation: u32,
}

struct Step {
    region: vec4f,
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
    @location(1) picture: u32,
    @location(2) look: u32,
}

const PICTURE = 0x3fffffu;
const FIT_CORNERED = 1u;
const FIT_LINEAR = 2u;
const FIT_TILES = 4u;

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> axes: array<mat2x2f>;
@group(0) @binding(2) var<storage> colors: array<vec4f>;
@group(0) @binding(3) var<storage> fits: array<Fit>;
@group(0) @binding(4) var<storage> pictures: array<Picture>;
@group(0) @binding(5) var<storage> steps: array<Step>;
@group(0) @binding(6) var<storage> phases: array<f32>;
@group(0) @binding(7) var pages: texture_2d_array<f32>;
@group(0) @binding(8) var corners: texture_2d<u32>;
@group(1) @binding(0) var cells: texture_2d<u32>;
@group(1) @binding(1) var cell_colors: texture_2d<f32>;
@group(1) @binding(2) var<storage> lattice: Lattice;

fn screen_to_clip(pixel: vec2f) -> vec4f {
    return vec4f(pixel / view.size * vec2f(2.0, -2.0), 0.0, 1.0);
}

// The origin comes apart from the small vector added to it, so that neighbouring tiles share exact corners.
fn to_clip(origin: vec2f, vector: vec2f, flags: u32) -> vec4f {
    let pixel = mat2x2f(view.x_axis, view.y_axis) * (origin - view.whole + vector - view.fraction);
    // A pixel centre exactly between two texels must fall the same way in every quad.
    return screen_to_clip(pixel - select(1.0 / 128.0, 0.0, (flags & FIT_LINEAR) != 0u));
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

fn texel(at: vec2f, page: u32) -> vec4f {
    return textureLoad(pages, vec2i(at), i32(page), 0);
}

// Samples never leave the region, so no neighbour bleeds in and textures need no padding.
fn sample_region(at: vec2f, region: vec4f, page: u32, linear: bool) -> vec4f {
    let low = floor(region.xy) + 0.5;
    let high = ceil(region.xy + region.zw) - 0.5;
    let inside = clamp(at, low, high);
    if LINEAR && linear {
        let near = floor(inside - 0.5) + 0.5;
        let far = min(near + 1.0, high);
        let share = inside - near;
        let top = mix(texel(near, page), texel(vec2f(far.x, near.y), page), share.x);
        let bottom = mix(texel(vec2f(near.x, far.y), page), texel(far, page), share.x);
        return mix(top, bottom, share.y);
    }
    return texel(inside, page);
}

// Sprites and loose tiles

struct Quad {
    @builtin(position) position: vec4f,
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) region: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) page_and_flags: vec2u,
}

@vertex
fn picture_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> Quad {
    return picture_corner(vertex, instance);
}

fn picture_corner(vertex: u32, instance: Instance) -> Quad {
    let fit = fits[instance.look];
    var picture = pictures[fit.first_picture + (instance.picture & PICTURE)];
    if STYLED && picture.animation != 0u {
        let shown = current_step(picture.animation, instance.picture);
        picture.region = shown.region;
        picture.page = shown.page;
    }
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u));
    let flips = 1.0 - 2.0 * vec2f(vec2u(instance.picture >> 30u, instance.picture >> 31u) & vec2u(1u));
    var local = (picture.centre + mat2x2f(picture.across, picture.down) * (corner - 0.5)) * flips;
    if (fit.flags & FIT_CORNERED) != 0u {
        local += (picture.across + picture.down) / 2.0;
    }
    let is_tile = (fit.flags & FIT_TILES) != 0u;
    let origin = select(instance.place, fit.offset, is_tile);
    local += select(fit.offset, instance.place, is_tile);
    return Quad(
        to_clip(origin, axes[instance.look] * local, fit.flags),
        corner * picture.region.zw,
        picture.region,
        picture.color * colors[instance.look],
        vec2u(picture.page, fit.flags),
    );
}

@fragment
fn picture_fragment(quad: Quad) -> @location(0) vec4f {
    let linear = (quad.page_and_flags.y & FIT_LINEAR) != 0u;
    return sample_region(quad.region.xy + quad.at, quad.region, quad.page_and_flags.x, linear) * quad.color;
}

// Layers drawn in rows: one instance, and six vertices for each cell of the window

@vertex
fn row_vertex(@builtin(vertex_index) vertex: u32, layer: Instance) -> Quad {
    let place = i32(vertex / 6u) % lattice.columns;
    let row = i32(vertex / 6u) / lattice.columns;
    let cell = lattice.first_cells[row & 1] + place * lattice.along + (row >> 1u) * lattice.down;
    let chunk = cell / lattice.edge;
    let inside = cell - chunk * lattice.edge;
    let slot = lattice.rows[chunk.y * lattice.chunks_across + chunk.x];
    let address = vec2i(((max(slot, 0) >> 13u) * lattice.edge + inside.y) * lattice.edge + inside.x, slot & 8191);
    let code = select(0u, textureLoad(cells, address, 0).x, slot >= 0);
    let centre = lattice.first_centres[row & 1] + vec2f(vec2i(place, row >> 1u)) * lattice.pitch;
    let corner = vertex % 6u % 3u + vertex % 6u / 3u;
    var quad = picture_corner(corner, Instance(centre, code, layer.look));
    if COLORED {
        quad.color *= textureLoad(cell_colors, address, 0);
    }
    return quad;
}

// Flat layers

struct Chunk {
    @builtin(position) position: vec4f,
    @location(0) at: vec2f,  // in cells
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) art_size: vec2f,
    @location(3) @interpolate(flat) where_is: vec4u,  // its first cell's x and y, its edge, the first picture
}

@vertex
fn chunk_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> Chunk {
    let fit = fits[instance.look];
    let edge = fit.flags >> 8u;
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u));
    return Chunk(
        to_clip(fit.offset, axes[instance.look] * (instance.place + corner), fit.flags),
        corner * f32(edge),
        colors[instance.look],
        fit.art_size,
        vec4u((instance.picture >> 13u) * edge * edge, instance.picture & 8191u, edge, fit.first_picture),
    );
}

@fragment
fn chunk_fragment(chunk: Chunk) -> @location(0) vec4f {
    let edge = chunk.where_is.z;
    let cell = clamp(floor(chunk.at), vec2f(0.0), vec2f(f32(edge - 1u)));
    let address = vec2i(vec2u(chunk.where_is.x + u32(cell.y) * edge + u32(cell.x), chunk.where_is.y));
    let code = textureLoad(cells, address, 0).x;
    let number = chunk.where_is.w + (code & PICTURE);
    let packed = textureLoad(corners, vec2i(vec2u(number & 1023u, number >> 10u)), 0).x;

    var inside = chunk.at - cell;
    inside = select(inside, 1.0 - inside, (vec2u(packed) & vec2u(1u << 29u, 1u << 30u)) != vec2u(0u));
    inside = select(inside, inside.yx, (packed >> 31u) != 0u);
    var corner = vec2f(vec2u(packed, packed >> 13u) & vec2u(8191u));
    var page = (packed >> 26u) & 7u;
    var color = chunk.color * f32((code & PICTURE) != 0u);
    if STYLED {
        color *= pictures[number].color;
        let animation = pictures[number].animation;
        if animation != 0u {
            let shown = current_step(animation, code);
            corner = shown.region.xy;
            page = shown.page;
        }
    }
    if COLORED {
        color *= textureLoad(cell_colors, address, 0);
    }
    return sample_region(corner + inside * chunk.art_size, vec4f(corner, chunk.art_size), page, true) * color;
}

// Debug lines

struct Line {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
}

@vertex
fn line_vertex(@location(0) pixel: vec2f, @location(1) color: vec4f) -> Line {
    return Line(screen_to_clip(floor(pixel) + 0.5 - view.size / 2.0), color);
}

@fragment
fn line_fragment(line: Line) -> @location(0) vec4f {
    return line.color;
}
