// The tree's cells and the upward pass, for every back end.
//
// Cells are numbered plane after plane, leaves first. Each plane ends with a sentinel, so a cell's bodies and children
// end where those of the next number begin. Bodies are held relative to their leaf's centre, and centres as sums of two
// floats, so float32 arithmetic serves structure that is tiny beside the whole.
#pragma once

#include <array>

#include "sim/fmm/keys.hpp"

namespace virial::fmm {

struct alignas(16) Cell {
  Vec3f centre;  ///< of mass
  float radius;  ///< holds all its bodies
  Vec3f centre_rest;
  float mass;
};

VIRIAL_ANYWHERE Vec3f offset_between(const Cell& from, const Cell& to) {
  return (to.centre - from.centre) + (to.centre_rest - from.centre_rest);
}

inline constexpr int kStoredMoments = physics::kMultipoleTerms - physics::kFirstQuadrupole;

struct alignas(16) Moments {
  float terms[kStoredMoments];
};

/// The first cell of each plane, and after the last plane the number of cells.
struct Planes {
  unsigned count = 0;
  std::array<unsigned, kMostPlanes + 1> first{};

  [[nodiscard]] constexpr unsigned size(unsigned plane) const { return first[plane + 1] - first[plane] - 1; }
  [[nodiscard]] constexpr unsigned cells() const { return first[count]; }
  [[nodiscard]] constexpr unsigned root() const { return first[count - 1]; }
};

/// Views of a back end's arrays.
struct Tree {
  const unsigned* order;  ///< the input index of each sorted body
  Point<float>* points;   ///< sorted
  unsigned* first_body;
  unsigned* first_child;
  Cell* cells;
  Moments* moments;
  unsigned leaves;

  [[nodiscard]] VIRIAL_ANYWHERE bool is_leaf(unsigned cell) const { return cell < leaves; }
  [[nodiscard]] VIRIAL_ANYWHERE unsigned bodies_in(unsigned cell) const {
    return first_body[cell + 1] - first_body[cell];
  }

  VIRIAL_ANYWHERE void load_multipole(unsigned cell, float mass, float* multipole) const {
    const Moments stored = moments[cell];
    multipole[0] = mass;
    PHYSICS_UNROLL
    for (int k = 0; k < kStoredMoments; ++k) multipole[physics::kFirstQuadrupole + k] = stored.terms[k];
  }

  VIRIAL_ANYWHERE void store(unsigned cell, const Cell& summary, const float* multipole) const {
    Moments stored;
    PHYSICS_UNROLL
    for (int k = 0; k < kStoredMoments; ++k) stored.terms[k] = multipole[physics::kFirstQuadrupole + k];
    cells[cell] = summary;
    moments[cell] = stored;
  }
};

/// Finds a centre of mass as an offset from an anchor among the parts. Parts that coincide give exactly their place.
struct CentreFinder {
  Vec3f weighted;
  Vec3f plain;
  float mass = 0;

  VIRIAL_ANYWHERE void add(const Vec3f& offset, float part_mass) {
    weighted += part_mass * offset;
    plain += offset;
    mass += part_mass;
  }

  [[nodiscard]] VIRIAL_ANYWHERE Vec3f offset(unsigned parts) const {
    return mass > 0 ? weighted / mass : plain / static_cast<float>(parts);
  }

  [[nodiscard]] VIRIAL_ANYWHERE Cell cell(const Vec3& anchor, unsigned parts) const {
    const Vec3 centre = anchor + vector_cast<double>(offset(parts));
    const Vec3f rounded = vector_cast<float>(centre);
    return {rounded, 0, vector_cast<float>(centre - vector_cast<double>(rounded)), mass};
  }
};

VIRIAL_ANYWHERE Point<float> relative_point(const Point<double>& body, const Vec3& anchor, const Frame& frame) {
  return to_local<float>(body, Frame{.origin = anchor, .length = frame.length, .mass = frame.mass});
}

/// Takes a leaf's points from offsets to `anchor`, in the solver's coordinates, to offsets to its centre.
VIRIAL_ANYWHERE void summarise_leaf(const Tree& tree, unsigned leaf, const Vec3& anchor, Point<float>* points) {
  const unsigned count = tree.bodies_in(leaf);
  CentreFinder finder;
  for (unsigned i = 0; i < count; ++i) finder.add(points[i].position(), points[i].mass);
  const Vec3f shift = finder.offset(count);
  float multipole[physics::kMultipoleTerms] = {};
  float radius2 = 0;
  for (unsigned i = 0; i < count; ++i) {
    const Point<float> point = make_point(points[i].position() - shift, points[i].mass);
    const float to_centre[3] = {-point.x, -point.y, -point.z};
    physics::add_body_to_multipole(multipole, point.mass, to_centre);
    radius2 = std::max(radius2, dot(point.position(), point.position()));
    points[i] = point;
  }
  Cell cell = finder.cell(anchor, count);
  cell.radius = std::sqrt(radius2);
  tree.store(leaf, cell, multipole);
}

/// Needs the plane below.
VIRIAL_ANYWHERE void summarise_parent(const Tree& tree, unsigned parent) {
  const unsigned begin = tree.first_child[parent];
  const unsigned end = tree.first_child[parent + 1];
  const Cell anchor = tree.cells[begin];
  CentreFinder finder;
  for (unsigned child = begin; child < end; ++child) {
    finder.add(offset_between(anchor, tree.cells[child]), tree.cells[child].mass);
  }
  Cell cell = finder.cell(vector_cast<double>(anchor.centre) + vector_cast<double>(anchor.centre_rest), end - begin);
  float multipole[physics::kMultipoleTerms] = {};
  for (unsigned child = begin; child < end; ++child) {
    const Cell part = tree.cells[child];
    const Vec3f offset = offset_between(part, cell);
    const float to_centre[3] = {offset.x, offset.y, offset.z};
    float part_multipole[physics::kMultipoleTerms];
    tree.load_multipole(child, part.mass, part_multipole);
    physics::add_child_to_multipole(multipole, part_multipole, to_centre);
    cell.radius = std::max(cell.radius, std::sqrt(dot(offset, offset)) + part.radius);
  }
  tree.store(parent, cell, multipole);
}

}  // namespace virial::fmm
