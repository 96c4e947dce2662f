#include "sim/io/gadget.hpp"

#include <fmt/format.h>

#include <optional>

#include "sim/core/extent.hpp"

namespace virial {
namespace {

constexpr std::uint32_t kHeaderBytes = 256;
constexpr std::uint32_t kLabelBytes = 8;
constexpr double kGravityInGalacticUnits = 43007.1;

std::optional<std::endian> byte_order_of(BinaryFile& file) {
  if (file.size() < 8) return std::nullopt;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const Bytes start = file.read(0, 8, order, "its header");
    const auto length = start.at<std::uint32_t>(0);
    if (length == kHeaderBytes || (length == kLabelBytes && start.data.ends_with("HEAD"))) return order;
  }
  return std::nullopt;
}

/// Blocks are `length, payload, length`. Format 1 has them in a fixed order; format 2 labels each.
class Blocks {
 public:
  explicit Blocks(const std::filesystem::path& path) : file_(path) {
    const std::optional<std::endian> order = byte_order_of(file_);
    if (!order) fail_in(path, "this is not a Gadget file");
    order_ = order.value_or(order_);
    labelled_ = length_at(0, "HEAD") == kLabelBytes;
  }

  Bytes read(std::string_view label) {
    if (labelled_) {
      for (next_ = 0; next_block(label, true).data.substr(0, 4) != label;) next_block(label, false);
    }
    return next_block(label, true);
  }

  /// A block of `items` numbers, and their width.
  std::pair<Bytes, std::size_t> read_numbers(std::string_view label, std::uint64_t items) {
    Bytes block = read(label);
    const std::size_t bytes = block.data.size();
    if (bytes != 4 * items && bytes != 8 * items) {
      fail_in(file_.path(), fmt::format("the header's counts call for {} values in block '{}', which has {} bytes",
                                        items, label, bytes));
    }
    return {std::move(block), bytes / items};
  }

  [[nodiscard]] std::string format() const {
    return fmt::format("Gadget format {}, {}-endian", labelled_ ? 2 : 1, order_ == std::endian::big ? "big" : "little");
  }

 private:
  std::uint32_t length_at(std::uint64_t offset, std::string_view label) {
    return file_.read(offset, 4, order_, fmt::format("or before block '{}'", label)).at<std::uint32_t>(0);
  }

  Bytes next_block(std::string_view label, bool wanted) {
    const std::uint64_t start = next_ + 4;
    const std::uint32_t length = length_at(next_, label);
    if (length_at(start + length, label) != length) {
      fail_in(file_.path(), fmt::format("the lengths round the block at byte {} differ", next_));
    }
    next_ = start + length + 4;
    return file_.read(start, wanted ? length : 0, order_, label);
  }

  BinaryFile file_;
  std::endian order_ = std::endian::little;
  bool labelled_ = false;
  std::uint64_t next_ = 0;
};

/// Appends one file's bodies. Returns how many files the snapshot has.
int read_part(const std::filesystem::path& path, BodyFile& file) {
  Blocks blocks(path);
  const Bytes header = blocks.read("HEAD");
  if (header.data.size() != kHeaderBytes) fail_in(path, "the Gadget header is not 256 bytes long");
  file.format = blocks.format();
  file.bodies.time = header.at<double>(72);
  file.cosmological = header.at<double>(80) > 0;
  const auto count_of = [&](int type) { return header.at<std::uint32_t>(4 * type); };
  const auto table_mass = [&](int type) { return header.at<double>(24 + 8 * type); };
  std::uint64_t count = 0;
  std::uint64_t own_masses = 0;
  for (int type = 0; type < kBodyTypes; ++type) {
    count += count_of(type);
    own_masses += table_mass(type) == 0 ? count_of(type) : 0;
  }
  if (count == 0) return header.at<std::int32_t>(124);
  constexpr std::uint64_t kLeastBytesPerBody = 28;  // a count beyond the file's size is damage, which the blocks report
  if (count <= std::filesystem::file_size(path) / kLeastBytesPerBody)
    require_readable(path, file.bodies.size() + count);

  const auto [positions, position_width] = blocks.read_numbers("POS ", 3 * count);
  const auto [velocities, velocity_width] = blocks.read_numbers("VEL ", 3 * count);
  const auto [ids, id_width] = blocks.read_numbers("ID  ", count);
  const auto [masses, mass_width] =
      own_masses > 0 ? blocks.read_numbers("MASS", own_masses) : std::pair<Bytes, std::size_t>();
  Bodies& bodies = file.bodies;
  const std::size_t first = bodies.size();
  bodies.resize(first + count);
  std::size_t i = 0;
  std::size_t next_mass = 0;
  for (int type = 0; type < kBodyTypes; ++type) {
    for (const std::size_t end = i + count_of(type); i < end; ++i) {
      bodies.type[first + i] = static_cast<BodyType>(type);
      bodies.id[first + i] = id_width == 4 ? ids.at<std::uint32_t>(4 * i) : ids.at<std::uint64_t>(8 * i);
      bodies.mass[first + i] = table_mass(type) == 0 ? masses.real(next_mass++, mass_width) : table_mass(type);
      for (int axis = 0; axis < 3; ++axis) {
        bodies.position[first + i][axis] = positions.real(3 * i + axis, position_width);
        bodies.velocity[first + i][axis] = velocities.real(3 * i + axis, velocity_width);
      }
    }
  }
  return header.at<std::int32_t>(124);
}

}  // namespace

bool is_gadget(BinaryFile& file) { return byte_order_of(file).has_value(); }

BodyFile read_gadget(const std::filesystem::path& path) {
  BodyFile file;
  if (const int parts = read_part(path, file); parts > 1) {
    file = {};
    for (int part = 0; part < parts; ++part) read_part(part_of_snapshot(path, part, parts), file);
  }
  check_bodies(path, file);
  guess_gadget_units(file);
  return file;
}

void guess_gadget_units(BodyFile& file) {
  const Bodies& bodies = file.bodies;
  const double mass = total_mass(bodies);
  bool galactic = std::abs(mass - 1) > 0.01;
  if (!file.cosmological && std::ranges::count(bodies.velocity, bodies.velocity[0]) < std::ssize(bodies.velocity)) {
    const double binding_gravity =
        std::pow(Extent(bodies.velocity).radius(0.5), 2) * Extent(bodies.position).radius(0.5) / mass;
    galactic = binding_gravity > std::sqrt(kGravityInGalacticUnits);
  }
  file.gravity = galactic ? kGravityInGalacticUnits : 1;
  if (galactic) file.units = {"kpc", "kpc s/km", "1e10 Msun"};
  file.notes.push_back(fmt::format("the file names no units; its masses and speeds suggest {} (--gravity sets another)",
                                   galactic ? "kpc, 1e10 solar masses and km/s, G = 43007.1" : "G = 1"));
}

}  // namespace virial
