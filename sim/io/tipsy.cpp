#include "sim/io/tipsy.hpp"

#include <fmt/format.h>

#include <cfloat>
#include <optional>

#include "common/output_file.hpp"
#include "sim/core/random.hpp"
#include "sim/core/reference.hpp"
#include "sim/io/run_settings.hpp"
#include "sim/modules/sph/settings.hpp"

namespace virial {
namespace {

constexpr std::size_t kTipsyHeaderBytes = 28;  // 4 bytes of padding usually follow

/// A record is a mass, a position, a velocity, other fields, a softening and a potential, all 4 bytes wide. ChaNGa
/// can write the position, or that and the velocity, 8 bytes wide.
struct Family {
  BodyType type;
  std::size_t words;
};

constexpr std::array kFamilies{Family{BodyType::gas, 12}, Family{BodyType::halo, 9}, Family{BodyType::star, 11}};

std::uint64_t global_count_of(const Bytes& header, std::size_t family) {
  return header.at<std::uint32_t>(16 + 4 * family);
}

std::optional<Bytes> find_header(BinaryFile& file) {
  if (file.size() < kTipsyHeaderBytes) return std::nullopt;
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    Bytes header = file.read(0, kTipsyHeaderBytes, order, "its header");
    const std::uint64_t sum = global_count_of(header, 0) + global_count_of(header, 1) + global_count_of(header, 2);
    if (header.at<std::uint32_t>(12) == 3 && header.at<std::uint32_t>(8) == sum) return header;
  }
  return std::nullopt;
}

Vec3 vector_at(const Bytes& records, std::size_t word, bool wide) {
  const auto item = [&](std::size_t k) {
    return wide ? records.at<double>(4 * word + 8 * k) : records.real(word + k, 4);
  };
  return {item(0), item(1), item(2)};
}

bool looks_like_softening(std::uint32_t word) {
  const auto value = std::bit_cast<float>(word);
  return word == 0 || (value > 1e-15F && value < 1e25F);
}

/// Whatever the bodies' order and precision, so that it is the same before writing and after reading.
std::uint64_t fingerprint_of(const Bodies& bodies) {
  std::uint64_t sum = 0;
  for (const Vec3& place : bodies.position)
    sum += Random(std::bit_cast<std::uint32_t>(static_cast<float>(place.x))).bits();
  return sum >> 12U;
}

void read_settings_beside(const std::filesystem::path& path, BodyFile& file) {
  constexpr std::uint64_t kMostBytes = 100'000;
  const std::filesystem::path beside = tipsy_settings_for(path);
  if (!is_regular_file(beside)) return;
  BinaryFile settings(beside);
  const Bytes text = settings.read(0, std::min(settings.size(), kMostBytes), std::endian::native, "its text");
  apply_settings(text.data, beside.string(), file, fingerprint_of(file.bodies));
  if (!file.saved) return;
  file.velocities = Velocities::gadget;
  file.heat = Heat::energy;
  const Thermometer thermometer = thermometer_of(file.saved->physics.gravity);
  for (GasState& gas : file.bodies.gas) {
    if (gas.energy > 0 && thermometer.per_kelvin > 0) gas.energy = thermometer.energy_at(gas.energy);
  }
}

std::array<double, 12> record_of(const Bodies& bodies, std::size_t i, const Family& family, const Gravity& gravity,
                                 const Thermometer& thermometer) {
  const Vec3& x = bodies.position[i];
  const Vec3& v = bodies.velocity[i];
  std::array<double, 12> record{bodies.mass[i], x.x, x.y, x.z, v.x, v.y, v.z};
  if (family.type == BodyType::gas && !bodies.gas.empty() && bodies.gas[i].energy >= 0) {
    record[7] = bodies.gas[i].density;
    record[8] = thermometer.per_kelvin > 0 ? thermometer.kelvins_of(bodies.gas[i].energy) : bodies.gas[i].energy;
  }
  if (!bodies.gas.empty() && bodies.gas[i].is_new_star()) record[8] = bodies.gas[i].birth;
  record.at(family.type == BodyType::gas ? 9 : family.words - 2) =
      uses_own_softenings(bodies, gravity) ? bodies.softening[i] : gravity.softening;
  return record;
}

}  // namespace

bool is_tipsy(BinaryFile& file) { return find_header(file).has_value(); }

BodyFile read_tipsy(BinaryFile& file) {
  const Bytes header = find_header(file).value_or(Bytes{std::string(kTipsyHeaderBytes, '\0')});
  std::uint64_t bytes = 0;
  for (std::size_t family = 0; family < kFamilies.size(); ++family)
    bytes += 4 * kFamilies.at(family).words * global_count_of(header, family);
  const auto count = header.at<std::uint32_t>(8);
  const auto fits = [&](std::uint64_t wide_vectors) {
    const std::uint64_t size = kTipsyHeaderBytes + bytes + 12 * wide_vectors * count;
    return file.size() == size || file.size() == size + 4;
  };
  const std::size_t wide_vectors = fits(0) ? 0 : fits(1) ? 1 : 2;
  if (!fits(wide_vectors)) {
    fail_in(file.path(), fmt::format("the Tipsy header's counts call for {} bytes, but the file has {}",
                                     kTipsyHeaderBytes + 4 + bytes, file.size()));
  }
  bytes += 12 * wide_vectors * count;
  require_readable(file.path(), count);
  const Bytes records = file.read(file.size() - bytes, bytes, header.order, "its bodies");

  BodyFile result{.format = header.order == std::endian::big ? "Tipsy, standard" : "Tipsy, native"};
  Bodies& bodies = result.bodies;
  bodies.time = header.at<double>(0);
  std::vector<std::uint32_t> softening_words;
  std::vector<std::uint32_t> potential_words;
  bodies.resize(count);
  if (global_count_of(header, 0) > 0) bodies.gas.resize(count);
  result.heat = Heat::temperature;
  result.velocities = Velocities::comoving;
  std::size_t word = 0;
  for (std::size_t family = 0; family < kFamilies.size(); ++family) {
    const BodyType type = kFamilies.at(family).type;
    const std::size_t extra = 3 * wide_vectors;
    const std::size_t words = kFamilies.at(family).words + extra;
    for (std::uint64_t i = 0; i < global_count_of(header, family); ++i, word += words) {
      const std::size_t body = softening_words.size();
      bodies.type[body] = type;
      bodies.mass[body] = records.real(word, 4);
      bodies.position[body] = vector_at(records, word + 1, wide_vectors > 0);
      bodies.velocity[body] = vector_at(records, word + (wide_vectors > 0 ? 7 : 4), wide_vectors > 1);
      if (type == BodyType::gas) bodies.gas[body].energy = records.real(word + 8 + extra, 4);
      softening_words.push_back(
          records.at<std::uint32_t>(4 * (word + (type == BodyType::gas ? 9 + extra : words - 2))));
      potential_words.push_back(records.at<std::uint32_t>(4 * (word + words - 1)));
    }
  }

  // Older Bonsai and NVIDIA's sample write a 32-bit id over the potential, and newer Bonsai a 64-bit id over the
  // softening too. A potential is negative, and a softening is a modest float.
  const bool has_ids = std::ranges::all_of(potential_words, [](std::uint32_t bits) { return bits < 0x80000000; });
  const bool has_softening = std::ranges::all_of(softening_words, looks_like_softening);
  for (std::size_t i = 0; has_ids && i < bodies.size(); ++i) {
    bodies.id[i] = has_softening ? potential_words[i] : std::uint64_t{potential_words[i]} << 32U | softening_words[i];
  }
  check_bodies(file.path(), result);
  if (has_softening) {
    const auto length_of = [](std::uint32_t bits) { return std::bit_cast<float>(bits); };
    bodies.softening.resize(count);
    std::ranges::transform(softening_words, bodies.softening.begin(), length_of);
    const auto middle = softening_words.begin() + std::ssize(softening_words) / 2;
    std::ranges::nth_element(softening_words, middle);  // positive floats sort as their bits do
    if (const auto median = std::bit_cast<float>(*middle); median > 0) result.softening = median;
  }
  read_settings_beside(file.path(), result);
  return result;
}

void write_tipsy(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run) {
  const auto belongs = [](BodyType type, const Family& family) {
    return std::min(type, BodyType::disc) == std::min(family.type, BodyType::disc);
  };
  const Gravity& gravity = run.physics.gravity;
  const Thermometer thermometer = thermometer_of(gravity, run.units.physical());
  OutputFile file(path);
  Bytes out{.order = std::endian::big};
  out.append(bodies.time);
  out.append(static_cast<std::uint32_t>(bodies.size()));
  out.append(std::uint32_t{3});
  for (const Family& family : kFamilies) {
    out.append(static_cast<std::uint32_t>(
        std::ranges::count_if(bodies.type, [&](BodyType type) { return belongs(type, family); })));
  }
  out.append(std::uint32_t{0});
  for (const Family& family : kFamilies) {
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      if (!belongs(bodies.type[i], family)) continue;
      const std::array<double, 12> record = record_of(bodies, i, family, gravity, thermometer);
      for (std::size_t k = 0; k < family.words; ++k) {
        if (std::abs(record.at(k)) > FLT_MAX)
          fail_in(path, "the values are too large for Tipsy's float32; write .hdf5 or .csv");
        out.append(static_cast<float>(record.at(k)));
      }
      file.write(out.data);
      out.data.clear();
    }
  }
  OutputFile settings(tipsy_settings_for(path));
  settings.write(settings_as_text(run, bodies.time, fingerprint_of(bodies)));
  settings.wait_for_disk();
  file.commit();
  settings.commit();
}

}  // namespace virial
