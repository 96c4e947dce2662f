// Direct summation takes the bodies in the source's order, so that its sums do not depend on their rows. If some are
// massless, `order` lists the others first.
#pragma once

#include "sim/physics/physics.inl"
#include "sim/state/columns.inl"

BEGIN_SHARED

// For each body, and a last one.
KERNEL(mark_massive, GLOBAL const Body* bodies, GLOBAL const uint* row_of_body, GLOBAL uint* marks) {
  TAKE_ITEM(i);
  marks[i] = i + 1 < items && has_mass(bodies[row_of_body[i]]) ? 1 : 0;
}

// `ranks` are the marks, scanned.
KERNEL(order_by_mass, GLOBAL const uint* ranks, GLOBAL uint* order) {
  TAKE_ITEM(i);
  order[ranks[i + 1] > ranks[i] ? ranks[i] : ranks[items] + i - ranks[i]] = i;
}

// To one of the two arrays. The end is filled up with massless copies of the last body.
KERNEL(list_points, GLOBAL const Body* bodies, GLOBAL const uint* order, GLOBAL const uint* row_of_body, uint count,
       Scaling scaling, GLOBAL Quad* float32_points, GLOBAL Body* float64_points) {
  TAKE_ITEM(i);
  const uint place = least(i, count - 1);
  Body body = bodies[row_of_body[order ? order[place] : place]];
  for (int axis = 0; axis < 3; ++axis)
    body.position[axis] = scaled(body.position[axis], scaling.origin.axis[axis], scaling.per_length);
  body.mass = i < count ? float64_mul(body.mass, scaling.per_mass) : 0;
  if (float64_points) {
    float64_points[i] = body;
  } else {
    float32_points[i] =
        quad(to_float(body.position[0]), to_float(body.position[1]), to_float(body.position[2]), to_float(body.mass));
  }
}

// Beside the points, and to one of the two arrays.
KERNEL(list_softs, GLOBAL const Float64* lengths, GLOBAL const uint* order, GLOBAL const uint* row_of_body, uint count,
       Float64 per_length, Float64 floor2, GLOBAL float* float32_softs, GLOBAL Float64* float64_softs) {
  TAKE_ITEM(i);
  const uint place = least(i, count - 1);
  const Float64 length = float64_mul(lengths[row_of_body[order ? order[place] : place]], per_length);
  if (float32_softs) {
    float32_softs[i] = half_square(to_float(length), to_float(floor2));
  } else {
    float64_softs[i] = float64_mul(to_float64(0.5F), float64_add(float64_mul(length, length), floor2));
  }
}

KERNEL(add_bands, GLOBAL const float* float32_sums, GLOBAL const Float64* float64_sums, uint bands, uint padded,
       uint acceleration, Float64 scale, GLOBAL const uint* order, GLOBAL const uint* row_of_body, FIELD_PARAMETERS) {
  TAKE_ITEM(i);
  const FieldView field = FIELD_VIEW;
  Float64 totals[4] = {0, 0, 0, 0};
  UNROLL
  for (int k = 0; k < 4; ++k) {
    for (uint band = 0; band < bands && (acceleration != 0) == (k < 3); ++band) {
      const ulong place = 4 * ((ulong)band * padded + i) + k;
      totals[k] = float64_add(totals[k], float64_sums ? float64_sums[place] : to_float64(float32_sums[place]));
    }
    totals[k] = float64_mul(scale, totals[k]);
  }
  give_float64_field(field, row_of_body[order ? order[i] : i], acceleration != 0, totals);
}

END_SHARED
