// The agents of a horde, posed here from how far they have walked and what they are doing.
// With CARDS, a limb is a flat card that faces the viewer. With STIFF, no limb moves.

VARYING vec4 shade;
VARYING float glow;

#ifdef VERTEX
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 facing;
layout(location = 2) in vec4 limb_far_side_paint;
layout(location = 3) in vec3 offset_and_shade;
layout(location = 4) in vec4 place_and_heading;
layout(location = 5) in vec4 walked_speed_since_hurt;
layout(location = 6) in vec3 size_traits_tint;
layout(location = 7) in vec2 height_and_down_for;

// As in builder.py and zombie.py.
const int TRUNK = 0, HEAD = 1, ARM = 2, LEG = 3, GROUND = 4;
const int SKIN = 0, SHIRT = 1, TROUSERS = 2, HAIR = 3, SLEEVE = 4, SHIN = 5, EYE = 6, TOOTH = 7, HOLLOW = 8;
// As in painter.py: an agent's traits pack its state, its look and its variety, whose bits choose its clothes.
const int STATE_MASK = 3, LOOK_SHIFT = 2, LOOK_MASK = 3, VARIETY_SHIFT = 4, ATTACKING = 1, DYING = 2;
const int BRIGHT_BRUTE_BIT = 1, SECOND_SHIRTS_BIT = 4, SKIN_SHIFT = 3, TROUSERS_SHIFT = 5, HAIR_SHIFT = 6;
const float TAU = 6.2831853, DOWN_SECONDS = 1.6;

vec3 point, normal;
vec3 look;  // 1 for whichever it is of walker, runner and brute
vec4 random;

float by_look(float walker, float runner, float brute) {
    return dot(look, vec3(walker, runner, brute));
}

// A sine of whole turns, near enough, and far cheaper in software.
float wave(float turns) {
    float x = 1.0 - 2.0 * fract(turns);
    return 4.0 * x * (1.0 - abs(x));
}

mat2 turning(float angle) {
    vec2 way = normalize(vec2(wave(angle / TAU + 0.25), wave(angle / TAU)));
    return mat2(way.x, -way.y, way.y, way.x);
}

// Whatever hangs swings forward, and whatever stands leans back.
void pitch(float height, float angle) {
    mat2 turn = turning(angle);
    point.yz = turn * (point.yz - vec2(height, 0.0)) + vec2(height, 0.0);
    normal.yz = turn * normal.yz;
}

void roll(vec2 joint, float angle) {
    mat2 turn = turning(angle);
    point.xy = turn * (point.xy - joint) + joint;
    normal.xy = turn * normal.xy;
}

// No arrays: a software renderer would copy them for every vertex.
int one_of(int index, int a, int b, int c, int d) {
    return (index & 2) == 0 ? ((index & 1) == 0 ? a : b) : ((index & 1) == 0 ? c : d);
}

// From 0xRRGGBB.
vec3 unpacked(int colour) {
    return vec3(ivec3(colour >> 16, colour >> 8, colour) & 255) / 255.0;
}

vec3 painted(int paint, int variety) {
    bool brute = look.z > 0.5, runner = look.y > 0.5;
    int skin = one_of(variety >> SKIN_SHIFT, 0xA9CC86, 0x93BF8E, 0xBBCB92, 0x9DC2A6);
    skin = brute ? one_of(variety >> SKIN_SHIFT, 0xC2B0DA, 0xB2B8D8, 0xCEB0CE, 0xB0AAD6) : runner ? skin + 0x200C22 : skin;
    int shirt = (variety & SECOND_SHIRTS_BIT) == 0
        ? one_of(variety, 0xB85A50, 0x6490C4, 0xD6CFBA, 0x9670B4)
        : one_of(variety, 0xC2A452, 0x52A09C, 0xAE7C58, 0x98A0AE);
    shirt = runner ? one_of(variety, 0xC2383A, 0xA82E48, 0xC9504A, 0x8F2A30)
          : brute && (variety & BRIGHT_BRUTE_BIT) == 0 ? 0x7A665A : shirt;
    int trousers = one_of(variety >> TROUSERS_SHIFT, 0x5A70A0, 0x86705C, 0x70727E, 0x908868);
    int hair = one_of(variety >> HAIR_SHIFT, 0x6A5646, 0x94663C, skin, 0x8F8F86);
    int colour = paint < 4 ? one_of(paint, skin, shirt, trousers, brute ? skin : hair)
               : paint < 8 ? one_of(paint, brute || random.z < 0.25 ? skin : shirt, random.w < 0.3 ? skin : trousers, 0xFFD84A, 0xE6DFC0)
               : paint == HOLLOW ? 0x221A24 : 0x3A302C;
    return unpacked(colour);
}

// `stride` and `blow` are in turns. `moving`, `attacking` and `alive` run from 0 to 1.
void pose(int limb, float stride, float moving, float blow, float attacking, float alive) {
    float far = limb_far_side_paint.y, side = limb_far_side_paint.z;
    float idle = seconds * 0.35 + random.y * 7.0, lame_side = random.x < 0.5 ? -1.0 : 1.0;
    float swing = wave(stride) * moving, lift = wave(stride + 0.25) * moving;
    float lame = step(0.5, side * lame_side) * look.x;
    // The arms go up slowly and come down fast: together for a brute, and by turns for the rest.
    float cycle = fract(blow + side * by_look(0.12, 0.25, 0.0));
    float raised = smoothstep(0.0, 0.75, cycle) - smoothstep(0.8, 1.0, cycle);
    float lunge = smoothstep(0.7, 1.0, fract(blow)) + 1.0 - smoothstep(0.0, 0.6, fract(blow));
    float hunch = by_look(0.2, 0.3 + 0.35 * moving, 0.4) + 0.25 * random.y;
    hunch = mix(hunch, 0.1 + 0.45 * lunge, attacking) - 0.6 * max(1.0 - walked_speed_since_hurt.w * 4.0, 0.0);
    hunch *= alive;

    float chest = by_look(1.0, 0.86, 1.6), bend, swung, tilt, second_joint;
    vec2 joint;
    if (limb == LEG) {
        float reach = by_look(0.45, 0.85, 0.4);
        point.xz *= by_look(1.0, 0.88, 1.4);
        joint = vec2(0.11 * side, 0.9), second_joint = 0.48;
        swung = (swing * side * reach * (1.0 - 0.45 * lame) + (by_look(0.14, 0.3, 0.2) - 0.36 * lame * moving) * abs(side)) * alive;
        bend = -(0.25 + max(lift * side, 0.0) * by_look(0.8, 1.5, 0.7) * (1.0 - 0.85 * lame)) * alive;
        tilt = -side * (by_look(0.02, 0.0, 0.1) + 0.1 * lame + 0.2 * (1.0 - alive));
    } else if (limb == ARM) {
        point.xz = (point.xz - vec2(0.25 * side, 0.0)) * by_look(1.0, 0.9, 2.0) + vec2(0.25 * side * chest, 0.0);
        point.y = 1.42 + (point.y - 1.42) * by_look(1.0, 1.05, 1.2);
        joint = vec2(0.25 * side * chest, 1.42), second_joint = by_look(1.12, 1.1, 1.06);
        float reaching = 1.3 + 0.22 * side * (random.z * 2.0 - 1.0) + 0.1 * wave(idle + side * 0.2) - 0.12 * swing * side;
        reaching = mix(reaching, 0.1 - 0.3 * swing * side, lame * step(0.72, random.w));
        swung = by_look(reaching, 0.3 - 0.5 * moving - 1.1 * swing * side, 0.1 - 0.45 * swing * side);
        swung = (mix(swung, 0.7 + 1.9 * raised, attacking) + hunch) * alive;
        bend = mix(by_look(0.15, 1.0, 0.45), 0.15 + 0.6 * raised, attacking) * alive;
        tilt = -side * mix(0.5 + 1.6 * fract(random.z + side * 0.3), by_look(0.03, 0.25, 0.18), alive);
    } else if (limb == HEAD) {
        point = (point - vec3(0.0, 1.5, 0.0)) * by_look(1.12, 1.05, 0.95) + vec3(0.0, by_look(1.48, 1.5, 1.46), 0.0);
        joint = vec2(0.0, 1.5), second_joint = 1.58;
        swung = hunch * 0.9 + 0.06 * lift;
        bend = -0.3 - 0.14 * wave(idle * 2.0) - 0.25 * attacking;
        tilt = (random.z - 0.5) * by_look(0.8, 0.4, 0.2) + 0.08 * wave(idle) + 0.08 * swing;
    } else {
        float upper = clamp((point.y - 0.9) * 2.0, 0.0, 1.0);
        point.xz *= mix(vec2(by_look(1.0, 0.88, 1.4)), vec2(chest, by_look(1.0, 0.9, 1.8)), upper);
        point.y += 0.07 * look.z * upper;
        joint = vec2(0.0), second_joint = 0.0, swung = 0.0, bend = 0.0, tilt = 0.0;
    }
#ifdef CARDS
    swung += bend * (limb == HEAD ? 0.0 : 0.45);
#else
    pitch(second_joint, bend * far);
#endif
    roll(joint, tilt);
    pitch(joint.y, swung);
    if (limb == HEAD) point.z += by_look(0.04, 0.03, 0.2);
    if (limb != LEG) {
        pitch(0.92, -hunch);
        roll(vec2(0.0, 0.92), (swing * by_look(0.11, 0.05, 0.14) + 0.1 * lame_side * look.x + 0.03 * wave(idle)) * alive);
    }
    point.y -= (0.015 + swing * swing * by_look(0.06, 0.08, 0.05)) * alive;
    // The feet trail behind an agent's place, so that its hands reach less far into a wall.
    point.z -= (0.22 + 0.25 * attacking) * alive;
}

void main() {
    int traits = int(size_traits_tint.y), state = traits & STATE_MASK, variety = traits >> VARIETY_SHIFT;
    int limb = int(limb_far_side_paint.x), paint = int(limb_far_side_paint.w);
    look = vec3(equal(ivec3(traits >> LOOK_SHIFT & LOOK_MASK), ivec3(0, 1, 2)));
    random = fract(float(variety) * vec4(0.618034, 0.414214, 0.732051, 0.236068) + 0.3);
    float since = walked_speed_since_hurt.z, dead_for = state == DYING ? since : 0.0;
    float size = size_traits_tint.x * (0.93 + 0.12 * random.w);
    float stride = walked_speed_since_hurt.x / (by_look(1.5, 2.9, 1.4) * size) + random.x * 5.0;
    float fallen = min(dead_for * dead_for * 2.6, 1.0), sunk = max(dead_for - 2.0, 0.0);
    // One that is knocked down gets up again, unless it dies there.
    float down_for = height_and_down_for.y;
    float lying = state == DYING ? step(down_for - dead_for, DOWN_SECONDS) : clamp((DOWN_SECONDS - down_for) * 2.0, 0.0, 1.0);
    fallen = max(fallen, min(down_for * 3.0, 1.0) * lying);

    point = corner, normal = facing;
#ifdef STIFF
    point.z += point.y * (1.0 - fallen) * 0.16;
    point.x += point.y * wave(stride) * 0.04;
#else
    float moving = min(walked_speed_since_hurt.y * by_look(1.2, 0.4, 1.2), 1.0);
    float attacking = state == ATTACKING ? min(since * 6.0, 1.0) : 0.0;
    pose(limb, stride, moving, since / by_look(1.0, 0.6, 1.6) + 0.3 * random.y, attacking, 1.0 - fallen);
#endif
    pitch(0.0, fallen * (random.y < 0.7 ? 1.55 : -1.55));
    point.y += fallen * 0.15 - sunk * sunk * 0.55;

    vec2 ahead = place_and_heading.zw;
    mat2 heading = mat2(ahead.y, -ahead.x, ahead);
    point.xz = heading * point.xz, normal.xz = heading * normal.xz;
#ifdef CARDS
    // From this pass's own matrix, so that a card faces the sun when it casts its shadow.
    vec3 right = normalize(vec3(world_to_clip[0].x, world_to_clip[1].x, world_to_clip[2].x));
    vec3 up = normalize(vec3(world_to_clip[0].y, world_to_clip[1].y, world_to_clip[2].y));
    vec3 toward = cross(right, up), across = limb == HEAD ? right : normalize(cross(normal, toward) + right * 0.01);
    vec2 offset = offset_and_shade.xy * (limb == HEAD ? 1.0 : by_look(1.0, 0.88, 1.6));
    point += across * offset.x + up * offset.y + toward * (limb == HEAD ? 0.12 : 0.0);
    normal = normalize(toward * 0.7 + across * sign(offset.x) * 0.5 + vec3(0.0, 0.5, 0.0));
#endif
#ifdef DEPTH
    // Behind the figure itself, which its cards would otherwise shade.
    point -= to_sun * (0.45 * clamp(point.y, 0.0, 1.0));
#else
    shade = vec4(painted(paint, variety), 1.0);
    if (size_traits_tint.z >= 0.0) shade.rgb = unpacked(int(size_traits_tint.z));
    shade.rgb *= offset_and_shade.z;
    // A little light of their own keeps them legible in shade and at night.
    glow = paint == EYE ? (0.4 + 1.1 * night) * (1.0 - fallen) : (paint == SKIN ? 1.6 : 1.0) * (0.14 + 0.16 * night) * (1.0 - 0.6 * fallen);
    float flash = clamp(1.3 - walked_speed_since_hurt.w * 7.0, 0.0, 1.0);
    shade.rgb = mix(shade.rgb, vec3(1.0, 0.9, 0.8), flash * 0.85);
    glow = max(glow, flash * 0.8);
    if (limb == GROUND) {
        vec2 away = -normalize(to_sun.xz + 1e-4);
        point.xz = mat2(away.y, -away.x, away) * corner.xz * by_look(1.0, 0.9, 1.3) - ahead * 0.2;
        point.y = (0.03 + 0.03 * random.x) / size, normal = vec3(0.0, 1.0, 0.0);
        shade = vec4(0.0, 0.0, 0.0, offset_and_shade.z * (1.0 - fallen));
    }
#endif
    place_vertex(point * size + vec3(place_and_heading.x, height_and_down_for.x, place_and_heading.y), normal, 1.0);
}
#else
void main() {
#ifndef DEPTH
    pixel = vec4(shaded(shade.rgb, shade.rgb * shade.rgb * glow), shade.a);
#endif
}
#endif
