// Buildings and ground. A texel's alpha marks glass.
// CRACKS costs a second texture read, so only chunks with damage are drawn with it. FALLING is for a collapse.
// At `low`, the ground has BAKED_SHADOWS and buildings have DARK_BASES.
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
VARYING vec3 from_eye;
#endif
#ifdef PER_PIXEL
FACE vec3 tint;
#endif
#ifdef BAKED_SHADOWS
uniform sampler2DShadow sun_depth;
VARYING vec3 baked_place;
flat VARYING vec3 shade;
#endif
#ifdef DARK_BASES
VARYING float base_light;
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
    from_eye = place - eye;
#endif
    vec3 paint = mix(tint_and_cracks.rgb, key_and_tile.rgb, colour_by_type) / 255.0;
#ifdef PER_PIXEL
    tint = paint;
#else
    vertex_light *= paint;
#endif
#ifdef BAKED_SHADOWS
    baked_place = (world_to_sun * vec4(place, 1.0)).xyz * 0.5 + 0.5;
    vec3 ambient = ambient_light(normal, 1.0);
    // Paler than a true one, since whatever stands in it stays in full light. It fades as the sun sets.
    float strength = 0.7 * smoothstep(0.15, 0.22, to_sun.y);
    shade = mix(vec3(1.0), displayed(ambient / (ambient + direct_light(normal, 1.0))), strength);
#endif
#ifdef DARK_BASES
    base_light = normal_and_sunlit.w > 0.5 && abs(normal.y) < 0.5 ? 0.68 + 0.17 * place.y : 1.0;
#endif
#ifdef CRACKS
    crack_stage = vec3(equal(ivec3(tint_and_cracks.w), ivec3(1, 2, 3)));
#endif
}
#else
#ifdef NIGHT
// Interior mapping: how bright a room is where a ray meets it. `place` is from 0 to 1 within the room.
vec3 room_seen(vec3 place, vec3 way, float room) {
    vec3 reach = (step(0.0, way) - place) / way;
    float nearest = min(min(reach.x, reach.z), reach.y);
    vec3 met = place + way * nearest;
    vec3 from_lamp = met - vec3(0.5, 0.92, 0.5);
    float light = 0.5 + 0.42 / (0.16 + 2.2 * dot(from_lamp, from_lamp));
    float along = abs((reach.x < reach.z ? met.z : met.x) - 0.3 - 0.4 * fract(room * 173.0));
    float is_furniture = step(met.y, 0.24 + 0.42 * step(0.7, fract(room * 311.0))) * step(along, 0.2);
    float is_picture = step(abs(met.y - 0.6), 0.09) * step(along, 0.12);
    vec3 paper = mix(vec3(1.0), vec3(0.8, 0.9, 0.85), fract(room * 53.0)) * (reach.x < reach.z ? 0.72 : 1.0);
    vec3 wall = mix(mix(paper, vec3(0.22, 0.4, 0.62), is_picture), vec3(0.26, 0.17, 0.13), is_furniture);
    return (reach.y > nearest ? wall : way.y > 0.0 ? vec3(0.8) : vec3(0.62, 0.46, 0.34)) * light;
}

// Each room has its own hour for switching on, and its own lamp. `ground_map.py` lights the street before the same ones.
vec3 window_light(inout vec4 texel) {
    vec3 rooms_per_metre = rooms_per_metre_and_share_lit.xyx;
    vec3 place = (world_place - normal_and_outdoors.xyz * 0.1) * rooms_per_metre;
    float room = hash(floor(place));
    float glass = step(room, rooms_per_metre_and_share_lit.z) * texel.a;
    vec3 lamp = mix(vec3(1.25, 0.62, 0.2), vec3(1.0, 0.8, 0.48), fract(room * 37.0)) * (0.6 + 0.4 * fract(room * 91.0));
    texel *= 1.0 - glass;
    return lamp * glass * room_seen(fract(place), from_eye * rooms_per_metre + 1e-5, room);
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
    if (BY_TYPE) texel = vec4(vec3(0.55 + 0.45 * texel.g), 0.0);
#endif
#ifdef CRACKS
    if (CRACKS) texel.rgb *= 1.0 - dot(1.0 - texture(tiles, vec3(tile_place, 0.0)).rgb, crack_stage);
#endif
#ifdef BAKED_SHADOWS
    texel.rgb *= mix(shade, vec3(1.0), texture(sun_depth, baked_place));
#endif
#ifdef DARK_BASES
    texel.rgb *= min(base_light, 1.0);
#endif
    vec3 glow = vec3(0.0);
#if defined(NIGHT) && !defined(GROUND) && !defined(PLAIN)
    if (NIGHT) glow = window_light(texel);
#endif
#ifdef PER_PIXEL
    texel.rgb *= tint;
#endif
#if defined(NIGHT) && defined(GROUND)
    // Kerbs and paint would otherwise seem to glow, under a lamp that is bright enough to show the asphalt.
    texel.rgb *= 1.0 - 0.3 * map_place_and_lamps.z * texel.g;
#endif
    pixel = vec4(mix(shaded(texel.rgb, glow), air * vec3(0.86, 0.95, 1.03), texel.a * sheen), 1.0);
#endif
}
#endif
