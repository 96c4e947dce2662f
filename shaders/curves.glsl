uniform bool filmic;

// Both curves grow without bound and only in brightness, so that hue is kept (Lupton et al. 2004).
float stretch(float brightness) {
  if (filmic) return 0.9 * log(1.0 + 0.2 * brightness * (brightness + 0.1) / (brightness + 0.4));
  float decades = asinh(brightness / 0.3);
  return decades * (0.05 + decades * (0.022 + 0.011 * decades));
}
