// The peers' shader: one texture array, light at the vertices, and haze, as Glowtown's `low` has. SKY is a gradient.

uniform vec3 to_sun, sun, sky, ground, zenith, horizon;

#ifdef VERTEX
#define VARYING out
#else
#define VARYING in
out vec4 pixel;
#endif

#ifdef SKY
VARYING float rise;
#ifdef VERTEX
uniform vec2 lens;
in vec4 p3d_Vertex;

void main() {
    gl_Position = vec4(p3d_Vertex.xy, 1.0, 1.0);
    rise = p3d_Vertex.y * lens.y;
}
#else
void main() {
    float height = max(rise, 0.0) * 0.8;
    pixel = vec4(mix(horizon, zenith, height * 1.3 / (height + 0.35)), 1.0);
}
#endif

#else
VARYING vec3 texel;
VARYING vec3 light;
VARYING float thickness;
flat VARYING vec3 air;

#ifdef VERTEX
uniform mat4 p3d_ModelViewProjectionMatrix;
uniform vec2 haze;
in vec4 p3d_Vertex;
#ifdef INSTANCED
in vec3 face_place, face_texel, face_normal;
in vec4 face_colour;
#else
in vec3 p3d_MultiTexCoord0, p3d_Normal;
in vec4 p3d_Color;
#endif

void main() {
#ifdef INSTANCED
    vec3 normal = face_normal, tint = face_colour.rgb;
    vec4 place = vec4(face_place + 3.0 * vec3(normal.z * p3d_Vertex.x, p3d_Vertex.y, -normal.x * p3d_Vertex.x), 1.0);
    texel = face_texel + vec3(p3d_Vertex.x, -p3d_Vertex.y, 0.0) * 0.5;
#else
    vec3 normal = p3d_Normal, tint = p3d_Color.rgb;
    vec4 place = p3d_Vertex;
    texel = p3d_MultiTexCoord0;
#endif
    gl_Position = p3d_ModelViewProjectionMatrix * place;
    light = tint * sqrt(mix(ground, sky, normal.y * 0.5 + 0.5) + sun * max(dot(normal, to_sun), 0.0));
    thickness = (gl_Position.w - haze.x) * haze.y;
    air = horizon;
}
#else
uniform sampler2DArray tiles;

void main() {
    float depth = max(thickness, 0.0);
    pixel = vec4(mix(air, texture(tiles, texel).rgb * light, 1.0 / (1.0 + depth + depth * depth)), 1.0);
}
#endif
#endif
