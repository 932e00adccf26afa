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
