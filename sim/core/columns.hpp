// Values that bodies carry beside those that every run has. One declaration takes a column through rewinds, changes of
// device, mergers, thinning, snapshots, ranks, CSV and Python.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sim/core/unit_names.hpp"

namespace virial {

enum class Scalar : std::uint8_t { int8, uint8, int16, uint16, int32, uint32, int64, uint64, float32, float64 };

/// Calls `visit` with a zero of that type.
template <class Visit>
auto with_type(Scalar scalar, const Visit& visit) {
  switch (scalar) {
    case Scalar::int8:
      return visit(std::int8_t{});
    case Scalar::uint8:
      return visit(std::uint8_t{});
    case Scalar::int16:
      return visit(std::int16_t{});
    case Scalar::uint16:
      return visit(std::uint16_t{});
    case Scalar::int32:
      return visit(std::int32_t{});
    case Scalar::uint32:
      return visit(std::uint32_t{});
    case Scalar::int64:
      return visit(std::int64_t{});
    case Scalar::uint64:
      return visit(std::uint64_t{});
    case Scalar::float32:
      return visit(float{});
    default:
      return visit(double{});
  }
}

/// A constant column stays on the host. Kernels may change a conserved one, which the store has under its name.
enum class Lifetime : std::uint8_t { constant, conserved };

/// What the body that is left of two gets. The bodies of a split all get their parent's value.
enum class OnMerger : std::uint8_t { heavier, mean_by_mass };

struct ColumnDescription {
  std::string name;     ///< in CSV, Python and the store
  std::string dataset;  ///< in HDF5, and what tells columns apart
  Scalar scalar = Scalar::float32;
  unsigned width = 1;
  Lifetime lifetime = Lifetime::constant;
  OnMerger on_merger = OnMerger::heavier;
  unsigned types = ~0U;  ///< a bit for each BodyType that has it. Stars that were gas have what gas has.
  double brightest = 0;  ///< a conserved float32 of the gas is a colour, for four decades up to this
  Dimension dimension;
  bool is_declared = false;  ///< by a module. Bodies that were given no value then hold zero, and else NaN.

  [[nodiscard]] std::size_t bytes() const {
    return width * with_type(scalar, [](auto zero) { return sizeof(zero); });
  }
  /// Of a row, which is padded to whole ones.
  [[nodiscard]] std::size_t words() const { return (bytes() + 3) / 4; }
  [[nodiscard]] bool has_layout_of(const ColumnDescription& other) const {
    return dataset == other.dataset && scalar == other.scalar && width == other.width;
  }

  bool operator==(const ColumnDescription&) const = default;
};

/// A module's float32. `about` needs only what differs from the usual, and no name.
inline ColumnDescription conserved_column(std::string_view name, ColumnDescription about) {
  about.name = name;
  about.lifetime = Lifetime::conserved;
  about.is_declared = true;
  return about;
}

/// A row for each body.
struct HostColumn {
  ColumnDescription about;
  std::vector<std::uint32_t> words;

  [[nodiscard]] std::size_t size() const { return words.size() / about.words(); }
  void resize(std::size_t count);

  [[nodiscard]] std::span<const std::byte> row(std::size_t body) const {
    return std::as_bytes(std::span(words).subspan(body * about.words())).first(about.bytes());
  }
  std::span<std::byte> row(std::size_t body) {
    return std::as_writable_bytes(std::span(words).subspan(body * about.words())).first(about.bytes());
  }
  [[nodiscard]] double number(std::size_t body, unsigned item = 0) const;
  void set_number(std::size_t body, unsigned item, double value);
  /// With all its digits; empty for NaN.
  [[nodiscard]] std::string text(std::size_t body, unsigned item) const;

  bool operator==(const HostColumn&) const = default;
};

using HostColumns = std::vector<HostColumn>;

/// By its name or its dataset's. Null if there is none.
const HostColumn* find_column(const HostColumns& columns, std::string_view name);

/// The one of that layout, which is added with `count` rows if there is none.
HostColumn& require_column(HostColumns& columns, const ColumnDescription& about, std::size_t count);

/// A declared column for `count` bodies, with the numbers of the columns that have its dataset's name and its width.
HostColumn as_declared(const ColumnDescription& about, const HostColumns& given, std::size_t count);

/// The `later` ones take the place of all with their datasets' names and widths.
void update_columns(HostColumns& columns, HostColumns later);

HostColumns select(const HostColumns& columns, std::span<const std::size_t> chosen);
/// Both get the columns of either.
void append(HostColumns& columns, std::size_t count, const HostColumns& more, std::size_t more_count);
/// Multiplies lengths, times and masses in them.
void rescale(HostColumns& columns, double length, double time, double mass);
/// `fraction` is the lost body's share of their mass.
void merge_rows(HostColumns& columns, std::size_t kept, std::size_t lost, double fraction);

}  // namespace virial
