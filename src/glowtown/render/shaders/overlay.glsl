// Glyphs, panels and discs, placed in pixels from the top left.
// A shape has no width in the atlas. Its u is 0 for a rectangle, or the share of a ring's radius that is filled.

VARYING vec2 within;
VARYING vec4 source;
VARYING vec4 shade;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 rectangle;
layout(location = 2) in vec4 in_atlas;
layout(location = 3) in vec4 colour;

void main() {
    vec2 place = (rectangle.xy + corner * rectangle.zw) / picture_size;
    gl_Position = vec4(place.x * 2.0 - 1.0, 1.0 - place.y * 2.0, 0.0, 1.0);
    within = corner;
    source = in_atlas;
    shade = colour;
}
#else
uniform sampler2DArray tiles;

void main() {
    float radius = length(within * 2.0 - 1.0);
    float ring = clamp(min(1.0 - radius, radius - 1.0 + source.x) / max(fwidth(radius), 1e-4), 0.0, 1.0);
    float glyph = texture(tiles, vec3(source.xy + within * source.zw, 0.0)).a;
    pixel = vec4(shade.rgb, shade.a * (source.z > 0.0 ? glyph : source.x > 0.0 ? ring : 1.0));
}
#endif
