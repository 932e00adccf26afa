// A pixel's colour: sampling, the material and the lights

fn texel(at: vec2f, page: u32) -> vec4f {
    return textureLoad(pages, vec2i(at), i32(page & 7u), 0);
}

// Samples never leave the region, so no neighbour bleeds in and textures need no padding.
// `inside` is in texels from the region's corner. That corner is added last, so that a texture's place in the pages,
// which differs from one renderer to another, changes no rounding.
fn sample_region(inside: vec2f, region: vec4f, page: u32, linear: bool) -> vec4f {
    let corner = floor(region.xy);
    let high = ceil(region.xy + region.zw) - corner - 0.5;
    let at = clamp(inside + (region.xy - corner), vec2f(0.5), high);
    if (LINEAR || FANCY || LIT) && linear {
        let before = floor(at - 0.5) + 0.5;
        let near = corner + before;
        let far = corner + min(before + 1.0, high);
        let share = at - before;
        let top = mix(texel(near, page), texel(vec2f(far.x, near.y), page), share.x);
        let bottom = mix(texel(vec2f(near.x, far.y), page), texel(far, page), share.x);
        return mix(top, bottom, share.y);
    }
    return texel(corner + floor(at), page);
}

fn texels_in_a_pixel(at: vec2f) -> f32 {
    if FANCY {
        return max(length(dpdx(at)), length(dpdy(at)));
    }
    return 1.0;
}

// Each mipmap level lies under the one before, down the right side of its image.
fn sample_level(inside: vec2f, region: vec4f, level: u32) -> vec4f {
    let image = sampling.image;
    var corner = image.xy + vec2f(select(0.0, image.z, level > 0u), 0.0);
    for (var above = 1u; above < level; above += 1u) {
        corner.y += f32(max(u32(image.w) >> above, 1u));
    }
    let scale = vec2f(max(vec2u(image.zw) >> vec2u(level), vec2u(1u))) / image.zw;
    let low = ceil((region.xy - image.xy) * scale - 0.001);
    let size = max(floor((region.xy + region.zw - image.xy) * scale + 0.001) - low, vec2f(1.0));
    let at = (region.xy - image.xy + inside) * scale - low;
    return sample_region(at, vec4f(corner + low, size), sampling.page, sampling.linear);
}

// `inside` is in texels from the region's corner.
fn sample_texels(inside: vec2f) -> vec4f {
    var region = sampling.region;
    var at = inside;
    if FANCY {
        let wrap = (sampling.page >> 4u) & 3u;
        let image = sampling.image;
        if wrap != 0u && (any(region.xy < image.xy) || any(region.xy + region.zw > image.xy + image.zw)) {
            let turns = (region.xy - image.xy + inside) / image.zw;
            at = image.zw * select(fract(turns), 1.0 - abs(1.0 - 2.0 * fract(turns / 2.0)), wrap == 2u);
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
            glow = sample_region((at + 1.0) / 2.0 * light.region.zw, light.region, light.page, true);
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
