// Whole-picture steps. BRIGHT keeps what glows, at a quarter of the size, and BLUR_X and BLUR_Y spread it.
// Otherwise this is the last step, where SMOOTH softens jagged edges and BLOOM adds the glow back.
// A SCALED scene has fewer pixels than the picture.

VARYING vec2 spot;

#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    spot = corner;
    gl_Position = vec4(corner * 2.0 - 1.0, 0.0, 1.0);
}
#else
uniform sampler2D scene;
uniform sampler2D bloom;

vec3 at(vec2 offset) {
    return textureLod(scene, spot + offset / vec2(textureSize(scene, 0)), 0.0).rgb;
}

vec3 bright(vec3 colour) {
    return colour * clamp(max(colour.r, colour.g) * 2.6 - 1.35, 0.0, 1.0);
}

vec3 beside(int x, int y) {
#ifdef SCALED
    if (SCALED) return at(vec2(x, y));
#endif
    return texelFetch(scene, clamp(ivec2(gl_FragCoord.xy) + ivec2(x, y), ivec2(0), ivec2(picture_size) - 1), 0).rgb;
}

// A pixel on an edge is blended with its neighbours along that edge, after FXAA.
vec3 smoothed(vec3 colour) {
    vec3 left = beside(-1, 0), right = beside(1, 0), below = beside(0, -1), above = beside(0, 1);
    vec2 bend = abs(vec2(left.g + right.g, below.g + above.g) - 2.0 * colour.g);
    vec2 slope = abs(vec2(left.g - right.g, below.g - above.g));
    // Only the corner of a step differs from its neighbours both ways.
    float stepped = min(max(bend.x, slope.x), max(bend.y, slope.y));
    return mix(colour, (left + right + below + above) * 0.25, min(stepped * 5.0 + max(bend.x, bend.y), 0.7));
}

void main() {
#if defined(BRIGHT)
    vec3 colour = (bright(at(vec2(1, 1))) + bright(at(vec2(-1, 1))) + bright(at(vec2(1, -1))) + bright(at(vec2(-1, -1)))) / 4.0;
#elif defined(BLUR_X) || defined(BLUR_Y)
#ifdef BLUR_X
    vec2 way = vec2(picture_size.y / 180.0, 0.0);
#else
    vec2 way = vec2(0.0, picture_size.y / 180.0);
#endif
    vec3 colour = at(vec2(0)) * 0.26 + (at(way * 1.5) + at(way * -1.5)) * 0.24 + (at(way * 3.9) + at(way * -3.9)) * 0.13;
#else
    vec3 colour = beside(0, 0);
#ifdef SMOOTH
    if (SMOOTH) colour = smoothed(colour);
#endif
#ifdef BLOOM
    if (BLOOM) colour += textureLod(bloom, spot, 0.0).rgb * (1.0 - colour * 0.75) * (1.0 * sqrt(night));
#endif
#endif
    pixel = vec4(colour, 1.0);
}
#endif
