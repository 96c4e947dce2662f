// What worlds and a black hole do to the bodies round them. Places count from the eye.
layout(binding = 2) uniform sampler2D rings;

uniform mat4 to_balls[4];  // in which the largest worlds are unit balls
uniform vec4 suns[4];      // the way to theirs, or zero for a star
uniform int ball_count;
uniform vec4 hole;        // where, and GM/c²; zero if there is none
uniform float per_light;  // takes the vertices' velocities to c's; zero without them

vec3 place_seen(Sight sight) {
  vec3 seen = sight.direction * (fisheye ? sight.depth : sight.depth / -sight.direction.z);
  return fisheye ? seen : seen + vec3(eye.y * seen.z, 0.0, 0.0);
}

// The share of its light that is left. A grain needs the sun, and gives way to a ring that is drawn as a sheet.
float past_worlds(Sight sight, bool is_lit) {
  vec3 seen = place_seen(sight);
  float share = 1.0;
  for (int i = 0; i < ball_count; ++i) {
    vec3 point = (to_balls[i] * vec4(seen, 1.0)).xyz;
    vec3 to_eye = -mat3(to_balls[i]) * seen;
    float along = clamp(-dot(point, to_eye) / dot(to_eye, to_eye), 0.0, 1.0);
    if (length(point + along * to_eye) < 1.0) return 0.0;
    if (is_lit && dot(point, suns[i].xyz) < 0.0) share *= smoothstep(0.98, 1.02, length(cross(point, suns[i].xyz)));
  }
  vec3 place = place_in_ring(seen);
  return is_lit && ball_count > 0 ? share * (1.0 - 0.93 * place.z * textureLod(rings, place.xy, 0.0).g) : share;
}

// A path leaves the nearer of its ends at this angle from the hole. Returns how far short of the hole's other side it
// reaches the further.
float shortfall(float angle, vec2 ends) {
  float impact = ends.x * sin(angle) / sqrt(1.0 - 2.0 / ends.x);
  float sine = min(impact * sqrt(1.0 - 2.0 / ends.y) / ends.y, 1.0);
  return angle + asin(sine) - bending(impact, cos(angle), sqrt(1.0 - sine * sine));
}

// The image on the body's own side of the hole (1) or on the other (-1). Its stretch holds the magnification.
Sight image_of(Sight sight, vec3 seen, float side) {
  vec3 toward = normalize(hole.xyz);
  vec3 offset = (seen - hole.xyz) / hole.w;
  vec2 ranges = vec2(length(hole.xyz) / hole.w, length(offset));
  vec2 ends = vec2(min(ranges.x, ranges.y), max(ranges.x, ranges.y));
  if (ends.x < 3.2) return Sight(toward, vec2(0.0), -1.0, 0.0);
  vec3 aside = cross(cross(toward, offset), toward);
  float wanted = max(atan(length(aside), dot(offset, toward)), 1e-7);
  vec2 bounds = log(vec2(asin(critical_impact * sqrt(1.0 - 2.0 / ends.x) / ends.x), pi - 1e-4));
  for (int round = 0; round < 21; ++round) {
    float middle = 0.5 * (bounds.x + bounds.y);
    bounds[shortfall(exp(middle), ends) < side * wanted ? 0 : 1] = middle;
  }
  float angle = exp(bounds.y);
  float nudge = 0.003 * min(angle, pi - angle) + 1e-4 * step(2.0, angle);
  float slope = (shortfall(angle, ends) - shortfall(angle - nudge, ends)) / nudge;
  float span = length(seen) / hole.w;
  float straight = ends.y * sin(wanted) / span * ends.y * (ends.y + ends.x * cos(wanted)) / (span * span);
  float magnification = angle > 3.0 ? 1.0 : clamp(sin(angle) / max(slope * straight, 1e-20), 0.0, 30.0);

  float impact = ends.x * sin(angle) / sqrt(1.0 - 2.0 / ends.x);
  float from_hole = ranges.x < ranges.y ? angle : asin(min(impact * sqrt(1.0 - 2.0 / ends.y) / ends.y, 1.0));
  Sight image =
      sight_at(length(seen) * (cos(from_hole) * toward + side * sin(from_hole) * aside / max(length(aside), 1e-20)),
               magnification);
  if (!fisheye) image.point.x += focal_length * eye.y;
  return image;
}

// A thin disc's temperature falls as the power 3/4 of the radius. Gravity and motion shift all of it by one factor.
vec3 glow_near_hole(uint body, vec3 seen, vec3 colour) {
  float radius = distance(seen, hole.xyz) / hole.w;
  vec3 velocity =
      per_light > 0.0 ? per_light * (mat3(view) * vector_at(count + body)) / length(view[0].xyz) : vec3(0.0);
  velocity *= min(1.0, 0.9 / max(length(velocity), 1e-9));
  float shift =
      sqrt(max(1.0 - 2.0 / radius, 0.0) * (1.0 - dot(velocity, velocity))) / (1.0 + dot(velocity, normalize(seen)));
  float warmth = shift * pow(max(radius, 6.0) / 10.0, -0.75);
  return mix(blackbody(4200.0 * warmth) * (0.01 + 1.1 * warmth * warmth * warmth), colour,
             smoothstep(60.0, 200.0, radius));
}
