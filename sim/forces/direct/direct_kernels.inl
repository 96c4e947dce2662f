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
       Scaling scaling, GLOBAL Quad* narrow_points, GLOBAL Body* wide_points) {
  TAKE_ITEM(i);
  const uint place = least(i, count - 1);
  Body body = bodies[row_of_body[order ? order[place] : place]];
  for (int axis = 0; axis < 3; ++axis)
    body.position[axis] = scaled(body.position[axis], scaling.origin.axis[axis], scaling.per_length);
  body.mass = i < count ? wide_mul(body.mass, scaling.per_mass) : 0;
  if (wide_points) {
    wide_points[i] = body;
  } else {
    narrow_points[i] =
        quad(to_float(body.position[0]), to_float(body.position[1]), to_float(body.position[2]), to_float(body.mass));
  }
}

// Beside the points, and to one of the two arrays.
KERNEL(list_softs, GLOBAL const Wide* lengths, GLOBAL const uint* order, GLOBAL const uint* row_of_body, uint count,
       Wide per_length, Wide floor2, GLOBAL float* narrow_softs, GLOBAL Wide* wide_softs) {
  TAKE_ITEM(i);
  const uint place = least(i, count - 1);
  const Wide length = wide_mul(lengths[row_of_body[order ? order[place] : place]], per_length);
  if (narrow_softs) {
    narrow_softs[i] = half_square(to_float(length), to_float(floor2));
  } else {
    wide_softs[i] = wide_mul(to_wide(0.5F), wide_add(wide_mul(length, length), floor2));
  }
}

KERNEL(add_bands, GLOBAL const float* narrow_sums, GLOBAL const Wide* wide_sums, uint bands, uint padded, uint pull,
       Wide scale, GLOBAL const uint* order, GLOBAL const uint* row_of_body, FIELD_PARAMETERS) {
  TAKE_ITEM(i);
  const FieldView field = FIELD_VIEW;
  Wide totals[4] = {0, 0, 0, 0};
  UNROLL
  for (int k = 0; k < 4; ++k) {
    for (uint band = 0; band < bands && (pull != 0) == (k < 3); ++band) {
      const ulong place = 4 * ((ulong)band * padded + i) + k;
      totals[k] = wide_add(totals[k], wide_sums ? wide_sums[place] : to_wide(narrow_sums[place]));
    }
    totals[k] = wide_mul(scale, totals[k]);
  }
  give_wide_field(field, row_of_body[order ? order[i] : i], pull != 0, totals);
}

END_SHARED
