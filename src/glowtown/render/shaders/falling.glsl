// Moves the floors of a collapse, for city.glsl.

VARYING float above_base;

#ifdef VERTEX
layout(location = 5) in vec4 base_and_drop;
layout(location = 6) in vec4 lean_and_shake;

void fall(inout vec3 place, inout vec3 normal) {
    vec3 arm = place - base_and_drop.xyz;
    place.xz += lean_and_shake.xy * arm.y + lean_and_shake.zw;
    place.y -= dot(lean_and_shake.xy, arm.xz) + base_and_drop.w;
    above_base = place.y - base_and_drop.y;
}
#else
bool has_sunk() {
    return above_base < 0.0;
}
#endif
