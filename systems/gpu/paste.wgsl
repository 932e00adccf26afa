// Copies a camera's picture into a page. Blending left its colours multiplied by alpha, and a page's are not.

@group(0) @binding(0) var picture: texture_2d<f32>;

struct Vertex {
    @builtin(position) position: vec4f,
    @location(0) share: vec2f,
}

@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> Vertex {
    let share = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0;
    return Vertex(vec4f(share * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), share);
}

@fragment
fn paste(input: Vertex) -> @location(0) vec4f {
    let color = textureLoad(picture, vec2i(input.share * vec2f(textureDimensions(picture))), 0);
    return vec4f(color.rgb / max(color.a, 1e-6), color.a);
}
