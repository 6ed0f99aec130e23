// The built-in players, posed here from how they move and aim. With GHOST, the silhouette of one who is hidden.

flat VARYING vec4 shade_and_glow;

#ifdef VERTEX
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 facing;
layout(location = 2) in vec4 limb_far_side_paint;
layout(location = 3) in vec3 offset_and_shade;
layout(location = 4) in vec4 place_and_yaw;
layout(location = 5) in vec3 stride_speed_going;
layout(location = 6) in vec4 airborne_climb_pitch_recoil;
layout(location = 7) in vec4 colour_and_seat;

// As in builder.py and survivor.py.
const int HEAD = 1, ARM = 2, LEG = 3;
const int OWN = 0, SKIN = 1, TROUSERS = 2, LEATHER = 3, CANVAS = 4, STEEL = 5, CREAM = 6, LAMP = 7;
const float TAU = 6.2831853;

vec3 point, normal;

mat2 turning(float angle) {
    return mat2(cos(angle), -sin(angle), sin(angle), cos(angle));
}

// Whatever hangs swings forward, and whatever stands leans back.
void pitch(float height, float angle) {
    point.yz = turning(angle) * (point.yz - vec2(height, 0.0)) + vec2(height, 0.0);
    normal.yz = turning(angle) * normal.yz;
}

// Whatever hangs swings toward -X.
void roll(vec2 joint, float angle) {
    point.xy = turning(angle) * (point.xy - joint) + joint;
    normal.xy = turning(angle) * normal.xy;
}

void yaw(float angle) {
    point.xz = turning(angle) * point.xz;
    normal.xz = turning(angle) * normal.xz;
}

vec3 painted(int paint) {
    if (paint == OWN) return colour_and_seat.rgb;
    if (paint == SKIN) return mix(vec3(0.96, 0.76, 0.6), vec3(0.48, 0.31, 0.22), fract(colour_and_seat.w * 0.618 + 0.1));
    if (paint == TROUSERS) return vec3(0.24, 0.32, 0.48);
    if (paint == LEATHER) return vec3(0.36, 0.24, 0.17);
    if (paint == CANVAS) return vec3(0.47, 0.5, 0.33);
    if (paint == STEEL) return vec3(0.2, 0.22, 0.26);
    return paint == CREAM ? vec3(0.95, 0.92, 0.83) : vec3(0.4, 0.9, 1.0);
}

void pose(int limb) {
    float far = limb_far_side_paint.y, side = limb_far_side_paint.z;
    float airborne = airborne_climb_pitch_recoil.x, aim = clamp(airborne_climb_pitch_recoil.z, -1.2, 1.2);
    float recoil = airborne_climb_pitch_recoil.w * airborne_climb_pitch_recoil.w;
    float speed = stride_speed_going.y, going = stride_speed_going.z;
    float moving = min(speed / 2.0, 1.0) * (1.0 - airborne), running = smoothstep(2.0, 11.0, speed) * (1.0 - airborne);
    float dropping = smoothstep(1.0, 9.0, -airborne_climb_pitch_recoil.y);
    float swing = sin(TAU * stride_speed_going.x) * moving, lift = cos(TAU * stride_speed_going.x) * moving;
    // The hips turn part of the way toward where they go, and the legs swing the rest.
    float twist = 0.55 * sin(2.0 * going) * moving, ahead = cos(going - twist), aside = sin(going - twist);
    float stoop = 0.04 + (0.08 * moving + 0.24 * running) * cos(going) + airborne * (0.16 - 0.3 * dropping) - 0.1 * recoil;

    if (limb == LEG) {
        float step_out = swing * side * (0.55 + 0.4 * running), ready = 1.0 - moving;
        float swung = step_out * ahead + (0.14 + 0.14 * side * ready + 0.2 * moving + 0.1 * running) * abs(side);
        float bend = 0.28 + (0.1 + max(lift * side, 0.0) * (0.95 + 0.75 * running)) * moving;
        // In a jump one knee is drawn up, and in a fall the legs reach apart for the ground.
        float flail = 0.25 * sin(seconds * 11.0) * side;
        swung = mix(swung, mix(0.55 + 0.6 * side, 0.25 + flail, dropping) * abs(side), airborne);
        bend = mix(bend, mix(1.2 + 0.3 * side, 0.55, dropping), airborne);
        pitch(0.48, -bend * far);
        roll(vec2(0.11 * side, 0.9), -0.6 * step_out * aside - side * (0.03 + 0.06 * ready + 0.2 * airborne * dropping));
        pitch(0.9, swung);
        yaw(twist - 0.1 * swing * ahead);
    } else {
        float leaning = 0.3 * aim - stoop;
        if (limb == ARM) {
            point.z -= 0.09 * recoil * clamp(point.z * 4.0, 0.0, 1.0);
            pitch(1.41, aim - leaning + 0.14 * recoil + 0.012 * sin(seconds * 1.9) + 0.03 * swing * lift);
        } else if (limb == HEAD) {
            point = (point - vec3(0.0, 1.51, 0.0)) * 1.08 + vec3(0.0, 1.51, 0.0);
            pitch(1.53, 0.75 * aim - 0.8 * leaning);
        }
        pitch(0.95, leaning);
        roll(vec2(0.0, 0.95), 0.03 * swing + 0.08 * running * sin(going));
        yaw(0.04 * swing);
        point.y += 0.005 * sin(seconds * 1.9);
    }
    point.y -= (0.012 + swing * swing * (0.07 + 0.03 * running)) * (1.0 - airborne);
}

void main() {
    int paint = int(limb_far_side_paint.w);
    point = corner, normal = facing;
    pose(int(limb_far_side_paint.x));
    yaw(place_and_yaw.w);
    vec3 place = point + place_and_yaw.xyz;
#ifdef GHOST
    // Feet that are merely among rubble don't count as hidden.
    place += normalize(eye - place) * clamp(1.2 - 1.5 * point.y, 0.0, 0.9);
#endif
    place_vertex(place, normal, 1.0);
    // As with a horde, a little light of their own keeps them legible in shade and at night.
    shade_and_glow = vec4(painted(paint) * offset_and_shade.z, paint == LAMP ? 1.4 : 0.1);
}
#else
void main() {
#ifdef GHOST
    pixel = vec4(1.0, 0.72, 0.25, 1.0);
#elif !defined(DEPTH)
    vec3 colour = shade_and_glow.rgb;
    pixel = vec4(shaded(colour, colour * colour * shade_and_glow.w), 1.0);
#endif
}
#endif
