// Instances of a model. SKINNED reads joints from `table`; MASK and BLEND use alpha; NORMALS and GLOWS read those maps.
// SHINY reads roughness and metalness, and reflects the sky or a PANORAMA. MAP_UVS and MORPHS are in `vertex_table`.
// With OWN_NORMAL, each pixel is lit by its own, which on a back face is turned round.
// MIRRORS has a bit for each axis of each map that wraps so.
// STYLED instances have an opacity, a glow and a tiling of their own, and with REGIONS a part of the texture.
// Without UVS_REPEAT, a UV beyond 0 or 1 is only an edge pixel's overshoot.
// With SURFACE, a game's own shader has come before all this. Whatever is fainter than LEAST_OPACITY is left out.

VARYING vec4 tint;
VARYING vec3 uv_and_cutoff;
#ifdef GLOWS
VARYING vec3 glow_tint;
#endif
#ifdef MAP_UVS
VARYING vec4 glow_and_normal_uvs;
VARYING vec2 surface_uv;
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

#if defined(MAP_UVS) || defined(MORPHS)
uniform sampler2DArray vertex_table;

#ifdef MAP_UVS
#define UV_TEXELS (MAP_UVS ? 2 : 0)
#else
#define UV_TEXELS 0
#endif
#ifdef MORPHS
#define VERTEX_TEXELS (UV_TEXELS + 2 * MORPHS)
#else
#define VERTEX_TEXELS UV_TEXELS
#endif

// The table's layers are 2048 texels a side.
vec4 vertex_texel(int texel) {
    int index = gl_VertexID * VERTEX_TEXELS + texel;
    return texelFetch(vertex_table, ivec3(index & 2047, (index >> 11) & 2047, index >> 22), 0);
}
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
#ifdef MAP_UVS
    glow_and_normal_uvs = MAP_UVS ? vertex_texel(0) : uv.xyxy;
    surface_uv = MAP_UVS ? vertex_texel(1).xy : uv;
#endif
#ifdef MORPHS
    for (int morph = 0; morph < MORPHS; morph++) {
        float weight = table_texel(int(shade_and_first_texel.w) + FIRST_WEIGHT + morph).x;
        if (weight != 0.0) {
            place += vertex_texel(UV_TEXELS + 2 * morph).xyz * weight;
            normal += vertex_texel(UV_TEXELS + 2 * morph + 1).xyz * weight * 127.0;
        }
    }
#endif
#ifdef SKINNED
    move(place, normal, joint_row(0), joint_row(1), joint_row(2));
#endif
#ifdef BILLBOARD
    if (BILLBOARD) face_camera(x, y, z);
#endif
    move(place, normal, x, y, z);
    place_vertex(place, normal, 1.0);
    tint = colour / 255.0 * vec4(shade_and_first_texel.rgb, 1.0);
    uv_and_cutoff = vec3(uv, normal_and_cutoff.w / 127.0);
#ifdef GLOWS
    glow_tint = shade_and_first_texel.rgb;
#endif
#ifdef STYLED
    opacity_glow_tiling = STYLED ? instance_style : vec4(1.0, 0.0, 1.0, 1.0);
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
uniform sampler2DArray surface_map;
uniform sampler2DArray sky_map;

const int COLOUR_MAP = 0, GLOW_MAP = 1, NORMAL_MAP = 2, SURFACE_MAP = 3;

vec2 tiled(vec2 uv, int map) {
#ifdef STYLED
    vec2 tiling = opacity_glow_tiling.zw;
    uv = uv * tiling - min(tiling, 0.0);
#endif
#ifdef MIRRORS
    uv = mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), vec2((MIRRORS >> (2 * map)) & 1, (MIRRORS >> (2 * map + 1)) & 1));
#endif
    return uv;
}

vec3 spot_in(int map) {
#ifdef MAP_UVS
    vec2 uv = map == GLOW_MAP ? glow_and_normal_uvs.xy : map == NORMAL_MAP ? glow_and_normal_uvs.zw : surface_uv;
#else
    vec2 uv = uv_and_cutoff.xy;
#endif
    return vec3(tiled(uv, map), 0.0);
}

#ifdef REGIONS
// It keeps inside the region by as much as the filter reaches, so that its neighbours on the sheet don't bleed in.
vec4 region_at(vec2 uv) {
    vec2 tile = clamp(floor(uv), vec2(0.0), max(ceil(abs(opacity_glow_tiling.zw)) - 1.0, 0.0));
#ifdef UVS_REPEAT
    if (UVS_REPEAT) tile = floor(uv);
#endif
    vec2 texels = abs(region.zw) * vec2(textureSize(tiles, 0).xy), across = dFdx(uv), down = dFdy(uv);
    float reach = max(length(across * texels), length(down * texels));
    float shrink = min(0.25 * min(texels.x, texels.y) / max(reach, 1e-6), 1.0);
    vec2 margin = min((reach > 1.0 ? exp2(ceil(log2(max(reach * shrink, 1.0)))) : 1.0) * 0.5 / texels, 0.5);
    vec2 spot = region.xy + clamp(uv - tile, margin, 1.0 - margin) * region.zw;
    return textureGrad(tiles, vec3(spot, 0.0), across * region.zw * shrink, down * region.zw * shrink);
}
#endif

vec4 texture_at(vec2 uv) {
    uv = tiled(uv, COLOUR_MAP);
#ifdef REGIONS
    if (REGIONS) return region_at(uv);
#endif
    return texture(tiles, vec3(uv, 0.0));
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

#ifdef SHINY
// The sky's light along a direction, blurred by roughness.
vec3 reflected_sky(vec3 direction, float roughness) {
    vec3 sky = sky_colour(direction);
    float blur = 0.02 + roughness;
    sky = mix(ground_light * 0.6, sky * sky, smoothstep(-blur, blur, direction.y));
#ifdef PANORAMA
    if (PANORAMA) {
        float level = sqrt(roughness) * (log2(float(textureSize(sky_map, 0).y)) - 2.0);
        sky = textureLod(sky_map, panorama_spot(direction, 0.02), level).rgb;
        sky *= sky;
    }
#endif
    return mix(sky, ambient_light(direction, 1.0), roughness * roughness);
}

// The rougher it is, the more it is lit as any other surface, so that it meets those with no step.
vec3 shaded_shiny(vec3 colour, vec3 glow, vec3 normal) {
    vec3 surface = texture(surface_map, spot_in(SURFACE_MAP)).rgb;
    float open = surface.r, roughness = max(surface.g, 0.08), metal = surface.b;
    float polish = 1.0 - smoothstep(0.4, 0.95, roughness);
    vec3 to_eye = normalize(eye - world_place), bounced = reflect(-to_eye, normal), halfway = normalize(to_eye + to_sun);
    vec3 head_on = mix(vec3(0.04), colour * colour, metal);
    vec3 fresnel = mix(head_on, max(vec3(1.0 - roughness), head_on), pow(1.0 - clamp(dot(normal, to_eye), 0.0, 1.0), 5.0));
    // GGX, with Kelemen's term for what the facets hide.
    float spread = roughness * roughness * roughness * roughness, facing = max(dot(normal, halfway), 0.0);
    float lobe = facing * facing * (spread - 1.0) + 1.0, slant = max(dot(to_sun, halfway), 0.3);
    vec3 highlight = direct_light(normal, 1.0) * sunshine() * min(spread / (4.0 * lobe * lobe * slant * slant), 100.0);
    vec3 lamps = added_light(world_place, bounced, map_place_and_lamps);
    vec3 shine = reflected_sky(bounced, roughness) * fresnel * open + (highlight + lamps) * head_on;
    colour *= displayed(vec3(1.0 - metal * polish));
    return lit(colour, glow + shine * polish, normal, ambient_light(normal, 1.0) * open, direct_light(normal, 1.0));
}
#endif

vec3 shaded_model(vec3 colour, vec3 glow, vec3 normal) {
#ifdef SHINY
    if (SHINY) return shaded_shiny(colour, glow, normal);
#endif
#ifdef OWN_NORMAL
    if (OWN_NORMAL) return shaded_facing(colour, glow, normal);
#endif
    return shaded(colour, glow);
}

void main() {
    vec2 uv = uv_and_cutoff.xy;
    vec4 base = texture_at(uv) * tint;
    vec3 colour = base.rgb;
    float opacity = 1.0, unlit = 0.0;
#ifdef BLEND
    if (BLEND) opacity = base.a;
#endif
#ifdef STYLED
    opacity *= opacity_glow_tiling.x;
    unlit = opacity_glow_tiling.y;
#endif
#ifdef UNLIT
    if (UNLIT) unlit = 1.0;
#endif
    vec3 normal = vec3(0.0);
#ifdef OWN_NORMAL
    normal = normalize(gl_FrontFacing ? normal_and_outdoors.xyz : -normal_and_outdoors.xyz);
#endif
#ifdef NORMALS
    if (NORMALS) normal = bumped(normal, spot_in(NORMAL_MAP).xy);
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
    if (GLOWS) glow = texture(glow_map, spot_in(GLOW_MAP)).rgb * glow_tint * 2.0;
    glow *= glow;
#endif
    pixel = vec4(shaded_model(colour, glow, normal), opacity);
#if defined(STYLED) || defined(UNLIT)
    pixel.rgb = mix(pixel.rgb, hazed(colour, haze), unlit);
#endif
#endif
#ifdef MASK
    if (MASK && base.a < uv_and_cutoff.z) discard;
#endif
#ifdef LEAST_OPACITY
    if (LEAST_OPACITY > 0.0 && opacity < LEAST_OPACITY) discard;
#endif
}
#endif
