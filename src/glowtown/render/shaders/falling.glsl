// Moves the floors of a collapse, for city.glsl. They sink and lean as one, each floor tilts on the one below, and as
// a fragment nears the bottom it breaks loose, tumbles outward and crumbles.

VARYING float above_base;

#ifdef VERTEX
layout(location = 5) in vec3 fragment_middle;
layout(location = 6) in vec4 base_and_drop;
layout(location = 7) in vec4 lean_and_shake;
layout(location = 8) in vec4 half_lot_share_and_height;

// By a rotation vector: about its direction, through its length.
vec3 rotated(vec3 v, vec3 turn) {
    float angle = length(turn) + 1e-6;
    vec3 axis = turn / angle;
    return mix(axis * dot(axis, v), v, cos(angle)) + cross(axis, v) * sin(angle);
}

// Each from -1 to 1.
vec3 chances(vec3 seed) {
    return vec3(hash(seed), hash(seed + 17.0), hash(seed + 43.0)) * 2.0 - 1.0;
}

void fall(inout vec3 place, inout vec3 normal) {
    float drop = base_and_drop.w, share = half_lot_share_and_height.z, tall = half_lot_share_and_height.w;
    vec2 half_lot = half_lot_share_and_height.xy;
    vec3 middle = fragment_middle - base_and_drop.xyz, arm = place - fragment_middle;
    vec3 own = chances(fragment_middle * 4.0 + 0.37), storey = chances(vec3(base_and_drop.xz, fragment_middle.y) * 4.0 + 0.37);

    // From 0 as it breaks loose to 1 as it lands. The top of a tower stays whole for longest.
    float loose_at = max(middle.y - (5.0 + 0.3 * tall) * (1.0 + 0.35 * own.x), 0.0);
    float loose = max(drop - loose_at, 0.0) / (middle.y + 1.5 - loose_at);
    float eased = min(loose, 1.2) * min(0.35 + loose, 1.0);
    vec2 outward = middle.xz / half_lot;
    vec3 spin = (vec3(outward.y, 0.0, -outward.x) * (0.55 + 0.5 * own.y) + own.zxy * vec3(0.65, 0.45, 0.65)) * eased;
    float crumbled = max(smoothstep(0.75, 1.5, loose), smoothstep(0.93, 1.0, share));
    arm = rotated(arm, spin) * (1.0 - 0.14 * min(loose * 2.0, 1.0)) * (1.0 - crumbled);
    middle.xz += (outward * (1.0 + 0.045 * min(tall, 50.0)) * (1.0 + 0.7 * own.z) + own.yx * 0.6) * eased;

    float strain = min(share * 2.0, 1.0) * (0.35 + min(loose * 2.0, 1.0));
    vec3 tilt = storey * vec3(0.9, 0.8, 0.9) * (strain / max(half_lot.x, half_lot.y));
    vec3 level = vec3(0.0, middle.y, 0.0);
    vec3 lean = vec3(lean_and_shake.y, 0.0, -lean_and_shake.x);
    place = rotated(middle - level + arm, tilt) + level - vec3(0.0, drop, 0.0);
    place = rotated(place, lean) + base_and_drop.xyz + vec3(lean_and_shake.z, 0.0, lean_and_shake.w);
    normal = rotated(rotated(rotated(normal, spin), tilt), lean);
    above_base = place.y - base_and_drop.y;
}
#else
bool has_sunk() {
    return above_base < 0.0;
}
#endif
