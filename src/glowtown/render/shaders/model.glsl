// Instances of a model. SKINNED reads joints from `table`; MASK and BLEND use alpha; NORMALS and GLOWS read those maps.
// STYLED instances have an opacity, a glow and a tiling of their own, and with REGIONS a part of the texture.
// With SURFACE, a game's own shader has come before all this. Whatever is fainter than LEAST_OPACITY is left out.

VARYING vec4 tint;
VARYING vec3 uv_and_cutoff;
#ifdef GLOWS
VARYING vec3 glow_tint;
#endif
#ifdef STYLED
flat VARYING vec4 opacity_glow_tiling;
#endif
#ifdef REGIONS
flat VARYING vec4 region;
#endif
#ifdef SURFACE
VARYING vec4 local_place_and_first_value;
#endif

#if defined(VERTEX) && defined(SKINNED) || !defined(VERTEX) && defined(SURFACE)
uniform sampler2DArray table;

vec4 table_texel(int index) {
    int width = textureSize(table, 0).x;
    return texelFetch(table, ivec3(index % width, index / width, 0), 0);
}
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
#ifdef STYLED
layout(location = 11) in vec4 instance_style;
layout(location = 12) in vec4 instance_region;
layout(location = 13) in float first_value;
#endif

vec4 joint_row(int row) {
    ivec4 texel = int(shade_and_first_texel.w) + ivec4(joints_low + joints_high * 256.0) * 3 + row;
    vec4 sum = vec4(0.0);
    for (int slot = 0; slot < 4; slot++) {
        sum += table_texel(texel[slot]) * weights[slot];
    }
    return sum / max(dot(weights, vec4(1.0)), 1.0);
}
#else
layout(location = 4) in vec4 row_x;
layout(location = 5) in vec4 row_y;
layout(location = 6) in vec4 row_z;
layout(location = 7) in vec4 shade_and_first_texel;
#ifdef STYLED
layout(location = 8) in vec4 instance_style;
layout(location = 9) in vec4 instance_region;
layout(location = 10) in float first_value;
#endif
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
    vec4 x = row_x, y = row_y, z = row_z;
#ifdef SKINNED
    move(place, normal, joint_row(0), joint_row(1), joint_row(2));
#endif
#ifdef BILLBOARD
    face_camera(x, y, z);
#endif
    move(place, normal, x, y, z);
    place_vertex(place, normal, 1.0);
    tint = colour / 255.0 * vec4(shade_and_first_texel.rgb, 1.0);
    uv_and_cutoff = vec3(uv, normal_and_cutoff.w / 127.0);
#ifdef GLOWS
    glow_tint = shade_and_first_texel.rgb;
#endif
#ifdef STYLED
    opacity_glow_tiling = instance_style;
#endif
#ifdef REGIONS
    region = instance_region;
#endif
#ifdef SURFACE
    local_place_and_first_value = vec4(position, first_value + 0.5);
#endif
}
#else
uniform sampler2DArray tiles;
uniform sampler2DArray normal_map;
uniform sampler2DArray glow_map;

vec2 tiled(vec2 uv) {
#ifdef STYLED
    vec2 tiling = opacity_glow_tiling.zw;
    return uv * tiling - min(tiling, 0.0);
#else
    return uv;
#endif
}

vec4 texture_at(vec2 uv) {
    uv = tiled(uv);
#ifdef REGIONS
    // It keeps inside the region by as much as the filter reaches, so that its neighbours on the sheet don't bleed in.
    vec2 tile = clamp(floor(uv), vec2(0.0), max(ceil(abs(opacity_glow_tiling.zw)) - 1.0, 0.0));
    vec2 texels = abs(region.zw) * vec2(textureSize(tiles, 0).xy), across = dFdx(uv), down = dFdy(uv);
    float reach = max(length(across * texels), length(down * texels));
    float shrink = min(0.25 * min(texels.x, texels.y) / max(reach, 1e-6), 1.0);
    vec2 margin = min((reach > 1.0 ? exp2(ceil(log2(max(reach * shrink, 1.0)))) : 1.0) * 0.5 / texels, 0.5);
    vec2 spot = region.xy + clamp(uv - tile, margin, 1.0 - margin) * region.zw;
    return textureGrad(tiles, vec3(spot, 0.0), across * region.zw * shrink, down * region.zw * shrink);
#else
    return texture(tiles, vec3(uv, 0.0));
#endif
}

#ifdef SURFACE
vec4 shader_value(int index) {
    return table_texel(int(local_place_and_first_value.w) + index);
}
#endif

#ifdef NORMALS
// The tangents come from how the UVs run across the screen. V runs down a texture, and a map's green runs up it.
vec3 bumped(vec3 normal, vec2 uv) {
    vec3 across = cross(dFdy(world_place), normal), along = cross(normal, dFdx(world_place));
    vec2 uv_x = dFdx(uv), uv_y = dFdy(uv);
    vec3 right = across * uv_x.x + along * uv_y.x, down = across * uv_x.y + along * uv_y.y;
    float size = inversesqrt(max(max(dot(right, right), dot(down, down)), 1e-36));
    vec3 bump = texture(normal_map, vec3(uv, 0.0)).xyz * 2.0 - 1.0;
    return normalize((right * bump.x - down * bump.y) * size + normal * max(bump.z, 0.01));
}
#endif

#if defined(NORMALS) || defined(TWO_SIDED) || defined(SURFACE)
#define OWN_NORMAL
#endif

void main() {
    vec2 uv = uv_and_cutoff.xy;
    vec4 base = texture_at(uv) * tint;
    vec3 colour = base.rgb;
    float opacity = 1.0, unlit = 0.0;
#ifdef BLEND
    opacity = base.a;
#endif
#ifdef STYLED
    opacity *= opacity_glow_tiling.x;
    unlit = opacity_glow_tiling.y;
#endif
#ifdef OWN_NORMAL
    vec3 normal = normalize(gl_FrontFacing ? normal_and_outdoors.xyz : -normal_and_outdoors.xyz);
#endif
#ifdef NORMALS
    normal = bumped(normal, tiled(uv));
#endif
#ifdef SURFACE
    Surface own = Surface(world_place, local_place_and_first_value.xyz, normal, uv, seconds, colour, unlit, opacity);
    run_surface(own);
    normal = normalize(own.normal);
    colour = clamp(own.colour, 0.0, 1.0);
    unlit = clamp(own.glow, 0.0, 1.0);
    opacity = clamp(own.opacity, 0.0, 1.0);
#endif
#ifndef DEPTH
    vec3 glow = vec3(0.0);
#ifdef GLOWS
    glow = texture(glow_map, vec3(tiled(uv), 0.0)).rgb * glow_tint * 2.0;
    glow *= glow;
#endif
#ifdef OWN_NORMAL
    pixel = vec4(shaded_facing(colour, glow, normal), opacity);
#else
    pixel = vec4(shaded(colour, glow), opacity);
#endif
#ifdef STYLED
    pixel.rgb = mix(pixel.rgb, hazed(colour, haze), unlit);
#endif
#endif
#ifdef MASK
    if (base.a < uv_and_cutoff.z) discard;
#endif
#ifdef LEAST_OPACITY
    if (opacity < LEAST_OPACITY) discard;
#endif
}
#endif
