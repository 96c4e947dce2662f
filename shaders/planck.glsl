// In linear sRGB, of unit luminance: Planck's law at three wavelengths, against 6,500 K.
vec3 blackbody(float kelvins) {
  const vec3 quanta = 14388.0 / vec3(0.61, 0.55, 0.465);
  vec3 colour = (exp(quanta / 6500.0) - 1.0) / (exp(quanta / max(kelvins, 800.0)) - 1.0);
  return colour / luminance(colour);
}
