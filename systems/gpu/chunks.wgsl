// Flat layers

struct Chunk {
    @builtin(position) position: vec4f,
    @location(0) at: vec2f,  // in cells
    @location(1) @interpolate(flat) color: vec4f,
    @location(2) @interpolate(flat) art_size: vec2f,
    @location(3) @interpolate(flat) where_is: vec4u,  // its first cell's x and y, its edge, the first quad
    @location(4) @interpolate(flat) flags: u32,
}

@vertex
fn chunk_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> Chunk {
    return chunk_corner(vertex, instance);
}

fn chunk_corner(vertex: u32, instance: Instance) -> Chunk {
    let appearance = appearances[instance.appearance];
    let edge = (appearance.flags >> 8u) & 255u;
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u));
    return Chunk(
        to_clip(appearance.offset, appearance.axes * (instance.place + corner), appearance.flags),
        corner * f32(edge),
        appearance.color,
        appearance.art_size,
        vec4u((instance.quad >> 13u) * edge * edge, instance.quad & 8191u, edge, appearance.first_quad),
        appearance.flags,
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
    let number = chunk.where_is.w + (code & QUAD);
    let packed = textureLoad(corners, vec2i(vec2u(number & 1023u, number >> 10u)), 0).x;

    var inside = chunk.at - cell;
    inside = select(inside, NEARLY_ONE - inside, (vec2u(packed) & vec2u(1u << 29u, 1u << 30u)) != vec2u(0u));
    inside = select(inside, inside.yx, (packed >> 31u) != 0u);
    var corner = vec2f(vec2u(packed, packed >> 13u) & vec2u(8191u));
    var page = (packed >> 26u) & 7u;
    var color = chunk.color * f32((code & QUAD) != 0u);
    var image = vec4f(0.0);
    if STYLED {
        image = quads[number].image;
        page = quads[number].page;
        color *= quads[number].color;
        let animation = quads[number].animation;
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
    if CUTS && (code & QUAD) == 0u {
        discard;
    }
    inside *= chunk.art_size;
    if !(LINEAR || FANCY || CUSTOM || LIT) {
        // A tile starts on a whole texel, so it needs less than `shade` does, which a software adapter feels.
        return color * texel(corner + clamp(floor(inside), vec2f(0.0), ceil(chunk.art_size) - 1.0), page);
    }
    sampling = Sampling(vec4f(corner, chunk.art_size), image, page, LINEAR, detail);
    return shade(select(floor(inside), inside, LINEAR || FANCY || CUSTOM), color, chunk.position.xy, chunk.flags);
}

// Flat layers from far away: one quad, `lattice.along` chunks in size, whose pixels look their chunks up too

@vertex
fn overview_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> Chunk {
    let far = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * vec2f(lattice.along);
    var chunk = chunk_corner(0u, Instance(instance.place + far, 0u, instance.appearance));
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
    let corner = lattice.rows[instance.quad];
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
