#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
out vec4 pixel;
#endif

// `FRAME` in frame_block.py has the same fields. Lights are linear colours, and the sky's are as displayed.
layout(std140) uniform Frame {
    mat4 world_to_clip;
    vec3 eye;           float colour_by_type;
    vec3 view_right;    float haze_start;      // right and up reach the picture's edge, one metre ahead
    vec3 view_up;       float haze_per_metre;
    vec3 view_forward;  float light_count;
    vec2 picture_size;  float has_ground;      float seconds;
    vec3 to_sun;        float night;           // or to the moon; from 0 by day to 1 at night
    vec3 sun_light;     float ui_scale;
    vec3 sky_light;     float cell_metres;
    vec3 ground_light;  float floor_metres;
    vec3 zenith;        float near_plane;
    vec3 horizon;       float far_plane;
    vec2 metres_to_map; float shadow_texel_metres; float sky_fog;
    mat4 world_to_sun;
    vec4 lights[32];    // in pairs: position and reach, then colour
};

// From linear light to what is displayed. With multisampling, an edge pixel is shaded at its middle even if that lies
// outside the triangle, where a varying overshoots. So any light may be negative, and must never go straight to `sqrt`.
vec3 displayed(vec3 light) {
    return sqrt(max(light, 0.0));
}

// Likewise, but highlights roll off instead of clipping.
vec3 tone_mapped(vec3 light) {
    vec3 squared = light * light;
    return displayed(1.06 * light * inversesqrt(sqrt(1.0 + squared * squared)));
}

// A low sun sets the air round it alight.
vec3 sun_glow() {
    return sun_light * (0.34 - 0.3 * to_sun.y);
}

vec3 sky_colour(vec3 direction, vec3 low, vec3 high, vec3 sunward, vec3 glow) {
    float height = max(direction.y, 0.0);
    float toward = max(dot(direction, sunward), 0.0);
    toward *= toward * toward;
    return mix(low, high, height * 1.3 / (height + 0.35)) + glow * (toward * toward * min(height * 12.0, 1.0));
}

vec3 sky_colour(vec3 direction) {
    return sky_colour(direction, horizon, zenith, to_sun, sun_glow());
}

// Where a direction lies in a panorama, whose middle is toward -Z. It keeps `margin` clear of the top and the bottom.
vec3 panorama_spot(vec3 direction, float margin) {
    float down = clamp(acos(clamp(direction.y, -1.0, 1.0)) / 3.1415927, margin, 1.0 - margin);
    return vec3(atan(direction.x, -direction.z) / 6.2831853 + 0.5, down, 0.0);
}

// From 0 to 1, for whole numbers.
float hash(vec3 place) {
    uvec3 bits = uvec3(ivec3(place)) * uvec3(1597334673u, 3812015801u, 2798796415u);
    uint mixed = bits.x ^ bits.y ^ bits.z;
    return float((mixed ^ mixed >> 15u) * 2246822519u >> 8u) / 16777216.0;
}
