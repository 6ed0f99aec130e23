// Stand-ins for buildings in the sun's pass: a box, and a roof that slopes in from its eaves.

#ifdef VERTEX
layout(location = 0) in vec3 corner;  // y: 0 at the foot, 1 at the eaves and 2 at the ridge
layout(location = 1) in vec4 outline;
layout(location = 2) in vec4 heights_and_inset;

void main() {
    vec2 inset = vec2(heights_and_inset.w * step(1.5, corner.y));
    vec2 place = mix(outline.xy + inset, outline.zw - inset, corner.xz);
    gl_Position = world_to_clip * vec4(place.x, heights_and_inset[int(corner.y)], place.y, 1.0);
}
#else
void main() {}
#endif
