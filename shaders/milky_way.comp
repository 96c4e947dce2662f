// A map of a band like the Milky Way's, where that lies in the ecliptic of J2000.
layout(local_size_x = 32, local_size_y = 8) in;
layout(binding = 0) writeonly uniform image2D target;

void main() {
  const vec3 to_centre = vec3(-0.0549, -0.9938, -0.0965);
  const vec3 pole = vec3(-0.8677, -0.0004, 0.4971);
  vec2 angles =
      ((vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(imageSize(target)) - vec2(0.5, 0.0)) * vec2(2.0 * pi, pi);
  vec3 ray = vec3(sin(angles.y) * vec2(cos(angles.x), sin(angles.x)), cos(angles.y));
  float height = dot(ray, pole);
  float inward = 0.5 + 0.5 * dot(ray, to_centre);
  float disc = (0.3 + inward * inward) * exp(-abs(height) / 0.11) * exp(0.8 * fractal(7.0 * ray, 0.0, 5));
  float bulge = 2.5 * exp(-sqrt(110.0 * (1.0 - inward) + 50.0 * height * height));
  float lane = (height + 0.05 * fractal(3.0 * ray + 5.0, 0.0, 3)) / 0.06;
  float dust = (0.4 + 1.6 * inward) * exp(-abs(lane) + 2.2 * fractal(11.0 * ray + 9.0 * height * pole, 0.0, 5));
  vec3 light = disc * mix(vec3(0.75, 0.85, 1.1), vec3(1.0, 0.9, 0.8), inward) + bulge * vec3(1.15, 0.88, 0.62);
  imageStore(target, ivec2(gl_GlobalInvocationID.xy),
             vec4(0.011 * light * (0.1 + 0.9 * exp(-dust * vec3(0.8, 1.0, 1.3))), 1.0));
}
