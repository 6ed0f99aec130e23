// The trim on near facades. Each instance is a moulding, whose columns `mouldings.py` describes.
// It thins and sinks into its wall as it nears the distance at which it is left out.
// With NEAR_FACES the shape has only a front, a top and an end, and the last two are turned toward the eye.

VARYING vec3 colour;

#ifdef VERTEX
layout(location = 0) in vec3 unit_corner;  // along, up and out, each 0 or 1
layout(location = 1) in vec3 unit_normal;
layout(location = 2) in vec4 start_and_reach;
layout(location = 3) in vec4 way_and_size;
layout(location = 4) in vec4 profile;
layout(location = 5) in vec3 paint;
layout(location = 6) in vec2 mitres;

void main() {
    vec3 along = vec3(way_and_size.x, 0.0, way_and_size.y);
    mat3 axes = mat3(along, vec3(0.0, 1.0, 0.0), vec3(-along.z, 0.0, along.x));
    vec2 size = way_and_size.zw;
    vec2 slopes = (profile.zw - vec2(0.0, size.y)) / (profile.y - profile.x);
    vec3 corner = unit_corner;
    vec3 normal = unit_normal;
#ifdef NEAR_FACES
    vec3 to_eye = (eye - start_and_reach.xyz) * axes;
    // If both its top and its underside show, the steeper is drawn.
    vec2 planes = vec2(0.0, size.y) + slopes * (to_eye.z - profile.x);
    vec2 is_turned = step(to_eye.xy, vec2(0.5 * size.x, slopes.x > -slopes.y ? planes.x : planes.y)) * normal.xy;
    // Mirrored on two axes, a face keeps its winding.
    corner.xy = mix(corner.xy, 1.0 - corner.xy, is_turned.x + is_turned.y);
    normal.xy -= 2.0 * is_turned;
#endif
    normal.z -= normal.y * (normal.y > 0.0 ? slopes.y : slopes.x);

    vec3 place = vec3(corner.x * size.x, mix(corner.y * size.y, mix(profile.z, profile.w, corner.y), corner.z), mix(profile.x, profile.y, corner.z));
    float metres = distance(eye, start_and_reach.xyz + axes * place);
    float grown = clamp(4.0 - 4.0 * metres / start_and_reach.w, 0.0, 1.0);
    place.xy = mix(0.5 * size, place.xy, size.x > size.y ? vec2(1.0, grown) : vec2(grown, 1.0));
    place.z *= grown;
    place.x += place.z * mix(-mitres.x, mitres.y, corner.x);
    place_vertex(start_and_reach.xyz + axes * place, axes * normalize(normal), 1.0);
    colour = paint;
}
#else
void main() {
#ifndef DEPTH
    pixel = vec4(shaded(colour, vec3(0.0)), 1.0);
#endif
}
#endif
