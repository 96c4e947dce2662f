#include "sim/io/gadget.hpp"

#include <fmt/format.h>

#include <numeric>
#include <optional>

#include "common/errors.hpp"
#include "sim/core/extent.hpp"
#include "sim/io/snapshot_parts.hpp"

namespace virial {
namespace {

constexpr std::uint32_t kHeaderBytes = 256;
constexpr std::uint32_t kLabelBytes = 8;
constexpr double kGravityInGalacticUnits = 43007.1;

/// Gadget-4's own header has 24 bytes for each type, and 48 more. Zero for any other length.
std::size_t types_in_long_header(std::size_t bytes) {
  constexpr std::size_t kMostTypes = 32;
  return bytes > 48 && bytes % 24 == 0 && bytes / 24 - 2 <= kMostTypes ? bytes / 24 - 2 : 0;
}

std::optional<std::endian> byte_order_of(BinaryFile& file) {
  if (file.size() < 8) return std::nullopt;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const Bytes start = file.read(0, 8, order, "its header");
    const auto length = start.at<std::uint32_t>(0);
    if (length == kHeaderBytes || types_in_long_header(length) > 0 ||
        (length == kLabelBytes && start.data.ends_with("HEAD")))
      return order;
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

  /// The width of a block's numbers, if it has `items` of them.
  [[nodiscard]] std::size_t width_in(const Bytes& block, std::string_view label, std::uint64_t items) const {
    const std::size_t bytes = block.data.size();
    if (bytes != 4 * items && bytes != 8 * items) {
      fail_in(file_.path(), fmt::format("the header's counts call for {} values in block '{}', which has {} bytes",
                                        items, label, bytes));
    }
    return bytes / items;
  }

  std::pair<Bytes, std::size_t> read_numbers(std::string_view label, std::uint64_t items) {
    Bytes block = read(label);
    const std::size_t width = width_in(block, label, items);
    return {std::move(block), width};
  }

  [[nodiscard]] const std::filesystem::path& path() const { return file_.path(); }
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

struct GadgetHeader {
  std::vector<std::uint64_t> counts;
  std::vector<double> masses;  // zero where bodies have their own
  double total = 0;            // in all parts
  int parts = 1;
  bool has_entropies = false;  // in place of energies
  GadgetCosmos cosmos;
};

GadgetHeader read_header(Blocks& blocks, const std::filesystem::path& path) {
  const Bytes bytes = blocks.read("HEAD");
  const bool classic = bytes.data.size() == kHeaderBytes;
  const std::size_t types = classic ? 6 : types_in_long_header(bytes.data.size());
  if (types == 0) fail_in(path, "the Gadget header is neither 256 bytes long nor one of Gadget-4's");
  GadgetHeader header;
  for (std::size_t type = 0; type < types; ++type) {
    header.counts.push_back(classic ? bytes.at<std::uint32_t>(4 * type) : bytes.at<std::uint64_t>(8 * type));
    header.masses.push_back(bytes.at<double>((classic ? 24 : 16 * types) + 8 * type));
    header.total += classic ? bytes.at<std::uint32_t>(96 + 4 * type)
                            : static_cast<double>(bytes.at<std::uint64_t>(8 * (types + type)));
    if (header.counts.back() >> 40U != 0) fail_in(path, "the Gadget header's counts are damaged");
  }
  const auto real = [&](std::size_t offset) { return bytes.at<double>(offset); };
  header.parts = bytes.at<std::int32_t>(classic ? 124 : 24 * types + 24);
  header.has_entropies = classic && bytes.at<std::int32_t>(192) == 1;
  header.cosmos = classic ? GadgetCosmos{real(72), real(80), real(128), real(136), real(152), real(144)}
                          : GadgetCosmos{real(24 * types), real(24 * types + 8), real(24 * types + 16)};
  return header;
}

/// The MASS block should list only the types that the header's table leaves out, but some programs list all.
class MassBlock {
 public:
  MassBlock(Blocks& blocks, const GadgetHeader& header, std::uint64_t count, std::size_t usual_width) {
    std::uint64_t own = 0;
    for (std::size_t type = 0; type < header.counts.size(); ++type)
      own += header.masses[type] == 0 ? header.counts[type] : 0;
    if (own == 0) return;
    block_ = blocks.read("MASS");
    const std::size_t bytes = block_.data.size();
    const bool may_list_all = own < count && (bytes == 4 * count || bytes == 8 * count);
    width_ = bytes / count;
    // Half as many numbers of twice the width fill the same block.
    const bool may_list_own = bytes == 4 * own || bytes == 8 * own;
    lists_all_ = may_list_all && (!may_list_own || (width_ == usual_width && agrees_with_table(header, blocks.path())));
    if (!lists_all_) width_ = blocks.width_in(block_, "MASS", own);
  }

  /// For each body in turn.
  double next(double table_mass) {
    const std::size_t place = next_;
    if (lists_all_ || table_mass == 0) ++next_;
    return table_mass == 0 ? block_.real(place, width_) : table_mass;
  }

 private:
  [[nodiscard]] bool agrees_with_table(const GadgetHeader& header, const std::filesystem::path& path) const {
    std::size_t first = 0;
    for (std::size_t type = 0; type < header.counts.size(); first += header.counts[type++]) {
      if (header.counts[type] == 0 || header.masses[type] == 0) continue;
      const double listed = block_.real(first, width_);
      if (listed == 0)
        fail_in(path, "its mass block may hold floats for all types, or doubles for those not in the table");
      if (!(std::abs(listed / header.masses[type] - 1) < 1e-5)) return false;
    }
    return true;
  }

  Bytes block_;
  std::size_t width_ = 0;
  bool lists_all_ = false;
  std::size_t next_ = 0;
};

/// A file without them still serves for gravity.
void read_energies(Blocks& blocks, std::size_t first, std::size_t count, Bodies& bodies) {
  try {
    const auto [energies, width] = blocks.read_numbers("U   ", count);
    bodies.gas.resize(bodies.size());
    for (std::size_t i = 0; i < count; ++i) bodies.gas[first + i].energy = energies.real(i, width);
  } catch (const Error&) {
    return;
  }
}

/// Appends one file's bodies.
void read_part(const std::filesystem::path& path, BodyFile& file) {
  Blocks blocks(path);
  const GadgetHeader header = read_header(blocks, path);
  file.format = blocks.format();
  file.parts.push_back(path);
  const std::uint64_t count = std::reduce(header.counts.begin(), header.counts.end());
  if (count == 0) return;
  constexpr std::uint64_t kLeastBytesPerBody = 28;  // a count beyond the file's size is damage, which the blocks report
  if (count <= std::filesystem::file_size(path) / kLeastBytesPerBody)
    require_readable(path, file.bodies.size() + count);

  const auto [positions, position_width] = blocks.read_numbers("POS ", 3 * count);
  const auto [velocities, velocity_width] = blocks.read_numbers("VEL ", 3 * count);
  const auto [ids, id_width] = blocks.read_numbers("ID  ", count);
  MassBlock masses(blocks, header, count, velocity_width);
  Bodies& bodies = file.bodies;
  const std::size_t first = bodies.size();
  bodies.resize(first + count);
  std::size_t i = 0;
  for (std::size_t type = 0; type < header.counts.size(); ++type) {
    for (const std::size_t end = i + header.counts[type]; i < end; ++i) {
      bodies.type[first + i] = type_numbered(type);
      bodies.id[first + i] = id_width == 4 ? ids.at<std::uint32_t>(4 * i) : ids.at<std::uint64_t>(8 * i);
      bodies.mass[first + i] = masses.next(header.masses[type]);
      for (int axis = 0; axis < 3; ++axis) {
        bodies.position[first + i][axis] = positions.real(3 * i + axis, position_width);
        bodies.velocity[first + i][axis] = velocities.real(3 * i + axis, velocity_width);
      }
    }
  }
  if (header.counts[0] > 0) read_energies(blocks, first, header.counts[0], bodies);
}

/// The critical density is 28 in Mpc/h and 1e10 solar masses/h, and 2.8e-8 in kpc/h.
bool counts_in_megaparsecs(const Bodies& bodies, double box) {
  const double side = box > 0 ? box : 2 * Extent(bodies.position).radius(0.5);
  return global_mass(bodies) / (side * side * side) > 1e-3;
}

}  // namespace

bool is_gadget(BinaryFile& file) { return byte_order_of(file).has_value(); }

int count_gadget_parts(const std::filesystem::path& path) {
  Blocks blocks(path);
  return std::max(1, read_header(blocks, path).parts);
}

BodyFile read_gadget(const std::filesystem::path& path) {
  Blocks blocks(path);
  const GadgetHeader header = read_header(blocks, path);
  BodyFile file{.bodies = {.time = header.cosmos.time}, .cosmological = header.cosmos.expands()};
  for (int part = 0; part < std::max(1, header.parts); ++part)
    read_part(header.parts > 1 ? part_of_snapshot(path, part, header.parts) : path, file);
  file.heat = header.has_entropies ? Heat::entropy : Heat::energy_unless_zero;
  check_bodies(path, file);
  compare_with_total(header.total, file);
  header.cosmos.describe_box(file);
  guess_gadget_units(header.cosmos, file);
  return file;
}

CosmicFactors GadgetCosmos::factors() const {
  const double scale = redshift > 0 && std::abs(time * (1 + redshift) - 1) > 1e-3 ? 1 / (1 + redshift) : time;
  return {hubble > 0 && hubble < 10 ? hubble : 0, scale, std::sqrt(scale)};
}

void GadgetCosmos::describe_box(BodyFile& file) const {
  file.box = box > 0 && is_finite(box) ? box : 0;
  file.scale_factor = file.cosmological ? factors().length : 0;
  file.cosmos = {0, matter, lambda};
}

void guess_gadget_units(const GadgetCosmos& cosmos, BodyFile& file) {
  const Bodies& bodies = file.bodies;
  const double mass = global_mass(bodies);
  bool galactic = std::abs(mass - 1) > 0.01;
  if (!file.cosmological && std::ranges::count(bodies.velocity, bodies.velocity[0]) < std::ssize(bodies.velocity)) {
    const double binding_gravity =
        std::pow(Extent(bodies.velocity).radius(0.5), 2) * Extent(bodies.position).radius(0.5) / mass;
    galactic = binding_gravity > std::sqrt(kGravityInGalacticUnits);
  }
  std::string guess = "G = 1";
  if (galactic) {
    const bool large = file.cosmological && counts_in_megaparsecs(bodies, cosmos.box);
    const std::string per = file.cosmological ? "/h" : "";
    const std::string length = (large ? "Mpc" : "kpc") + per;
    file.gravity = kGravityInGalacticUnits / (large ? 1000 : 1);
    file.units = {length, length + " s/km", "1e10 Msun" + per, file.cosmological ? cosmos.factors() : CosmicFactors()};
    guess = fmt::format("{}, 1e10 solar masses{} and km/s, G = {:g}", length, per, file.gravity);
  }
  file.notes.push_back(
      fmt::format("the file names no units; its masses and speeds suggest {} (--gravity sets another)", guess));
}

}  // namespace virial
