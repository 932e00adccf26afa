// Particles: one instance for an emitter, and six vertices for each particle. canvas/particles.pyx writes the rows.

const HEADER_ROWS = 11u;
const RAMP_INTERVALS = 128u;
const SEED_BITS = 22u;
const FULL_TURN = 6.2831853;
const EMITTER_ALIGNS = 1u;
const EMITTER_LOOPS = 2u;
const EMITTER_REVERSED = 4u;
// What a particle draws a random number for. The first five are shared with the CPU.
const FOR_LIFETIME = 0u;
const FOR_POINT = 1u;
const FOR_ANGLE = 16u;
const FOR_SPIN = 17u;
const FOR_SCALE = 18u;
const FOR_HUE = 19u;
const FOR_ANIM_SPEED = 20u;
const FOR_ANIM_OFFSET = 21u;
const FOR_TINT = 22u;

fn particle_floats(row: u32) -> vec4f {
    return bitcast<vec4f>(particles[row]);
}

fn particle_hash(seed: u32, purpose: u32) -> u32 {
    var bits = seed + purpose * 0x9e3779b9u;
    bits = (bits ^ (bits >> 16u)) * 0x85ebca6bu;
    bits = (bits ^ (bits >> 13u)) * 0xc2b2ae35u;
    return bits ^ (bits >> 16u);
}

fn particle_chance(seed: u32, purpose: u32) -> f32 {
    return f32(particle_hash(seed, purpose) >> 8u) / 16777216.0;
}

// A table's value at `life`, from 0 to 1. With no table it is 1.
fn ramp_at(table: u32, life: f32) -> vec4f {
    if table == 0u {
        return vec4f(1.0);
    }
    let place = life * f32(RAMP_INTERVALS);
    let before = min(u32(place), RAMP_INTERVALS - 1u);
    return mix(particle_floats(table + before), particle_floats(table + before + 1u), place - f32(before));
}

fn particle_value(ends: vec2f, table: u32, seed: u32, purpose: u32, life: f32) -> f32 {
    return (ends.x + (ends.y - ends.x) * particle_chance(seed, purpose)) * ramp_at(table, life).x;
}

// Turns a colour from red towards green, about the grey axis of the YIQ space, which keeps its brightness.
fn hue_turned(color: vec3f, turns: f32) -> vec3f {
    let grey = dot(color, vec3f(0.299, 0.587, 0.114));
    let quarter_back = color * mat3x3f(0.168, 0.330, -0.497, -0.328, 0.035, 0.292, 1.250, -1.050, -0.203);
    return max(grey + (color - grey) * cos(turns * FULL_TURN) - quarter_back * sin(turns * FULL_TURN), vec3f());
}

fn particle_color(header: u32, seed: u32, life: f32) -> vec4f {
    let tables = particles[header + 10u];
    var color = particle_floats(header + 2u) * ramp_at(tables.x, life);
    let hue = particle_value(particle_floats(header + 5u).zw, particles[header + 8u].w, seed, FOR_HUE, life);
    if hue != 0.0 {
        color = vec4f(hue_turned(color.rgb, hue), color.a);
    }
    if tables.w != 0u {
        color *= particle_floats(tables.z + particle_hash(seed, FOR_POINT) % tables.w);
    }
    return color * ramp_at(tables.y, particle_chance(seed, FOR_TINT));
}

// The column and the row of the frame that a particle shows.
fn particle_frame(header: u32, seed: u32, life: f32) -> vec2f {
    let grid = particles[header + 7u];
    let frames = grid.x * grid.y;
    if frames == 1u {
        return vec2f();
    }
    let ranges = particle_floats(header + 6u);
    let tables = particles[header + 9u];
    let start = particle_value(ranges.zw, tables.w, seed, FOR_ANIM_OFFSET, life);
    let played = start + life * particle_value(ranges.xy, tables.z, seed, FOR_ANIM_SPEED, life);
    let share = select(saturate(played), fract(played), (grid.z & EMITTER_LOOPS) != 0u);
    let frame = min(u32(share * f32(frames)), frames - 1u);
    return vec2f(vec2u(frame % grid.x, frame / grid.x));
}

// The unit vector that `heading_of` in particles.pyx stands for.
fn particle_heading(heading: u32) -> vec2f {
    let quarters = f32(heading) / f32(1u << (30u - SEED_BITS));
    let y = abs(quarters - 2.0) - 1.0;
    return normalize(vec2f((1.0 - abs(y)) * sign(2.0 - quarters), y));
}

@vertex
fn particle_vertex(@builtin(vertex_index) vertex: u32, emitter: Instance) -> QuadVertex {
    let appearance = appearances[emitter.appearance];
    let header = emitter.quad * HEADER_ROWS;
    let flags = particles[header + 7u].z;
    let first = particles[header + 7u].w;
    let speck = particles[select(first + vertex / 6u, first - vertex / 6u, (flags & EMITTER_REVERSED) != 0u)];
    let seed = speck.w & ((1u << SEED_BITS) - 1u);
    let age = bitcast<f32>(speck.z);
    let origin_and_lifetime = particle_floats(header + 1u);
    let lifetime = origin_and_lifetime.z * (1.0 - origin_and_lifetime.w * particle_chance(seed, FOR_LIFETIME));
    let life = saturate(age / lifetime);

    let tables = particles[header + 8u];
    var down = particle_heading(speck.w >> SEED_BITS);
    if (flags & EMITTER_ALIGNS) == 0u {
        let ranges = particle_floats(header + 4u);
        var angle = particle_value(ranges.xy, tables.x, seed, FOR_ANGLE, life);
        angle += age * particle_value(ranges.zw, tables.y, seed, FOR_SPIN, life);
        down = vec2f(-sin(angle), cos(angle));
    }
    let stretch = vec2f(ramp_at(particles[header + 9u].x, life).x, ramp_at(particles[header + 9u].y, life).x);
    let size = particle_value(particle_floats(header + 5u).xy, tables.z, seed, FOR_SCALE, life);

    let frame = particle_floats(header + 3u);
    let number = vertex % 6u % 3u + vertex % 6u / 3u;
    let corner = vec2f(vec2u(number & 1u, number >> 1u));
    let turn = mat2x2f(vec2f(down.y, -down.x), down);
    let local = bitcast<vec2f>(speck.xy) + turn * ((corner - 0.5) * frame.zw * size * stretch);
    let axes = particle_floats(header);
    return QuadVertex(
        to_clip(origin_and_lifetime.xy, mat2x2f(axes.xy, axes.zw) * local, appearance.flags),
        corner * frame.zw,
        vec4f(emitter.place + frame.xy + particle_frame(header, seed, life) * frame.zw, frame.zw),
        particle_color(header, seed, life) * appearance.color,
        vec2u(appearance.first_quad, appearance.flags),
        vec4f(emitter.place, appearance.art_size),
        vec4f(),
        vec2f(),
        0u,
    );
}
