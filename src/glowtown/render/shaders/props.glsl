// Plain-coloured instances of one shape. With GHOST, the silhouette of something hidden.

VARYING vec4 shade;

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
    gl_Position = world_to_clip * vec4(position_and_glow.xyz + turned(corner * size), 1.0);
    vec3 light = mix(daylight(turned(normal), 1.0), vec3(1.0), position_and_glow.w);
    shade = vec4(hazed(colour.rgb * light, haze_depth(gl_Position)), colour.a);
#ifdef GHOST
    shade = vec4(1.0, 0.72, 0.25, step(1.0, colour.a));
#endif
}
#else
void main() {
    pixel = shade;
}
#endif
