#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
out vec4 pixel;
#endif

// `Renderer` fills this in.
layout(std140) uniform Frame {
    mat4 world_to_clip;
    vec4 eye;           // w: 1 to colour buildings by type
    vec4 view_right;    // to the picture's edge, one metre ahead; w: the depth at which haze begins
    vec4 view_up;       // likewise; w: haze for each metre beyond that
    vec4 view_forward;  // w: how many lights there are
    vec4 picture_size;  // z: 1 if there is ground
    vec4 lights[32];    // in pairs: position and reach, then linear colour
};

const vec3 TO_SUN = vec3(-0.26, 0.72, 0.6434);
const vec3 HAZE = vec3(0.80, 0.87, 0.93);

// Lights add up in linear colour. The result is in display gamma, to multiply sRGB texels directly.
vec3 daylight(vec3 normal, float sunlit) {
    vec3 sky = mix(vec3(0.30, 0.28, 0.28), vec3(0.33, 0.41, 0.58), normal.y * 0.5 + 0.5);
    vec3 sun = vec3(1.06, 0.90, 0.64) * max(dot(normal, TO_SUN), 0.0);
    vec3 room = vec3(0.52, 0.47, 0.41) + 0.05 * normal.y + 0.12 * abs(normal.z);
    return pow(mix(room, sky + sun, sunlit), vec3(1.0 / 2.2));
}

// Adds the point lights to a result of `daylight`.
vec3 with_lights(vec3 light, vec3 place, vec3 normal) {
    light *= light;
    for (int index = 0; index < int(view_forward.w); index++) {
        vec3 way = (lights[2 * index].xyz - place) / lights[2 * index].w;
        float squared = dot(way, way);
        float left = max(1.0 - squared, 0.0);
        float facing = max(dot(normal, way) * inversesqrt(squared + 1e-6) * 0.85 + 0.15, 0.0);
        light += lights[2 * index + 1].rgb * (4.0 * left * left * facing / (1.0 + 8.0 * squared));
    }
    return sqrt(light);
}

float haze_depth(vec4 clip) {
    return (clip.w - view_right.w) * view_up.w;
}

vec3 hazed(vec3 colour, float depth) {
    float thickness = max(depth, 0.0);
    thickness += thickness * thickness;
    return mix(HAZE, colour, 1.0 / (1.0 + thickness));
}
