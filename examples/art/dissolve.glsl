// Burns away as `amount` goes from 0 to 1.
uniform float amount;
uniform vec3 ember = vec3(1.0, 0.55, 0.15);

void surface(inout Surface s) {
    vec3 waves = sin(s.local_position * 9.0 + 2.0 * sin(s.local_position.yzx * 13.0));
    float left = (waves.x + waves.y + waves.z) / 7.0 + 0.55 - amount;
    if (left < 0.0) discard;
    s.glow = smoothstep(0.1, 0.02, left);
    s.colour = mix(s.colour, ember, s.glow);
}
