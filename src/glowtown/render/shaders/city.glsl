// Buildings and ground. Faces are flat, so light is worked out at the vertices.
// CRACKS costs a second texture read, so only chunks with damage are drawn with it.

VARYING vec4 texel_and_haze;
VARYING vec3 light;
VARYING float sheen;
#ifdef LIGHTS
VARYING vec3 world_place;
VARYING vec3 world_normal;
VARYING vec3 tint;
#endif
#ifdef CRACKS
VARYING vec3 crack_stage;
#endif

#ifdef VERTEX
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 normal_and_sunlit;
layout(location = 3) in vec4 tint_and_cracks;
layout(location = 4) in vec4 key_and_tile;

void main() {
    gl_Position = world_to_clip * vec4(position, 1.0);
    texel_and_haze = vec4(uv, key_and_tile.w, haze_depth(gl_Position));
    vec3 normal = normal_and_sunlit.xyz / 127.0;
    light = daylight(normal, normal_and_sunlit.w);
    vec3 paint = mix(tint_and_cracks.rgb, key_and_tile.rgb, eye.w) / 255.0;
#ifdef LIGHTS
    world_place = position;
    world_normal = normal;
    tint = paint;
#else
    light *= paint;
#endif
    float grazing = 1.0 - abs(dot(normal, normalize(eye.xyz - position)));
    sheen = 0.04 + 0.36 * grazing * grazing * grazing;
#ifdef CRACKS
    crack_stage = vec3(equal(ivec3(tint_and_cracks.w), ivec3(1, 2, 3)));
#endif
}
#else
uniform sampler2DArray tiles;

void main() {
    vec4 texel = texture(tiles, texel_and_haze.xyz);
#ifdef BY_TYPE
    texel = vec4(vec3(0.55 + 0.45 * texel.g), 0.0);
#endif
#ifdef LIGHTS
    vec3 lit = with_lights(light, world_place, world_normal) * tint;
#else
    vec3 lit = light;
#endif
    vec3 colour = mix(texel.rgb * lit, vec3(0.70, 0.83, 0.96), texel.a * sheen);
#ifdef CRACKS
    colour *= 1.0 - dot(1.0 - texture(tiles, vec3(texel_and_haze.xy, 0.0)).rgb, crack_stage);
#endif
    pixel = vec4(hazed(colour, texel_and_haze.w), 1.0);
}
#endif
