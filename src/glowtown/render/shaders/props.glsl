// Plain-coloured instances of one shape.

VARYING vec4 shade;
VARYING float glow;

#ifdef VERTEX
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 position_and_glow;
layout(location = 3) in vec4 rotation;
layout(location = 4) in vec3 size;
layout(location = 5) in vec4 colour;

vec3 turned(vec3 v) {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

void main() {
    place_vertex(position_and_glow.xyz + turned(corner * size), turned(normal), 1.0);
    shade = colour;
    glow = position_and_glow.w;
}
#else
void main() {
#ifndef DEPTH
    pixel = vec4(shaded(shade.rgb * (1.0 - glow), shade.rgb * shade.rgb * glow * 1.5), shade.a);
#endif
}
#endif
