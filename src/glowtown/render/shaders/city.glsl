// Buildings and ground. A texel's alpha marks glass.
// CRACKS costs a second texture read, so only chunks with damage are drawn with it. FALLING is for a collapse.
// GROUND has no windows to light. What is PLAIN is too far off to show more than its texture's mean colour.

uniform sampler2DArray tiles;

VARYING float sheen;
#ifdef PLAIN
flat VARYING vec4 mean_texel;
#else
VARYING vec2 tile_place;
flat VARYING float tile;
#endif
#ifdef NIGHT
flat VARYING vec3 rooms_per_metre_and_share_lit;
#endif
#ifdef PER_PIXEL
FACE vec3 tint;
#endif
#ifdef CRACKS
flat VARYING vec3 crack_stage;
#endif

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 normal_and_sunlit;
layout(location = 3) in vec4 tint_and_cracks;
layout(location = 4) in vec4 key_and_tile;

void main() {
    vec3 place = position;
    vec3 normal = normal_and_sunlit.xyz / 127.0;
#ifdef FALLING
    fall(place, normal);
#endif
    place_vertex(place, normal, normal_and_sunlit.w);
    float grazing = 1.0 - abs(dot(normal, normalize(eye - place)));
    sheen = 0.04 + 0.36 * grazing * grazing * grazing;
#ifdef PLAIN
    mean_texel = textureLod(tiles, vec3(0.5, 0.5, key_and_tile.w), 16.0);
#else
    tile_place = uv, tile = key_and_tile.w;
#endif
#ifdef NIGHT
    float share_lit = abs(normal.y) > 0.5 ? -1.0 : 0.42 * sqrt(map_place_and_lamps.z) - 1e-6;
    rooms_per_metre_and_share_lit = vec3(1.0 / cell_metres, 1.0 / floor_metres, share_lit);
#endif
    vec3 paint = mix(tint_and_cracks.rgb, key_and_tile.rgb, colour_by_type) / 255.0;
#ifdef PER_PIXEL
    tint = paint;
#else
    vertex_light *= paint;
#endif
#ifdef CRACKS
    crack_stage = vec3(equal(ivec3(tint_and_cracks.w), ivec3(1, 2, 3)));
#endif
}
#else
#ifdef NIGHT
// Each room has its own hour for switching on, and its own lamp.
vec3 window_light(vec4 texel) {
    float room = hash(floor((world_place - normal_and_outdoors.xyz * 0.5) * rooms_per_metre_and_share_lit.xyx));
    float is_on = step(room, rooms_per_metre_and_share_lit.z);
    vec3 lamp = mix(vec3(1.2, 0.52, 0.13), vec3(0.95, 0.7, 0.34), fract(room * 37.0));
    return lamp * (is_on * texel.a * (0.45 + 0.55 * fract(room * 91.0)) * (0.55 + texel.g));
}
#endif

void main() {
#ifdef FALLING
    if (has_sunk()) discard;
#endif
#ifndef DEPTH
#ifdef PLAIN
    vec4 texel = mean_texel;
#else
    vec4 texel = texture(tiles, vec3(tile_place, tile));
#endif
#ifdef BY_TYPE
    texel = vec4(vec3(0.55 + 0.45 * texel.g), 0.0);
#endif
#ifdef CRACKS
    texel.rgb *= 1.0 - dot(1.0 - texture(tiles, vec3(tile_place, 0.0)).rgb, crack_stage);
#endif
    vec3 glow = vec3(0.0);
#if defined(NIGHT) && !defined(GROUND) && !defined(PLAIN)
    glow = window_light(texel);
#endif
#ifdef PER_PIXEL
    texel.rgb *= tint;
#endif
    pixel = vec4(mix(shaded(texel.rgb, glow), air * vec3(0.86, 0.95, 1.03), texel.a * sheen), 1.0);
#endif
}
#endif
