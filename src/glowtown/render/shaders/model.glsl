// Instances of an imported model. SKINNED reads joints from `table`; MASK and BLEND use alpha.

VARYING vec4 tint;
VARYING vec4 uv_cutoff_and_haze;
VARYING vec3 front_light;
VARYING vec3 back_light;
#ifdef LIGHTS
VARYING vec3 world_place;
VARYING vec3 world_normal;
#endif

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 normal_and_cutoff;
layout(location = 3) in vec4 colour;
#ifdef SKINNED
layout(location = 4) in vec4 joints_low;
layout(location = 5) in vec4 joints_high;
layout(location = 6) in vec4 weights;
layout(location = 7) in vec4 row_x;
layout(location = 8) in vec4 row_y;
layout(location = 9) in vec4 row_z;
layout(location = 10) in vec4 shade_and_first_texel;

uniform sampler2DArray table;

vec4 joint_row(int row) {
    ivec4 texel = int(shade_and_first_texel.w) + ivec4(joints_low + joints_high * 256.0) * 3 + row;
    int width = textureSize(table, 0).x;
    vec4 sum = vec4(0.0);
    for (int slot = 0; slot < 4; slot++) {
        sum += texelFetch(table, ivec3(texel[slot] % width, texel[slot] / width, 0), 0) * weights[slot];
    }
    return sum / max(dot(weights, vec4(1.0)), 1.0);
}
#else
layout(location = 4) in vec4 row_x;
layout(location = 5) in vec4 row_y;
layout(location = 6) in vec4 row_z;
layout(location = 7) in vec4 shade_and_first_texel;
#endif

// Normals go by the cofactors, which stay right under stretching and, given the determinant's sign, mirroring.
void move(inout vec3 place, inout vec3 normal, vec4 x, vec4 y, vec4 z) {
    place = vec4(place, 1.0) * mat3x4(x, y, z);
    vec3 across = cross(y.xyz, z.xyz);
    normal = normal * mat3(across, cross(z.xyz, x.xyz), cross(x.xyz, y.xyz)) * (dot(x.xyz, across) < 0.0 ? -1.0 : 1.0);
    normal /= max(length(normal), 1e-18);
}

void main() {
    vec3 place = position;
    vec3 normal = normal_and_cutoff.xyz;
#ifdef SKINNED
    move(place, normal, joint_row(0), joint_row(1), joint_row(2));
#endif
    move(place, normal, row_x, row_y, row_z);
    gl_Position = world_to_clip * vec4(place, 1.0);
    tint = colour / 255.0 * vec4(shade_and_first_texel.rgb, 1.0);
    uv_cutoff_and_haze = vec4(uv, normal_and_cutoff.w / 127.0, haze_depth(gl_Position));
    front_light = daylight(normal, 1.0);
    back_light = daylight(-normal, 1.0);
#ifdef LIGHTS
    world_place = place;
    world_normal = normal;
#endif
}
#else
uniform sampler2DArray tiles;

void main() {
    vec4 surface = texture(tiles, vec3(uv_cutoff_and_haze.xy, 0.0)) * tint;
#ifdef MASK
    if (surface.a < uv_cutoff_and_haze.z) discard;
#endif
#ifndef BLEND
    surface.a = 1.0;
#endif
    vec3 light = gl_FrontFacing ? front_light : back_light;
#ifdef LIGHTS
    light = with_lights(light, world_place, normalize(gl_FrontFacing ? world_normal : -world_normal));
#endif
    pixel = vec4(hazed(surface.rgb * light, uv_cutoff_and_haze.w), surface.a);
}
#endif
