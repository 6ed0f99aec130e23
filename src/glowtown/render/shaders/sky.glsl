// Fills whatever the city left empty.

VARYING vec3 ray;

#ifdef VERTEX
layout(location = 0) in vec2 corner;

void main() {
    vec2 clip = corner * 2.0 - 1.0;
    gl_Position = vec4(clip, 1.0, 1.0);
    ray = view_forward.xyz + clip.x * view_right.xyz + clip.y * view_up.xyz;
}
#else
void main() {
    vec3 direction = normalize(ray);
    float height = max(direction.y, 0.0);
    vec3 colour = mix(HAZE, vec3(0.26, 0.50, 0.88), height * 1.3 / (height + 0.35));
    float off_sun = 1.0 - dot(direction, TO_SUN);
    colour += vec3(1.0, 0.85, 0.55) * (0.002 / (off_sun + 0.0015));
    float depth = max(-direction.y, 0.0);
    colour = mix(colour, vec3(0.36, 0.50, 0.70), depth / (depth + 0.3) * (1.0 - picture_size.z));
    // Where there is ground, the sky shows below the horizon only through pinholes between quads. Grey hides them.
    pixel = vec4(mix(colour, vec3(0.5), smoothstep(0.03, 0.12, depth) * step(eye.y, 200.0) * picture_size.z), 1.0);
}
#endif
