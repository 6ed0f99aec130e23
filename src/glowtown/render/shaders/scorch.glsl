// Soot on the ground. It only darkens, so it needs no light.

VARYING float opacity;

#ifdef VERTEX
layout(location = 0) in vec3 corner_and_opacity;
layout(location = 1) in vec3 middle_and_radius;

// It clears kerbs, road paint and floorboards.
const float LIFT_METRES = 0.13;

void main() {
    float angle = 6.2831853 * hash(middle_and_radius * 100.0);
    vec2 offset = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * corner_and_opacity.xy * middle_and_radius.z;
    vec3 place = vec3(middle_and_radius.x + offset.x, LIFT_METRES, middle_and_radius.y + offset.y);
    // Sliding toward the eye leaves it where it is in the picture, and keeps it clear of the ground when far off.
    gl_Position = world_to_clip * vec4(mix(place, eye, 0.002), 1.0);
    float haze = max((gl_Position.w - haze_start) * haze_per_metre, 0.0);
    opacity = corner_and_opacity.z / (1.0 + haze + haze * haze);
}
#else
void main() {
    pixel = vec4(vec3(0.07, 0.055, 0.05) * (1.0 - 0.8 * night), opacity);
}
#endif
