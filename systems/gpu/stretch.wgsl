// Copies a picture onto a rectangle of the target without smoothing. The rest is black.

@group(0) @binding(0) var picture: texture_2d<f32>;
@group(0) @binding(1) var<uniform> onto: vec4f;

@vertex
fn cover(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn stretch(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let share = (pixel.xy - onto.xy) / onto.zw;
    if any(share < vec2f(0.0)) || any(share >= vec2f(1.0)) {
        return vec4f(0.0, 0.0, 0.0, 1.0);
    }
    return textureLoad(picture, vec2i(share * vec2f(textureDimensions(picture))), 0);
}
