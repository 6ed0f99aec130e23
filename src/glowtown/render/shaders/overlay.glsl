// Glyphs, panels and discs, placed in pixels from the top left.

VARYING vec3 texel;
VARYING vec4 shade;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 rectangle;
layout(location = 2) in float glyph;
layout(location = 3) in vec4 colour;

void main() {
    vec2 place = (rectangle.xy + corner * rectangle.zw) / picture_size;
    gl_Position = vec4(place.x * 2.0 - 1.0, 1.0 - place.y * 2.0, 0.0, 1.0);
    texel = vec3(corner, glyph);
    shade = colour;
}
#else
uniform sampler2DArray tiles;

void main() {
    // A negative glyph is a ring, and gives the share of its radius that is filled.
    float radius = length(texel.xy * 2.0 - 1.0);
    float ring = clamp(min(1.0 - radius, radius - 1.0 - texel.z) / max(fwidth(radius), 1e-4), 0.0, 1.0);
    vec4 glyph = texture(tiles, texel);
    pixel = shade * (texel.z < 0.0 ? vec4(1.0, 1.0, 1.0, ring) : glyph);
}
#endif
