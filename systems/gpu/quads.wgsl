// Sprites, figures and loose tiles

struct QuadVertex {
    @builtin(position) position: vec4f,
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) region: vec4f,
    @location(2) @interpolate(flat) color: vec4f,
    @location(3) @interpolate(flat) page_and_flags: vec2u,
    @location(4) @interpolate(flat) image: vec4f,
    // Of an anti-aliased shape: its axes and origin on the screen, and its first point's quad.
    @location(5) @interpolate(flat) shape_axes: vec4f,
    @location(6) @interpolate(flat) shape_origin: vec2f,
    @location(7) @interpolate(flat) first_point: u32,
}

@vertex
fn quad_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> QuadVertex {
    return quad_corner(vertex, instance);
}

fn quad_corner(vertex: u32, instance: Instance) -> QuadVertex {
    let appearance = appearances[instance.appearance];
    let number = appearance.first_quad + (instance.quad & QUAD);
    var quad = quads[number];
    if STYLED && quad.animation != 0u {
        let shown = current_step(quad.animation, instance.quad);
        quad.region = shown.region;
        quad.image = shown.image;
        quad.page = shown.page;
    }
    let form = select(0u, (quad.page >> 8u) & 7u, FANCY);
    if form == FORM_OUTLINED || form == FORM_SMOOTH_DISC {
        return smooth_corner(vertex, instance, number, form == FORM_SMOOTH_DISC);
    }
    let corner = vec2f(vec2u(vertex & 1u, select(vertex >> 1u, 0u, form == FORM_TRIANGLE && vertex == 3u)));
    let flips = 1.0 - 2.0 * vec2f(vec2u(instance.quad >> 30u, instance.quad >> 31u) & vec2u(1u));
    var local = (quad.centre + mat2x2f(quad.across, quad.down) * (corner - 0.5)) * flips;
    if (appearance.flags & FLAG_CORNERED) != 0u {
        local += (quad.across + quad.down + quad.trimmed) / 2.0;
    }
    let is_tile = (appearance.flags & FLAG_TILES) != 0u;
    let origin = select(instance.place, appearance.offset, is_tile);
    local += select(appearance.offset, instance.place, is_tile);
    let flags = appearance.flags | select(0u, FLAG_LINEAR, form == FORM_GLYPH);
    var position = to_clip(origin, appearance.axes * local, flags);
    if form == FORM_GLYPH {
        // Text starts on a whole pixel, so that its texels are the screen's.
        let start = (to_clip(origin, vec2f(0.0), flags).xy * vec2f(0.5, -0.5) + 0.5) * view.size;
        position += vec4f(screen_to_clip(floor(start + 0.501) - start).xy, 0.0, 0.0);
    }
    return QuadVertex(
        position,
        corner * quad.region.zw,
        quad.region,
        quad.color * appearance.color,
        vec2u(quad.page, flags),
        quad.image,
        vec4f(),
        vec2f(),
        0u,
    );
}

fn smooth_corner(vertex: u32, instance: Instance, number: u32, is_disc: bool) -> QuadVertex {
    let quad = quads[number];
    let appearance = appearances[instance.appearance];
    let to_screen = mat2x2f(view.x_axis, view.y_axis) * appearance.axes;
    let sides = mat2x2f(quad.across, quad.down);
    let inner_sides = select(u32(quads[number + 1u].region.w), 0u, is_disc);
    let corner = grown_corner(vec2f(vec2u(vertex & 1u, vertex >> 1u)), to_screen * sides, inner_sides);
    let local = appearance.offset + quad.centre + sides * (corner - 0.5);
    let zero = appearance.offset + select(vec2f(), quad.centre, is_disc);
    let disc = to_screen * sides * 0.5;
    return QuadVertex(
        to_clip(instance.place, appearance.axes * local, FLAG_LINEAR),
        corner * quad.region.zw,
        quad.region,
        quad.color * appearance.color,
        vec2u(quad.page, appearance.flags),
        quad.image,
        select(vec4f(to_screen[0], to_screen[1]), vec4f(disc[0], disc[1]), is_disc),
        (to_clip(instance.place, appearance.axes * zero, FLAG_LINEAR).xy * vec2f(0.5, -0.5) + 0.5) * view.size,
        number + 1u,
    );
}

@fragment
fn quad_fragment(input: QuadVertex) -> @location(0) vec4f {
    let page = input.page_and_flags.x;
    let flags = input.page_and_flags.y;
    sampling = Sampling(input.region, input.image, page, (flags & FLAG_LINEAR) != 0u, texels_in_a_pixel(input.at));
    var color = input.color;
    let form = select(0u, (page >> 8u) & 7u, FANCY);
    let hole = f32(page >> 16u) / 65535.0;
    if form == FORM_DISC {
        // Its edges fade over one pixel.
        let out = length(input.at - 0.5) / sampling.detail;
        let inner = select(1.0, clamp(out - hole * 0.5 / sampling.detail + 0.5, 0.0, 1.0), hole > 0.0);
        let cover = clamp(0.5 / sampling.detail - out + 0.5, 0.0, 1.0) * inner;
        if cover <= 0.0 {
            discard;
        }
        color.a *= cover;
    }
    if form == FORM_OUTLINED || form == FORM_SMOOTH_DISC {
        let shape_axes = mat2x2f(input.shape_axes.xy, input.shape_axes.zw);
        let away = input.position.xy - input.shape_origin;
        var cover = 0.0;
        if form == FORM_OUTLINED {
            cover = outline_cover(input.first_point, shape_axes, -away);
        } else {
            cover = ring_cover(shape_axes, away, hole);
        }
        if cover < UNSEEN {
            discard;
        }
        color.a *= cover;
    }
    return shade(input.at, color, input.position.xy, flags);
}

// Layers drawn in rows: one instance, and six vertices for each cell of the window

@vertex
fn row_vertex(@builtin(vertex_index) vertex: u32, layer: Instance) -> QuadVertex {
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
    var output = quad_corner(corner, Instance(centre, code, layer.appearance));
    if COLORED {
        output.color *= textureLoad(cell_colors, address, 0);
    }
    return output;
}
