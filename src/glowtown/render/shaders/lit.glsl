// Lighting, for whatever stands in the world. A vertex calls `place_vertex`, and a fragment calls `shaded`.
//
// A pass defines DEPTH (only depth is wanted), SHADOWS (and ambient occlusion), NIGHT and LIGHTS.
// A software renderer pays for every fragment, so with none of them the vertices do all the work. They do it too for
// SMALL things in a COARSE pass. POOLED things take their lamplight and point lights from `pools.glsl`.
// Even reading `Frame` costs it more than a varying does, so the vertices hand on whatever they can.

#if defined(SHADOWS) || defined(POOLED) || defined(OWN_NORMAL) || (defined(NIGHT) || defined(LIGHTS)) && !(defined(SMALL) && defined(COARSE))
#define PER_PIXEL
#endif

// What is the same all over a face of something FACETED needn't be interpolated.
#ifdef FACETED
#define FACE flat VARYING
#else
#define FACE VARYING
#endif

const float BRIGHTEST_POOL = 6.0;

VARYING float haze;
flat VARYING vec3 air;
#ifdef PER_PIXEL
VARYING vec3 world_place;
FACE vec4 normal_and_outdoors;
FACE vec3 vertex_ambient;
FACE vec3 vertex_sun;
VARYING vec3 map_place_and_lamps;
#else
FACE vec3 vertex_light;
#endif
#ifdef SHADOWS
VARYING vec3 sun_place;
#endif
#ifdef POOLED
flat VARYING vec2 pixel_share;
#endif

uniform sampler2DArray ground_map;  // from above: how built-up it is, lamplight, the height of the roofs, and windows' light

vec3 ambient_light(vec3 normal, float outdoors) {
    vec3 room = (vec3(0.66, 0.63, 0.58) + dot(normal, vec3(0.05, 0.1, 0.04)) + 0.16 * max(abs(normal.z), abs(normal.y))) * mix(vec3(1.0), vec3(0.5, 0.36, 0.22), night);
    return mix(room, mix(ground_light, sky_light, normal.y * 0.5 + 0.5), outdoors);
}

vec3 direct_light(vec3 normal, float outdoors) {
    return sun_light * max(dot(normal, to_sun), 0.0) * outdoors;
}

// There is at least one. A software renderer would go once more round a loop that tested first.
vec3 point_lights(vec3 place, vec3 normal) {
    vec3 sum = vec3(0.0);
    int index = 0, count = int(light_count);
    do {
        vec4 position_and_reach = lights[2 * index];
        vec3 way = (position_and_reach.xyz - place) / position_and_reach.w;
        float squared = dot(way, way);
        float left = max(1.0 - squared, 0.0);
        float facing = max(dot(normal, way) * inversesqrt(squared + 1e-6) * 0.85 + 0.15, 0.0);
        sum += lights[2 * index + 1].rgb * (4.0 * left * left * facing / (1.0 + 8.0 * squared));
    } while (++index < count);
    return sum;
}

// From street lamps and point lights. `spot` is as `map_place_and_lamps` is.
vec3 added_light(vec3 place, vec3 normal, vec3 spot) {
    vec3 light = vec3(0.0);
#ifdef NIGHT
    if (NIGHT) {
        vec2 pool = textureLod(ground_map, vec3(spot.xy, 0.0), 0.0).ga;
        pool *= pool * clamp(vec2(1.35, 1.0) - place.y * vec2(0.2, 0.36), 0.0, 1.0) * spot.z;
        light = vec3(2.6, 1.65, 0.72) * pool.x + vec3(1.3, 0.72, 0.25) * (pool.y * max(normal.y, 0.12));
    }
#endif
#ifdef LIGHTS
    if (LIGHTS) light += point_lights(place, normal);
#endif
    return light;
}

#ifndef VERTEX
vec3 hazed(vec3 colour, float depth) {
    float thickness = max(depth, 0.0);
    return mix(air, colour, 1.0 / (1.0 + thickness + thickness * thickness));
}
#endif

#ifdef VERTEX
// Turns the rows of a matrix that has no rotation, so that +Z faces the viewer and +Y is up in the picture.
void face_camera(inout vec4 x, inout vec4 y, inout vec4 z) {
    vec3 scale = vec3(x.x, y.y, z.z);
    mat3 rows = transpose(mat3(normalize(view_right), normalize(view_up), -view_forward));
    x.xyz = rows[0] * scale;
    y.xyz = rows[1] * scale;
    z.xyz = rows[2] * scale;
}

void place_vertex(vec3 place, vec3 normal, float outdoors) {
    gl_Position = world_to_clip * vec4(place, 1.0);
    haze = (gl_Position.w - haze_start) * haze_per_metre;
    air = horizon;
    vec3 spot = vec3((place.xz + normal.xz * 0.8) * metres_to_map, outdoors * night);
#ifdef PER_PIXEL
    world_place = place;
    normal_and_outdoors = vec4(normal, outdoors);
    vertex_ambient = ambient_light(normal, outdoors);
    vertex_sun = direct_light(normal, outdoors);
    map_place_and_lamps = spot;
#else
    vertex_light = displayed(ambient_light(normal, outdoors) + direct_light(normal, outdoors) + added_light(place, normal, spot));
#endif
#ifdef POOLED
    pixel_share = 1.0 / picture_size;
#endif
#ifdef SHADOWS
    // Looked up a little off the surface, which would otherwise shade itself.
    sun_place = (world_to_sun * vec4(place + (normal * 1.1 + to_sun * 0.6) * shadow_texel_metres, 1.0)).xyz * 0.5 + 0.5;
#endif
}

#elif defined(PER_PIXEL)
uniform sampler2D pools;

#ifdef SHADOWS
uniform sampler2DShadow sun_depth;

float sunshine() {
    vec2 off_centre = abs(sun_place.xy - 0.5);
    return max(texture(sun_depth, sun_place), clamp(max(off_centre.x, off_centre.y) * 20.0 - 9.0, 0.0, 1.0));
}
#endif

// `colour` is as displayed in full light, and `glow` is linear.
vec3 lit(vec3 colour, vec3 glow, vec3 normal, vec3 light, vec3 sun) {
#ifdef SHADOWS
    if (SHADOWS) {
        vec3 around = textureLod(ground_map, vec3(map_place_and_lamps.xy, 0.0), 0.0).rgb;
        float beside_wall = mix(1.0 - around.r, around.r, normal_and_outdoors.w);
        float at_base = beside_wall / (1.0 + 0.6 * world_place.y * world_place.y);
        float in_corner = max(beside_wall - 0.3, 0.0) * clamp((around.b * 255.0 - world_place.y) * 0.4 - 0.4, 0.0, 1.0);
        float open = max(1.0 - 1.1 * at_base - 1.3 * in_corner * (1.0 - abs(normal.y)), 0.4);
        light *= open;
        sun *= sunshine() * (0.6 + 0.4 * open);
    }
#endif
    light += sun;
#ifdef POOLED
    vec3 pool = textureLod(pools, gl_FragCoord.xy * pixel_share, 0.0).rgb;
    light += pool * pool * (BRIGHTEST_POOL * max(normal.y, 0.35));
#else
    light += added_light(world_place, normal, map_place_and_lamps);
#endif
#ifdef COARSE
    return hazed(displayed(min(colour * colour * light + glow, 1.0)), haze);
#else
    return hazed(tone_mapped(colour * colour * light + glow), haze);
#endif
}

vec3 shaded_facing(vec3 colour, vec3 glow, vec3 normal) {
    return lit(colour, glow, normal, ambient_light(normal, 1.0), direct_light(normal, 1.0));
}

vec3 shaded(vec3 colour, vec3 glow) {
    return lit(colour, glow, normal_and_outdoors.xyz, vertex_ambient, vertex_sun);
}

#else
vec3 shaded(vec3 colour, vec3 glow) {
    colour *= vertex_light;
#ifdef NIGHT
    return hazed(displayed(min(colour * colour + glow, 1.0)), haze);
#else
    return hazed(max(colour, displayed(glow)), haze);
#endif
}
#endif
