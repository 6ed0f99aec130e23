// The triangles of menus and HUDs, placed in pixels from the top left.

VARYING vec2 texel;
VARYING vec4 shade;

#ifdef VERTEX
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 colour;

void main() {
    vec2 place = position / picture_size;
    gl_Position = vec4(place.x * 2.0 - 1.0, 1.0 - place.y * 2.0, 0.0, 1.0);
    texel = uv;
    shade = colour / 255.0;
}
#else
uniform sampler2DArray tiles;

void main() {
    pixel = shade * texture(tiles, vec3(texel, 0.0));
}
#endif
