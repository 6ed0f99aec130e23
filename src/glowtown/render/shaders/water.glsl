// A level sheet of water, over a copy of the scene without it. MIRRORED reflects `mirror`, and otherwise only the sky.

VARYING vec3 surface;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec3 least;
layout(location = 2) in vec3 greatest;

void main() {
    surface = mix(least, greatest, vec3(corner.x, 0.0, corner.y));
    place_vertex(surface, vec3(0.0, 1.0, 0.0), 1.0);
}
#else
uniform sampler2DArray tiles;  // ripples
uniform sampler2D scene;
uniform highp sampler2D scene_depth;
uniform sampler2D mirror;

const vec3 SHALLOWS = vec3(0.16, 0.62, 0.64);
const vec3 DEEPS = vec3(0.06, 0.33, 0.47);
const mat2 TURN = mat2(0.8, 0.6, -0.6, 0.8);

// How far under the surface the scene is at a pixel. It is negative for whatever stands out of the water.
float depth_at(vec2 spot) {
    float stored = texelFetch(scene_depth, ivec2(spot), 0).r;
    float ahead = near_plane * far_plane / (far_plane * (1.0 - stored) + near_plane * stored);
    float climb = view_forward.y + view_up.y * (2.0 * spot.y / picture_size.y - 1.0);
    return surface.y - eye.y - climb * ahead;
}

void main() {
    // Two layers, whose sizes and directions share no period. The swells of one bend the other.
    vec4 broad = texture(tiles, vec3(TURN * surface.xz / 37.0 + seconds * vec2(0.003, 0.009), 0.0)) * 2.0 - 1.0;
    vec4 fine = texture(tiles, vec3(surface.xz / 11.0 + broad.a * 0.08 - seconds * vec2(0.012, 0.027), 0.0)) * 2.0 - 1.0;
    vec2 slope = (broad.xy * TURN * 0.6 + fine.xy) * (0.8 + 0.6 * broad.a);
    vec3 to_eye = eye - surface;
    float nearness = inversesqrt(dot(to_eye, to_eye));
    to_eye *= nearness;

    // Ripples shift the picture by some centimetres, and by less toward the waterline, where images meet their things.
    float depth = max(depth_at(gl_FragCoord.xy), 0.0);
    vec2 shift = vec2(dot(slope, view_right.xz), dot(slope, view_forward.xz + view_up.xz));
    shift *= min(depth, 1.0) * min(0.36 * nearness * inversesqrt(dot(view_up, view_up)), 0.022) * vec2(0.3, 0.7);
    vec2 spot = clamp(floor(gl_FragCoord.xy + shift * picture_size), vec2(0.0), picture_size - 1.0) + 0.5;
    float shifted_depth = depth_at(spot);
    bool is_under = shifted_depth > 0.0;
    vec3 bed = texelFetch(scene, ivec2(is_under ? spot : gl_FragCoord.xy), 0).rgb;
    float path = (is_under ? shifted_depth : depth) * (0.55 + 0.45 / (to_eye.y + 0.1));

    float lap = abs(fract(depth * 2.2 + seconds * 0.22 + broad.a) - 0.5);
    float froth = 1.0 - depth * 3.6 + fine.b * 0.45 + broad.b * 0.3;
    float foam = clamp(froth * 5.0 - 2.6, 0.0, 0.9) + clamp(froth * 1.2 + 0.35, 0.0, 0.5) * clamp(1.0 - lap * 7.0, 0.0, 1.0);
    foam = min(foam, 0.9) * clamp(1.6 - 0.004 / nearness, 0.4, 1.0);

    float murk = 1.0 - 1.0 / (1.0 + path * (0.45 + 0.4 * path));
    float caustic = clamp(1.0 - abs(fine.b + broad.b * 0.6) * 7.0, 0.0, 1.0) * min(path * 2.0, 1.0);
    float sunny = sunshine();
    bed *= mix(vec3(0.95), vec3(0.5, 0.95, 1.0), min(path, 1.0)) * (1.0 + 0.22 * caustic * sunny * (1.0 - night));
    vec3 body = mix(SHALLOWS, DEEPS, murk * murk) * (1.0 + 0.16 * (slope.y + fine.b) + 0.12 * broad.a);
    vec3 colour = mix(bed, shaded(mix(body, vec3(0.95), foam), vec3(0.0)), max(murk, foam));

    vec3 normal = normalize(vec3(-0.16 * slope.x, 1.0, -0.16 * slope.y));
    vec3 bounced = reflect(-to_eye, normal);
    vec3 image = hazed(sky_colour(bounced), haze);
#ifdef MIRRORED
    vec2 across = gl_FragCoord.xy / picture_size + shift;
    if (MIRRORED) image = textureLod(mirror, vec2(across.x, 1.0 - across.y), 0.0).rgb;
#endif
    // Real water mirrors a fiftieth of the light from above. This mirrors enough to show from any camera.
    float grazing = 1.0 - clamp(dot(normal, to_eye), 0.0, 1.0);
    float fresnel = mix(0.24 + 0.3 * night, 0.92, grazing * grazing) + 0.9 * night * max(image.r - 0.3, 0.0);
    colour = mix(colour, image * vec3(0.9, 0.96, 1.0), min(fresnel, 0.95) * (1.0 - foam) * min(depth * 6.0, 1.0));

    float glint = clamp((dot(bounced, to_sun) - 0.992) * 220.0, 0.0, 1.0);
    // The usual camera has the sun behind it, so crests also catch a little light wherever two sets of them cross.
    float sparkle = clamp(1.0 - abs(fine.y) * 9.0, 0.0, 1.0) * clamp((fine.b + broad.b * 0.6 - 0.42) * 1.6, 0.0, min(0.14 + 0.006 / nearness, 0.42));
    colour += displayed(sun_light) * ((glint * (1.0 + night) + sparkle) * sunny / (1.0 + 4.0 * max(haze, 0.0)));
    pixel = vec4(colour, 1.0);
}
#endif
