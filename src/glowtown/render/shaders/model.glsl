// Instances of an imported model. SKINNED reads joints from `table`; MASK and BLEND use alpha.
// NORMALS and GLOWS read those maps.

VARYING vec4 tint;
VARYING vec3 uv_and_cutoff;
#ifdef GLOWS
VARYING vec3 glow_tint;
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
    place_vertex(place, normal, 1.0);
    tint = colour / 255.0 * vec4(shade_and_first_texel.rgb, 1.0);
    uv_and_cutoff = vec3(uv, normal_and_cutoff.w / 127.0);
#ifdef GLOWS
    glow_tint = shade_and_first_texel.rgb;
#endif
}
#else
uniform sampler2DArray tiles;
uniform sampler2DArray normal_map;
uniform sampler2DArray glow_map;

#ifdef NORMALS
// The tangents come from how the UVs run across the screen. V runs down a texture, and a map's green runs up it.
vec3 bumped(vec3 normal) {
    vec3 across = cross(dFdy(world_place), normal), along = cross(normal, dFdx(world_place));
    vec2 uv_x = dFdx(uv_and_cutoff.xy), uv_y = dFdy(uv_and_cutoff.xy);
    vec3 right = across * uv_x.x + along * uv_y.x, down = across * uv_x.y + along * uv_y.y;
    float size = inversesqrt(max(max(dot(right, right), dot(down, down)), 1e-36));
    vec3 bump = texture(normal_map, vec3(uv_and_cutoff.xy, 0.0)).xyz * 2.0 - 1.0;
    return normalize((right * bump.x - down * bump.y) * size + normal * max(bump.z, 0.01));
}
#endif

void main() {
    vec4 surface = texture(tiles, vec3(uv_and_cutoff.xy, 0.0)) * tint;
#ifndef DEPTH
    vec3 glow = vec3(0.0);
#ifdef GLOWS
    glow = texture(glow_map, vec3(uv_and_cutoff.xy, 0.0)).rgb * glow_tint * 2.0;
    glow *= glow;
#endif
#if defined(NORMALS) || defined(TWO_SIDED)
    vec3 normal = normalize(gl_FrontFacing ? normal_and_outdoors.xyz : -normal_and_outdoors.xyz);
#ifdef NORMALS
    normal = bumped(normal);
#endif
    pixel = vec4(shaded_facing(surface.rgb, glow, normal), 1.0);
#else
    pixel = vec4(shaded(surface.rgb, glow), 1.0);
#endif
#endif
#ifdef MASK
    if (surface.a < uv_and_cutoff.z) discard;
#endif
#ifdef BLEND
    pixel.a = surface.a;
#endif
}
#endif
