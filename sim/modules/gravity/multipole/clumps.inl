// A clump is four bodies that follow each other in a leaf, or its last few.
#pragma once

#include "sim/modules/gravity/multipole/walk.inl"

BEGIN_SHARED

CONSTANT(kClump, 4);
CONSTANT(kClumpsInLeaf, kLeafBodies / kClump);

STRUCT(Clumps) {
  GLOBAL const Quad* centres;  // of mass, from the leaf's; w is the mass
  GLOBAL const float* radii;
  GLOBAL const Quad* boxes;  // only in a periodic box: for each leaf, the middle of its bodies' bounds and their reach
};

// The numbers have gaps, which spares a scan.
FUNCTION uint first_clump_of(uint leaf, uint first_body) { return first_body / kClump + leaf; }

// Bodies that coincide give exactly their place, so that none pulls on itself.
FUNCTION Quad centre_of_clump(const Quad* points) {
  const Quad anchor = points[0];
  Quad sum = quad(0, 0, 0, anchor.w);
  UNROLL
  for (uint k = 1; k < kClump; ++k) {
    const Quad point = points[k];
    sum = quad(sum.x + point.w * (point.x - anchor.x), sum.y + point.w * (point.y - anchor.y),
               sum.z + point.w * (point.z - anchor.z), sum.w + point.w);
  }
  const float per_mass = sum.w > 1e-30F ? 1 / sum.w : 0;
  return quad(anchor.x + sum.x * per_mass, anchor.y + sum.y * per_mass, anchor.z + sum.z * per_mass, sum.w);
}

END_SHARED
