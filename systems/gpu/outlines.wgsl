// Anti-aliased shapes: how much of a pixel one covers. canvas/outlines.py says what their quads hold.

const SHORTEST_RUN = 4u;
const PIXEL_RADIUS = 0.7072;
const UNSEEN = 0.002;  // pixels: a bend this slight changes no colour

// A corner of a patch, from 0 to 1, moved out far enough to take in every pixel that the patch touches.
fn grown_corner(corner: vec2f, sides: mat2x2f, inner_sides: u32) -> vec2f {
    let across = abs(sides[0]);
    let down = abs(sides[1]);
    let reach = 0.6 * vec2f(down.x + down.y, across.x + across.y) / max(abs(determinant(sides)), 1e-12);
    let bits = select(vec2u(1u, 2u), vec2u(4u, 8u), corner > vec2f(0.5));
    return corner + select(vec2f(0.0), reach * (2.0 * corner - 1.0), (vec2u(inner_sides) & bits) == vec2u(0u));
}

// The signed area of the pixel around zero that lies left of an edge. An outline's edges add up to what it encloses.
fn area_left_of(start: vec2f, end: vec2f) -> f32 {
    let ys = clamp(vec2f(start.y, end.y), vec2f(-0.5), vec2f(0.5));
    if ys.x == ys.y {
        return 0.0;
    }
    let xs = start.x + (end.x - start.x) * ((ys - start.y) / (end.y - start.y)) + 0.5;
    let low = min(xs.x, xs.y);
    let high = max(xs.x, xs.y);
    let inside = saturate(vec2f(low, high));
    var width = (inside.x + inside.y) / 2.0;
    if high - low > 0.0001 {
        width = ((inside.y - inside.x) * width + max(high - max(low, 1.0), 0.0)) / (high - low);
    }
    return width * (ys.y - ys.x);
}

fn distance_to_edge(start: vec2f, end: vec2f) -> f32 {
    let edge = end - start;
    return length(start + edge * saturate(-dot(start, edge) / max(dot(edge, edge), 1e-12)));
}

// `origin` is the shape's zero as seen from the pixel. A run of edges that keeps clear of the pixel counts as one edge,
// so the work grows with the logarithm of the count of points.
fn outline_cover(first: u32, to_screen: mat2x2f, origin: vec2f) -> f32 {
    let count = u32(quads[first].region.z);
    let stretch = length(vec4f(to_screen[0], to_screen[1]));
    let longest_run = 1u << firstLeadingBit(max(count, 2u) - 1u);
    var start = origin + to_screen * quads[first].centre;
    var area = 0.0;
    var at = 0u;
    var run = longest_run;
    while at < count {
        run = select(run, 1u, run < SHORTEST_RUN);
        let end = origin + to_screen * quads[first + select(at + run, 0u, at + run >= count)].centre;
        let middle = at + run / 2u;
        let stray = stretch * quads[first + min(middle, count - 1u)].region.z;
        let is_clear = stray < UNSEEN || distance_to_edge(start, end) > stray + PIXEL_RADIUS;
        if run == 1u || (middle < count && is_clear) {
            area += area_left_of(start, end);
            start = end;
            at += run;
            run = 1u << firstTrailingBit(at);
        } else {
            run /= 2u;
        }
    }
    return min(abs(area), 1.0);
}

// `depth` is how far the pixel's centre lies inside a straight edge.
fn half_plane_cover(depth: f32, normal: vec2f) -> f32 {
    let wide = max(abs(normal.x), abs(normal.y));
    let narrow = max(min(abs(normal.x), abs(normal.y)), 1e-6);
    let to_corner = max((wide + narrow) / 2.0 - abs(depth), 0.0);
    let beyond = select(0.5 - abs(depth) / wide, to_corner * to_corner / (2.0 * wide * narrow), to_corner < narrow);
    return select(beyond, 1.0 - beyond, depth > 0.0);
}

// `sides` takes a disc of radius 1 to the screen, and `away` is the pixel from its centre.
fn ring_cover(sides: mat2x2f, away: vec2f, hole: f32) -> f32 {
    let area = determinant(sides);
    let to_disc = mat2x2f(sides[1].y, -sides[0].y, -sides[1].x, sides[0].x) * (1.0 / area);
    let at = to_disc * away + vec2f(1e-9, 0.0);
    let slope = normalize(at) * to_disc;
    let radii = vec2f(1.0, hole);
    let depths = (radii - length(at)) / length(slope);
    let covers = vec2f(half_plane_cover(depths.x, normalize(slope)), half_plane_cover(depths.y, normalize(slope)));
    // A disc that is smaller than a pixel covers no more of it than its own area.
    let limited = min(covers, 3.1416 * radii * radii * abs(area));
    return limited.x - limited.y;
}
