// Dust that follows simulated gas. A column of it has an optical depth, and the mean and spread of its depth codes.

const vec3 extinction = vec3(0.7, 1.0, 1.33);

// From 0 to 1, and finest near the focus.
float gas_depth_code(float beyond_focus) { return 0.5 + 0.5 * beyond_focus / (1.5 + abs(beyond_focus)); }

// What a column leaves of the light of stars that are mixed with it. Light is smoothed without this and takes it on
// afterwards, so lanes stay as sharp as the gas is, however few the stars are.
vec3 veil_of(float optical_depth) { return 0.16 + 0.84 * exp(-optical_depth * extinction); }
