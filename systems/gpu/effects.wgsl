// Screen effects: one quad over the target. In place of the pages, it is given a copy of the picture so far.

struct EffectVertex {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat) color: vec4f,
}

@vertex
fn effect_vertex(@builtin(vertex_index) vertex: u32, instance: Instance) -> EffectVertex {
    let corner = vec2f(vec2u(vertex & 1u, vertex >> 1u));
    return EffectVertex(vec4f(corner * 2.0 - 1.0, 0.0, 1.0), appearances[instance.appearance].color);
}

@fragment
fn effect_fragment(input: EffectVertex) -> @location(0) vec4f {
    let whole = vec4f(0.0, 0.0, view.size);
    sampling = Sampling(whole, whole, 0u, LINEAR, 1.0);
    let before = texel(input.position.xy, 0u);
    let after = shade(input.position.xy, vec4f(input.color.rgb, 1.0), input.position.xy, 0u);
    return mix(before, after, saturate(input.color.a));
}
