// Text in the world: a card for each glyph. It shows its own colour, whatever the light, so that it can always be read.

VARYING vec4 tint;
VARYING vec2 uv;

#ifdef VERTEX
layout(location = 0) in vec2 corner;
layout(location = 1) in vec4 row_x;
layout(location = 2) in vec4 row_y;
layout(location = 3) in vec4 row_z;
layout(location = 4) in vec4 colour;
layout(location = 5) in vec4 in_text;   // left, top, width and height, running down from the text's middle
layout(location = 6) in vec4 in_atlas;
layout(location = 7) in float billboard;

void main() {
    vec4 x = row_x, y = row_y, z = row_z;
    if (billboard > 0.5) face_camera(x, y, z);
    vec2 spot = in_text.xy + corner * in_text.zw;
    place_vertex(vec4(spot.x, -spot.y, 0.0, 1.0) * mat3x4(x, y, z), vec3(0.0, 1.0, 0.0), 1.0);
    // A little toward the viewer, so that it shows on a surface that it lies on.
    gl_Position.z -= 0.00002 * gl_Position.w;
    tint = colour;
    uv = in_atlas.xy + corner * in_atlas.zw;
}
#else
uniform sampler2DArray tiles;

void main() {
    // Steepening the edge keeps it sharp when a glyph is drawn larger than it is in the atlas.
    vec2 texels = uv * vec2(textureSize(tiles, 0).xy);
    float steepness = max(1.0 / max(length(dFdx(texels)), length(dFdy(texels))), 1.0);
    float cover = clamp((texture(tiles, vec3(uv, 0.0), -0.5).a - 0.5) * steepness + 0.5, 0.0, 1.0);
    pixel = vec4(hazed(tint.rgb, haze), tint.a * cover);
}
#endif
