// Instances of the city's dressing. Each shrinks to nothing as it nears the distance at which it is left out.

VARYING vec4 colour_and_glow;

#ifdef VERTEX
layout(location = 0) in vec3 corner;
layout(location = 1) in vec4 normal_and_glow;
layout(location = 2) in vec4 colour_and_painted;
layout(location = 3) in vec4 position_and_reach;
layout(location = 4) in vec3 scale;
layout(location = 5) in vec2 heading;
layout(location = 6) in vec4 paint_and_outdoors;

vec3 turned(vec3 v) {
    return vec3(v.x * heading.y + v.z * heading.x, v.y, v.z * heading.y - v.x * heading.x);
}

void main() {
    float grown = clamp(14.0 - 14.0 * distance(eye, position_and_reach.xyz) / position_and_reach.w, 0.0, 1.0);
    place_vertex(position_and_reach.xyz + turned(corner * scale) * grown, turned(normal_and_glow.xyz / 127.0), paint_and_outdoors.w);
    vec3 colour = colour_and_painted.rgb / 255.0 * mix(vec3(1.0), paint_and_outdoors.rgb, colour_and_painted.a);
    colour_and_glow = vec4(colour, normal_and_glow.w / 127.0 * 3.0 * max(night, 1.0 - paint_and_outdoors.w));
}
#else
void main() {
#ifndef DEPTH
    vec3 colour = colour_and_glow.rgb;
    // A deeper shade of it, since so bright a light would otherwise be toned to white.
    vec3 linear = colour * colour;
    pixel = vec4(shaded(colour, linear * linear * vec3(1.0, 0.6, 0.9) * colour_and_glow.a), 1.0);
#endif
}
#endif
