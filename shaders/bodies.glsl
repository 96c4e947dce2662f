// The bodies, and where they fall in the picture. It mirrors BodyStyle and Viewpoint.
layout(local_size_x = 256) in;

layout(std430, binding = 1) readonly buffer Vertices {
  float vertices[];
};  // positions, then perhaps velocities and traits
layout(std430, binding = 2) readonly buffer Styles { uint styles[]; };

uniform uint count;
uniform uint whole_count;  // if these bodies are a part, whose places in the whole follow their styles; or else zero
uniform uint shown_groups;
uniform uint first_trait;  // zero without any
uniform uint new_star_group;
uniform mat4 view;
uniform float drift;  // how far along their velocities the bodies are drawn
uniform vec2 centre;
uniform float focal_length;  // pixels
uniform bool fisheye;
uniform float widest_angle;
uniform vec2 eye;    // its step aside, and that over the focus
uniform vec4 box;    // the middle of the periodic cube that is shown, and its side; zero without one
uniform float slab;  // the share of it, along z
uniform bool fades;  // toward a ball's surface, so that nothing pops in as the middle moves

uint place_of(uint body) { return whole_count == 0u ? body : styles[count + body]; }

uint tint_of(uint style) { return style & 255u; }
float weight_of(uint style) { return exp2((float((style >> 8u) & 255u) - 128.0) / 8.0); }
float sparkle_of(uint style) {
  return (style & 0xff0000u) == 0u ? 0.0 : exp2((float((style >> 16u) & 255u) - 255.0) / 8.0);
}
bool is_grain(uint style) { return (style & 0xff00u) == 0u; }
bool is_shown(uint style) { return ((shown_groups >> ((style >> 24u) & 7u)) & 1u) != 0u; }
uint origin_of(uint style) { return (style >> 27u) & 7u; }
bool is_dust(uint style) { return (style & (1u << 30u)) != 0u; }
bool is_young(uint style) { return (style & (1u << 31u)) != 0u; }

vec3 vector_at(uint index) { return vec3(vertices[3u * index], vertices[3u * index + 1u], vertices[3u * index + 2u]); }

// As BodyBuffers::lend() describes them.
vec2 traits_of(uint body) {
  return first_trait == 0u ? vec2(0.0)
                           : vec2(vertices[first_trait + 2u * body], vertices[first_trait + 2u * body + 1u]);
}
bool is_gas(vec2 traits) { return traits.x > 0.0; }
bool is_new_star(vec2 traits) { return traits.x < 0.0; }

struct Sight {
  vec3 direction;  // from the eye, in its own axes
  vec2 point;      // pixels from the lower left corner
  float depth;     // not positive, or NaN, where it cannot be seen
  float stretch;   // of areas, by the lens; and less where it fades
};

Sight sight_at(vec3 seen, float presence) {
  float range = length(seen);
  if (!fisheye) return Sight(seen / range, centre + seen.xy * (focal_length / -seen.z), -seen.z, presence);
  float aside = max(length(seen.xy), 1e-9 * range);
  float angle = atan(aside, -seen.z);
  return Sight(seen / range, centre + seen.xy * (focal_length * angle / aside),
               angle < widest_angle + 0.13 ? range : -1.0, presence * max(1.0, angle * range / aside));
}

vec3 position_of(uint body) {
  vec3 position = vector_at(body);
  if (drift != 0.0) position += drift * vector_at(count + body);
  return position;
}

Sight sight_from(vec3 position) {
  float presence = 1.0;
  if (box.w > 0.0) {
    vec3 place = (position - box.xyz) / box.w;
    place -= round(place);
    position = box.xyz + box.w * place;
    if (slab < 1.0) presence = 1.0 - smoothstep(0.35, 0.65, abs(place.z) / slab);
    if (fades) presence *= 1.0 - smoothstep(0.35, 0.5, length(place));
    if (presence == 0.0) return Sight(vec3(0.0), vec2(0.0), -1.0, 0.0);
  }
  vec3 seen = (view * vec4(position, 1.0)).xyz;
  if (eye.x != 0.0)
    seen -= fisheye ? eye.x * cross(normalize(seen), vec3(0.0, 1.0, 0.0)) : vec3(eye.x + eye.y * seen.z, 0.0, 0.0);
  return sight_at(seen, presence);
}

Sight sight_of(uint body) { return sight_from(position_of(body)); }

void visit(uint body, uint style);

void main() {
  uint body = gl_GlobalInvocationID.x;
  if (body >= count) return;
  do {
    uint style = styles[body];
    if (is_new_star(traits_of(body))) style = (style & 0x3800ffffu) | new_star_group << 24u;
    if (is_shown(style)) visit(body, style);
    body += gl_NumWorkGroups.x * gl_WorkGroupSize.x;
  } while (body < count);
}
