// What the editor draws in and over its 3D view. LINES and TRIANGLES are placed in pixels from the top left.
// COPY shows `scene` in a rectangle, OUTLINE draws round what is in `scene_depth`, and GRID marks the ground.

VARYING vec4 place;
VARYING vec4 shade;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
#ifndef GRID
layout(location = 1) in vec4 given;
#endif
#ifdef LINES
layout(location = 2) in float radius;
layout(location = 3) in vec4 colour;
#endif

void put(vec2 at) {
    gl_Position = vec4((at / picture_size * 2.0 - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}

void main() {
    place = shade = vec4(0.0);
#if defined(GRID)
    vec3 ground = vec3(eye.x, 0.0, eye.z) + vec3(corner.x - 0.5, 0.0, corner.y - 0.5) * (200.0 + 40.0 * abs(eye.y));
    gl_Position = world_to_clip * vec4(ground.x, -0.002 - 0.0002 * abs(eye.y), ground.z, 1.0);
    place = vec4(ground.xz, corner * 2.0 - 1.0);
#elif defined(LINES)
    float span = distance(given.xy, given.zw);
    vec2 along = span > 0.001 ? (given.zw - given.xy) / span : vec2(1.0, 0.0);
    vec2 own = (corner * 2.0 - 1.0) * (radius + 1.0) + vec2(corner.x * span, 0.0);
    put(given.xy + own.x * along + own.y * vec2(-along.y, along.x));
    place = vec4(own, span, radius);
    shade = colour;
#elif defined(TRIANGLES)
    put(corner);
    shade = given;
#else
    put(given.xy + corner * given.zw);
    place = vec4(corner.x, 1.0 - corner.y, ui_scale / given.zw);
#endif
}
#else
uniform sampler2D scene;
uniform sampler2D scene_depth;

// How much of this pixel lies on a line of a grid, on each axis. Lines fade out before they crowd together.
vec2 ruled(vec2 metres, float spacing) {
    vec2 width = fwidth(metres) / spacing;
    vec2 off = abs(fract(metres / spacing + 0.5) - 0.5) / width;
    return clamp(1.0 - off, 0.0, 1.0) * clamp(1.2 - width * 6.0, 0.0, 1.0);
}

float depth_at(float x, float y) {
    return textureLod(scene_depth, place.xy + place.zw * vec2(x, y), 0.0).r;
}

void main() {
#if defined(GRID)
    vec2 lines = max(max(ruled(place.xy, 1.0) * 0.3, ruled(place.xy, 10.0) * 0.6), ruled(place.xy, 100.0) * 0.6);
    vec2 axes = clamp(1.5 - abs(place.xy) / fwidth(place.xy), 0.0, 1.0);
    vec3 colour = mix(vec3(0.2, 0.22, 0.26), vec3(0.62, 0.66, 0.72), max(lines.x, lines.y));
    colour = mix(mix(colour, vec3(0.25, 0.5, 0.95), axes.x), vec3(0.9, 0.3, 0.32), axes.y);
    float opacity = max(0.8 * step(0.0, eye.y), max(max(lines.x, lines.y), max(axes.x, axes.y)));
    pixel = vec4(colour, opacity * clamp(1.6 - 1.6 * length(place.zw), 0.0, 1.0));
#elif defined(LINES)
    float off = length(vec2(place.x - clamp(place.x, 0.0, place.z), place.y));
    pixel = vec4(shade.rgb, shade.a * clamp(place.w + 0.5 - off, 0.0, 1.0));
#elif defined(TRIANGLES)
    pixel = shade;
#elif defined(OUTLINE)
    float around = min(min(depth_at(2.0, 2.0), depth_at(-2.0, 2.0)), min(depth_at(2.0, -2.0), depth_at(-2.0, -2.0)));
    pixel = vec4(1.0, 0.62, 0.1, around < 1.0 && depth_at(0.0, 0.0) == 1.0 ? 1.0 : 0.0);
#else
    pixel = vec4(textureLod(scene, place.xy, 0.0).rgb, 1.0);
#endif
}
#endif
