// Fills whatever the city left empty. A pass that can afford SHADOWS has clouds too.
// A game's own sky is one PLAIN colour, or a PANORAMA.

VARYING vec3 ray;
// A software renderer reads these far more quickly than it does `Frame`.
flat VARYING vec4 low_and_fog;
flat VARYING vec4 high_and_void;
flat VARYING vec4 sunward_and_pinholes;
flat VARYING vec3 glow;
flat VARYING vec3 disc;

#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    vec2 clip = corner * 2.0 - 1.0;
    gl_Position = vec4(clip, 1.0, 1.0);
    ray = view_forward + clip.x * view_right + clip.y * view_up;
    low_and_fog = vec4(horizon, sky_fog);
    high_and_void = vec4(zenith, 1.0 - has_ground);
    sunward_and_pinholes = vec4(to_sun, step(0.0, eye.y) * step(eye.y, 200.0) * has_ground);
    glow = sun_glow();
    disc = sun_light / max(sun_light.r + sun_light.b, 0.02);
}
#else
uniform sampler2DArray tiles;

#if defined(PLAIN) || defined(PANORAMA)
void main() {
    vec3 colour = low_and_fog.rgb;
#ifdef PANORAMA
    vec3 spot = panorama_spot(normalize(ray), 0.5 / float(textureSize(tiles, 0).y));
    colour = mix(textureLod(tiles, spot, 0.0).rgb, colour, low_and_fog.w);
#endif
    pixel = vec4(colour, 1.0);
}
#else
void main() {
    vec3 direction = normalize(ray), low = low_and_fog.rgb, high = high_and_void.rgb;
    vec3 colour = sky_colour(direction, low, high, sunward_and_pinholes.xyz, glow);
    float off_sun = 1.0 - dot(direction, sunward_and_pinholes.xyz);
    float above = clamp(direction.y * 30.0, 0.0, 1.0);
#ifdef NIGHT
    if (NIGHT) {
        vec3 grid = direction * 160.0;
        float star = max(1.0 - 9.0 * dot(fract(grid) - 0.5, fract(grid) - 0.5), 0.0);
        colour += star * max(hash(floor(grid)) * 30.0 - 29.0, 0.0) * max(1.0 - 5.0 * colour.r, 0.0) * min(direction.y * 4.0, 1.0) * above;
    }
#endif
    colour += disc * above * (0.0012 / (off_sun + 0.003) + clamp((0.0005 - off_sun) * 2e4, 0.0, 2.0));
#ifdef SHADOWS
    if (SHADOWS) {
        vec2 overhead = direction.xz / (abs(direction.y) + 0.12) * 0.11 + seconds * 0.001;
        vec2 noise = textureLod(tiles, vec3(overhead, 0.0), 0.0).rg;
        vec3 cloud = tone_mapped(sky_light * 0.9 + sun_light * (0.4 + 1.5 * (noise.r - noise.g + 0.12)));
        colour = mix(colour, cloud, smoothstep(0.54, 0.68, noise.r) * smoothstep(0.02, 0.25, direction.y) * 0.92);
    }
#endif
    float depth = max(-direction.y, 0.0);
    colour = mix(colour, low * 0.3 + high * 0.5, depth / (depth + 0.3) * high_and_void.w);
    // Where there is ground, the sky shows below the horizon only through pinholes between quads. Grey hides them.
    float pinhole = smoothstep(0.03, 0.12, depth) * sunward_and_pinholes.w;
    pixel = vec4(mix(mix(colour, low, low_and_fog.w), low * 0.55, pinhole), 1.0);
}
#endif
#endif
