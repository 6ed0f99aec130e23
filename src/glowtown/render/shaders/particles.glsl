// A particle's whole flight follows from how it began, so the CPU touches it only once.
// A chip is a tumbling box that comes to rest. With PUFF, it is a soft ball of smoke, dust or fire.
// With TEXTURED, a chip is a cube with a picture on each face, and a puff is an upright card of it.

VARYING vec4 shade;
VARYING vec4 disc_height_and_glow;
#ifdef TEXTURED
VARYING vec2 uv;
#endif

#ifdef VERTEX
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec4 origin_and_birth;
layout(location = 3) in vec4 velocity_and_life;
layout(location = 4) in vec4 colour;
layout(location = 5) in vec4 size_growth_gravity_floor;
layout(location = 6) in vec4 axis_and_glow;

vec3 turned(vec3 v, vec3 axis, float angle) {
    return mix(axis * dot(axis, v), v, cos(angle)) + cross(axis, v) * sin(angle);
}

void main() {
    float age = seconds - origin_and_birth.w, life = age / velocity_and_life.w;
    vec3 velocity = velocity_and_life.xyz, axis = axis_and_glow.xyz;
    float gravity = size_growth_gravity_floor.z, floor_height = size_growth_gravity_floor.w;
    float size = size_growth_gravity_floor.x * step(0.0, life) * step(life, 1.0);
    shade = colour;
#ifdef TEXTURED
    vec3 proportions = vec3(1.0);
    uv = (abs(normal.x) > 0.5 ? corner.zy : abs(normal.y) > 0.5 ? corner.xz : corner.xy) * vec2(1.0, -1.0) + 0.5;
#else
    vec3 proportions = vec3(1.0, 0.5, 0.75);
#endif
#ifdef PUFF
    float slowed = (1.0 - exp(-2.5 * age)) / 2.5;
    size *= mix(1.0, size_growth_gravity_floor.y, 1.0 - (1.0 - life) * (1.0 - life));
    vec3 right = normalize(view_right), up = normalize(view_up);
    vec3 place = origin_and_birth.xyz + velocity * slowed - vec3(0.0, gravity * age * age / 2.0, 0.0);
    place += (right * corner.x + up * corner.y - view_forward * 0.3) * size;
    place_vertex(place, normalize(right * corner.x + up * (corner.y + 0.3) - view_forward * 0.5), 1.0);
    // One that is about to swallow the camera fades away, and isn't paid for at full size.
    shade.a *= min(life * 14.0, 1.0) * min(1.8 - 1.8 * life, 1.0) * clamp(gl_Position.w / (size + 1e-6) - 0.6, 0.0, 1.0);
    if (shade.a <= 0.0) gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
    vec2 disc = turned(vec3(corner.xy, 0.0), vec3(0.0, 0.0, 1.0), axis.x * 9.0 + axis.y * age).xy;
    disc_height_and_glow = vec4(disc, (place.y - floor_height) / (size + 1e-6), axis_and_glow.w);
#ifndef TEXTURED
    disc_height_and_glow.w *= 1.0 - life;  // fire cools
#endif
#else
    float height = origin_and_birth.y - floor_height - size * 0.2;
    float landing = gravity > 0.0 ? (velocity.y + sqrt(max(velocity.y * velocity.y + 2.0 * gravity * height, 0.0))) / gravity : 1e9;
    float flown = min(age, max(landing, 0.0)), since = min(age - flown, 0.5) * 2.0;
    float rolled = flown + since * (2.0 - since) * 0.12;
    vec3 place = origin_and_birth.xyz + velocity * vec3(rolled, flown, rolled);
    place.y += since * (1.0 - since) * min(landing, 1.0) * 1.6 - gravity * flown * flown / 2.0;
    size *= mix(1.0, size_growth_gravity_floor.y, life) * min(5.0 - 5.0 * life, 1.0);
    float angle = 7.0 * rolled + axis.x * 20.0;
    place_vertex(place + turned(corner * size * proportions, axis, angle), turned(normal, axis, angle), 1.0);
    disc_height_and_glow = vec4(0.0, 0.0, 0.0, axis_and_glow.w);
#endif
}
#elif defined(TEXTURED)
uniform sampler2DArray tiles;

void main() {
    vec4 base = texture(tiles, vec3(clamp(uv, 0.001, 0.999), 0.0));
#ifndef DEPTH
    vec3 colour = base.rgb * shade.rgb;
    pixel = vec4(mix(shaded(colour, vec3(0.0)), hazed(colour, haze), min(disc_height_and_glow.w, 1.0)), base.a * shade.a);
#endif
#ifndef PUFF
    if (base.a < 0.5) discard;
#endif
}
#else
void main() {
#ifndef DEPTH
    float glow = disc_height_and_glow.w, opacity = 1.0;
    vec3 heat = shade.rgb * shade.rgb * 3.0;
#ifdef PUFF
    vec2 disc = disc_height_and_glow.xy * 2.0;
    float lumps = disc.x * (disc.x * disc.x - 3.0 * disc.y * disc.y);
    float inside = clamp((0.86 - dot(disc, disc) + 0.14 * lumps) * 1.7, 0.0, 1.0);
    opacity = shade.a * inside * inside * (3.0 - 2.0 * inside) * clamp(disc_height_and_glow.z * 6.0, 0.0, 1.0);
    float core = max(1.0 - 1.7 * dot(disc, disc) + 0.5 * lumps, 0.0);
    heat = heat * (0.35 + 2.6 * core) + core * core * 0.25;
#endif
    pixel = vec4(shaded(shade.rgb * (1.0 - min(glow, 0.8)), heat * glow * glow), opacity);
#endif
}
#endif
