#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
out vec4 pixel;
#endif

// `render.frame_block` fills this in. Lights are linear colours, and the sky's are as displayed.
layout(std140) uniform Frame {
    mat4 world_to_clip;
    vec4 eye;           // w: 1 to colour buildings by type
    vec4 view_right;    // to the picture's edge, one metre ahead; w: the depth at which haze begins
    vec4 view_up;       // likewise; w: haze for each metre beyond that
    vec4 view_forward;  // w: how many point lights there are
    vec4 picture_size;  // z: 1 if there is ground; w: the time, in seconds
    vec4 to_sun;        // or to the moon; w: from 0 by day to 1 at night
    vec4 sun_light;
    vec4 sky_light;     // w: the side of a cell
    vec4 ground_light;  // w: the height of a floor
    vec4 zenith;        // w: the near plane
    vec4 horizon;       // w: the far plane
    vec4 scales;        // xy: from metres to `ground_map`; z: a texel of `sun_depth`, in metres; w: fog in the sky
    mat4 world_to_sun;
    vec4 lights[32];    // in pairs: position and reach, then colour
};

// From linear light to what is displayed. Highlights roll off instead of clipping.
vec3 toned(vec3 light) {
    vec3 squared = light * light;
    return sqrt(1.06 * light * inversesqrt(sqrt(1.0 + squared * squared)));
}

// A low sun sets the air round it alight.
vec3 sun_glow() {
    return sun_light.rgb * (0.34 - 0.3 * to_sun.y);
}

vec3 sky_colour(vec3 direction, vec3 low, vec3 high, vec3 sunward, vec3 glow) {
    float height = max(direction.y, 0.0);
    float toward = max(dot(direction, sunward), 0.0);
    toward *= toward * toward;
    return mix(low, high, height * 1.3 / (height + 0.35)) + glow * (toward * toward * min(height * 12.0, 1.0));
}

vec3 sky_colour(vec3 direction) {
    return sky_colour(direction, horizon.rgb, zenith.rgb, to_sun.xyz, sun_glow());
}

// From 0 to 1, for whole numbers.
float scramble(vec3 place) {
    uvec3 bits = uvec3(ivec3(place)) * uvec3(1597334673u, 3812015801u, 2798796415u);
    uint mixed = bits.x ^ bits.y ^ bits.z;
    return float((mixed ^ mixed >> 15u) * 2246822519u >> 8u) / 16777216.0;
}
