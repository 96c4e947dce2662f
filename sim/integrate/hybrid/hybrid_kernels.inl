// Between the host's particles, which are the bodies with these numbers, and the solvers' rows.
#pragma once

#include "sim/state/columns.inl"

BEGIN_SHARED

KERNEL(place_points, GLOBAL const Body* points, GLOBAL const uint* numbers, GLOBAL const uint* row_of_body,
       GLOBAL Body* bodies) {
  TAKE_ITEM(i);
  bodies[row_of_body[numbers[i]]] = points[i];
}

KERNEL(list_accelerations, GLOBAL const uint* numbers, GLOBAL const uint* row_of_body, FIELD_PARAMETERS, Float64 unit,
       GLOBAL Vector* accelerations) {
  TAKE_ITEM(i);
  const FieldView field = FIELD_VIEW;
  accelerations[i] = acceleration_of(field, row_of_body[numbers[i]], unit);
}

END_SHARED
