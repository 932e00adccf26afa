// The records mirror canvas/frame.py. A constant for each switch of its Style is put in front of this file,
// and before those a material's own code, with its `fragment` function and its Uniforms.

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

struct Fit {
    offset: vec2f,
    art_size: vec2f,
    first_picture: u32,
    flags: u32,
}

struct Picture {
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
    @location(1) picture: u32,
    @location(2) look: u32,
}

const PICTURE = 0x3fffffu;
const FIT_CORNERED = 1u;
const FIT_LINEAR = 2u;
const FIT_TILES = 4u;
const FORM_TRIANGLE = 1u;
const FORM_DISC = 2u;
const FORM_GLYPH = 3u;
const PAGE_MIPMAPS = 64u;
const NEARLY_ONE = 0.99999976;  // flipped about this, a pixel between two texels takes the one that it would unflipped

@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage> axes: array<mat2x2f>;
@group(0) @binding(2) var<storage> colors: array<vec4f>;
@group(0) @binding(3) var<storage> fits: array<Fit>;
@group(0) @binding(4) var<storage> pictures: array<Picture>;
@group(0) @binding(5) var<storage> steps: array<Step>;
@group(0) @binding(6) var<storage> phases: array<f32>;
@group(0) @binding(7) var pages: texture_2d_array<f32>;
@group(0) @binding(8) var corners: texture_2d<u32>;
@group(0) @binding(9) var<uniform> lights: array<PointLight, 64>;
@group(0) @binding(10) var nearest: sampler;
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
    return textureLoad(pages, vec2i(at), i32(page & 7u), 0);
}

// Samples never leave the region, so no neighbour bleeds in and textures need no padding.
fn sample_region(at: vec2f, region: vec4f, page: u32, linear: bool) -> vec4f {
    let low = floor(region.xy) + 0.5;
    let high = ceil(region.xy + region.zw) - 0.5;
    let inside = clamp(at, low, high);
    if (LINEAR || FANCY || LIT) && linear {
        let near = floor(inside - 0.5) + 0.5;
        let far = min(near + 1.0, high);
        let share = inside - near;
        let top = mix(texel(near, page), texel(vec2f(far.x, near.y), page), share.x);
        let bottom = mix(texel(vec2f(near.x, far.y), page), texel(far, page), share.x);
        return mix(top, bottom, share.y);
    }
    return texel(inside, page);
}

fn texels_in_a_pixel(at: vec2f) -> f32 {
    if FANCY {
        return max(length(dpdx(at)), length(dpdy(at)));
    }
    return 1.0;
}

// Each mipmap level lies under the one before, down the right side of its image.
fn sample_level(at: vec2f, region: vec4f, level: u32) -> vec4f {
    let image = sampling.image;
    var corner = image.xy + vec2f(select(0.0, image.z, level > 0u), 0.0);
    for (var above = 1u; above < level; above += 1u) {
        corner.y += f32(max(u32(image.w) >> above, 1u));
    }
    let scale = vec2f(max(vec2u(image.zw) >> vec2u(level), vec2u(1u))) / image.zw;
    let low = ceil((region.xy - image.xy) * scale - 0.001);
    let size = max(floor((region.xy + region.zw - image.xy) * scale + 0.001) - low, vec2f(1.0));
    return sample_region(corner + (at - image.xy) * scale, vec4f(corner + low, size), sampling.page, sampling.linear);
}

// `inside` is in texels from the region's corner.
fn sample_texels(inside: vec2f) -> vec4f {
    var region = sampling.region;
    var at = region.xy + inside;
    if FANCY {
        let wrap = (sampling.page >> 4u) & 3u;
        let image = sampling.image;
        if wrap != 0u && (any(region.xy < image.xy) || any(region.xy + region.zw > image.xy + image.zw)) {
            let turns = (at - image.xy) / image.zw;
            at = image.xy + image.zw * select(fract(turns), 1.0 - abs(1.0 - 2.0 * fract(turns / 2.0)), wrap == 2u);
            region = image;
        }
        if (sampling.page & PAGE_MIPMAPS) != 0u && sampling.detail > 1.0 {
            let level = min(log2(sampling.detail), floor(log2(max(min(region.z, region.w), 1.0))));
            return mix(sample_level(at, region, u32(level)), sample_level(at, region, u32(ceil(level))), fract(level));
        }
    }
    return sample_region(at, region, sampling.page, sampling.linear);
}

// For materials: the picture at another place, from 0 to 1.
fn sample(uv: vec2f) -> vec4f {
    return sample_texels(uv * sampling.region.zw);
}

fn lit(base: vec3f, screen: vec2f, mask: u32) -> vec3f {
    var result = base * view.ambient.rgb;
    for (var number = view.first_light; number < view.light_end; number += 1u) {
        let light = lights[number];
        let at = mat2x2f(light.x_axis, light.y_axis) * (screen - light.centre);
        if (light.mask_and_mode & mask) == 0u || max(abs(at.x), abs(at.y)) >= 1.0 {
            continue;
        }
        var glow = vec4f(1.0, 1.0, 1.0, 1.0 - smoothstep(0.0, 1.0, length(at)));
        if light.region.z > 0.0 {
            glow = sample_region(light.region.xy + (at + 1.0) / 2.0 * light.region.zw, light.region, light.page, true);
        }
        let added = glow.rgb * light.color.rgb * base;
        let mode = light.mask_and_mode >> 16u;
        result += glow.a * select(select(added, -added, mode == 1u), added - result, mode == 2u);
    }
    return result;
}

fn shade(inside: vec2f, tint: vec4f, screen: vec2f, flags: u32) -> vec4f {
    let seen = sample_texels(inside);
    var color = seen * tint;
    if CUSTOM {
        color = fragment(Pixel(color, seen, inside / sampling.region.zw, screen, view.time));
    }
    if LIT {
        return vec4f(lit(color.rgb, screen, flags >> 16u), color.a);
    }
    return color;
}

// Sprites, figures and loose tiles

struct Quad {
    @builtin(position) position: vec4f,
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) region: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) page_and_flags: vec2u,
    @location(4) @interpolate(flat) image: vec4f,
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
        picture.image = shown.image;
        picture.page = shown.page;
    }
    let form = select(0u, (picture.page >> 8u) & 3u, FANCY);
    let corner = vec2f(vec2u(vertex & 1u, select(vertex >> 1u, 0u, form == FORM_TRIANGLE && vertex == 3u)));
    let flips = 1.0 - 2.0 * vec2f(vec2u(instance.picture >> 30u, instance.picture >> 31u) & vec2u(1u));
    var local = (picture.centre + mat2x2f(picture.across, picture.down) * (corner - 0.5)) * flips;
    if (fit.flags & FIT_CORNERED) != 0u {
        local += (picture.across + picture.down + picture.trimmed) / 2.0;
    }
    let is_tile = (fit.flags & FIT_TILES) != 0u;
    let origin = select(instance.place, fit.offset, is_tile);
    local += select(fit.offset, instance.place, is_tile);
    let flags = fit.flags | select(0u, FIT_LINEAR, form == FORM_GLYPH);
    var position = to_clip(origin, axes[instance.look] * local, flags);
    if form == FORM_GLYPH {
        // Text starts on a whole pixel, so that its texels are the screen's.
        let start = (to_clip(origin, vec2f(0.0), flags).xy * vec2f(0.5, -0.5) + 0.5) * view.size;
        position += vec4f(screen_to_clip(floor(start + 0.501) - start).xy, 0.0, 0.0);
    }
    return Quad(
        position,
        corner * picture.region.zw,
        picture.region,
        picture.color * colors[instance.look],
        vec2u(picture.page, flags),
        picture.image,
    );
}

@fragment
fn picture_fragment(quad: Quad) -> @location(0) vec4f {
    let page = quad.page_and_flags.x;
    let flags = quad.page_and_flags.y;
    sampling = Sampling(quad.region, quad.image, page, (flags & FIT_LINEAR) != 0u, texels_in_a_pixel(quad.at));
    var color = quad.color;
    if FANCY && ((page >> 8u) & 3u) == FORM_DISC {
        // Its edges fade over one pixel.
        let out = length(quad.at - 0.5) / sampling.detail;
        let hole = f32(page >> 16u) / 65535.0;
        let inner = select(1.0, clamp(out - hole * 0.5 / sampling.detail + 0.5, 0.0, 1.0), hole > 0.0);
        let cover = clamp(0.5 / sampling.detail - out + 0.5, 0.0, 1.0) * inner;
        if cover <= 0.0 {
            discard;
        }
        color.a *= cover;
    }
    return shade(quad.at, color, quad.position.xy, flags);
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
    @location(4) @interpolate(flat) flags: u32,
}

@vertex
fn chunk_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> Chunk {
    return chunk_corner(vertex, instance);
}

fn chunk_corner(vertex: u32, instance: Instance) -> Chunk {
    let fit = fits[instance.look];
    let edge = (fit.flags >> 8u) & 255u;
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u));
    return Chunk(
        to_clip(fit.offset, axes[instance.look] * (instance.place + corner), fit.flags),
        corner * f32(edge),
        colors[instance.look],
        fit.art_size,
        vec4u((instance.picture >> 13u) * edge * edge, instance.picture & 8191u, edge, fit.first_picture),
        fit.flags,
    );
}

@fragment
fn chunk_fragment(chunk: Chunk) -> @location(0) vec4f {
    return chunk_color(chunk, texels_in_a_pixel(chunk.at * chunk.art_size));
}

fn chunk_color(chunk: Chunk, detail: f32) -> vec4f {
    let edge = chunk.where_is.z;
    let cell = clamp(floor(chunk.at), vec2f(0.0), vec2f(f32(edge - 1u)));
    let address = vec2i(vec2u(chunk.where_is.x + u32(cell.y) * edge + u32(cell.x), chunk.where_is.y));
    let code = textureLoad(cells, address, 0).x;
    let number = chunk.where_is.w + (code & PICTURE);
    let packed = textureLoad(corners, vec2i(vec2u(number & 1023u, number >> 10u)), 0).x;

    var inside = chunk.at - cell;
    inside = select(inside, NEARLY_ONE - inside, (vec2u(packed) & vec2u(1u << 29u, 1u << 30u)) != vec2u(0u));
    inside = select(inside, inside.yx, (packed >> 31u) != 0u);
    var corner = vec2f(vec2u(packed, packed >> 13u) & vec2u(8191u));
    var page = (packed >> 26u) & 7u;
    var color = chunk.color * f32((code & PICTURE) != 0u);
    var image = vec4f(0.0);
    if STYLED {
        image = pictures[number].image;
        page = pictures[number].page;
        color *= pictures[number].color;
        let animation = pictures[number].animation;
        if animation != 0u {
            let shown = current_step(animation, code);
            corner = shown.region.xy;
            image = shown.image;
            page = shown.page;
        }
    }
    if COLORED {
        color *= textureLoad(cell_colors, address, 0);
    }
    if CUTS && (code & PICTURE) == 0u {
        discard;
    }
    sampling = Sampling(vec4f(corner, chunk.art_size), image, page, LINEAR, detail);
    inside *= chunk.art_size;
    return shade(select(floor(inside), inside, LINEAR || FANCY || CUSTOM), color, chunk.position.xy, chunk.flags);
}

// Flat layers from far away: one quad, `lattice.along` chunks in size, whose pixels look their chunks up too

@vertex
fn overview_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> Chunk {
    let far = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * vec2f(lattice.along);
    var chunk = chunk_corner(0u, Instance(instance.place + far, 0u, instance.look));
    chunk.at = far;
    return chunk;
}

@fragment
fn overview_fragment(whole: Chunk) -> @location(0) vec4f {
    let edge = whole.where_is.z;
    let detail = texels_in_a_pixel(whole.at * f32(edge) * whole.art_size);
    let place = clamp(vec2i(whole.at), vec2i(0), lattice.along - 1);
    let row = lattice.rows[place.y * lattice.along.x + place.x];
    if row < 0 {
        discard;
    }
    var chunk = whole;
    chunk.at = (whole.at - vec2f(place)) * f32(edge);
    chunk.where_is.x = (u32(row) >> 13u) * edge * edge;
    chunk.where_is.y = u32(row) & 8191u;
    return chunk_color(chunk, detail);
}

// Baked flat layers. The chunks' pictures are bound as `cell_colors`, and `lattice.rows` has the corner of each.

@vertex
fn bake_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> Chunk {
    var chunk = chunk_corner(vertex, instance);
    chunk.position = vec4f(vec2f(vec2u(vertex & 1u, vertex >> 1u)) * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0);
    chunk.color = vec4f(1.0);
    return chunk;
}

struct Baked {
    @builtin(position) position: vec4f,
    @location(0) at: vec2f,  // in cells
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) where_is: vec4f,  // its corner, the texels across a cell, its last texel
    @location(3) @interpolate(flat) texel_size: vec2f,
}

@vertex
fn baked_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> Baked {
    let chunk = chunk_corner(vertex, instance);
    let corner = lattice.rows[instance.picture];
    let art = chunk.art_size.x;
    let where_is = vec4f(f32(corner & 0xffff) + 0.5, f32(corner >> 16u) + 0.5, art, f32(chunk.where_is.z) * art - 1.0);
    return Baked(chunk.position, chunk.at, chunk.color, where_is, 1.0 / vec2f(textureDimensions(cell_colors)));
}

@fragment
fn baked_fragment(baked: Baked) -> @location(0) vec4f {
    let inside = clamp(floor(baked.at * baked.where_is.z), vec2f(0.0), baked.where_is.ww);
    // In software, a sampler is a little quicker than a load.
    return textureSampleLevel(cell_colors, nearest, (baked.where_is.xy + inside) * baked.texel_size, 0.0) * baked.color;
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
