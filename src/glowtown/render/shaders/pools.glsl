// The light that street lamps and point lights throw on the ground, as the camera sees it.

#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    vec2 place = eye.xz + (corner - 0.5) * far_plane * 0.5;
    place_vertex(vec3(place.x, 0.0, place.y), vec3(0.0, 1.0, 0.0), 1.0);
}
#else
void main() {
    pixel = vec4(displayed(added_light(world_place, vec3(0.0, 1.0, 0.0), map_place_and_lamps) / BRIGHTEST_POOL), 1.0);
}
#endif
