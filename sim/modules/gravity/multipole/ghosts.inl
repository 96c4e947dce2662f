// What ranks tell each other before a pass.
#pragma once

#include "sim/modules/gravity/multipole/walk.inl"

BEGIN_SHARED

// A box that holds some of a rank's bodies. The boxes within it follow it, up to `next`.
STRUCT(Region) {
  float low[3];
  float high[3];
  float allowed_error;
  uint next;
};

// A bit for each of the ranks that a pass serves.
STRUCT(Takers) {
  ulong whole;   // that make do with the cell's ghosts
  ulong opened;  // that need its children, or its bodies
};

// A coordinate of the tree, in two parts like a cell's.
STRUCT(Middle) {
  float centre;
  float rest;
};

END_SHARED
