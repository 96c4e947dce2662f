#include "sim/io/run_settings.hpp"

#include <algorithm>
#include <cctype>
#include <regex>

#include "sim/core/spelling.hpp"
#include "sim/io/field_tables.hpp"

namespace virial {
namespace {

constexpr int kFormatVersion = 1;
constexpr Range kPositive{DBL_MIN};

/// Only what differs from the usual is written, so that a plain run's settings are short.
class Keys {
 public:
  explicit Keys(TomlFields& fields) : fields_(fields) {}

  template <class T>
  void operator()(const char* key, T& value, const std::type_identity_t<T>& usual = {}, Range range = {0}) {
    if (!fields_.reading() && value == usual) return;
    if constexpr (std::is_enum_v<T>) {
      fields_.choice(key, value);
    } else if constexpr (std::is_same_v<T, bool>) {
      fields_.flag(key, value);
    } else if constexpr (std::is_integral_v<T>) {
      fields_.whole(key, value, range);
    } else if constexpr (std::is_same_v<T, std::string>) {
      fields_.text(key, value);
    } else {
      fields_.number(key, value, range);
    }
  }

 private:
  TomlFields& fields_;
};

void describe_gravity(TomlFields& fields, Gravity& gravity) {
  const Gravity usual;
  Keys key(fields);
  fields.number("gravity", gravity.constant, {0});
  key("softening", gravity.softening);
  key("own_softening", gravity.method.own_softening);
  key("solver", gravity.method.solver);
  key("precision", gravity.method.precision);
  key("accuracy", gravity.method.accuracy, usual.method.accuracy);
  key("gas", gravity.method.gas);
  key("gamma", gravity.gamma, usual.gamma, {1.001, 3});
  key("molecular_weight", gravity.molecular_weight);
  key("efficiency", gravity.stars.efficiency, usual.stars.efficiency);
  key("threshold", gravity.stars.threshold, usual.stars.threshold);
  key("feedback", gravity.stars.feedback, usual.stars.feedback);
  key("cold_temperature", gravity.stars.temperature, usual.stars.temperature);
  key("boundary", gravity.method.boundary);
  key("box", gravity.box);
  key("hubble_rate", gravity.cosmos.hubble);
  key("omega_matter", gravity.cosmos.matter, usual.cosmos.matter);
  key("omega_lambda", gravity.cosmos.lambda, usual.cosmos.lambda, {});
  std::optional parts = gravity.weightless.empty() ? std::nullopt : std::optional(gravity.weightless);
  fields.parts("weightless", parts);
  gravity.weightless = parts.value_or(gravity.weightless);
}

void describe_run(TomlFields& fields, SavedRun& run, double& time, std::uint64_t& fingerprint) {
  Keys key(fields);
  int version = kFormatVersion;
  fields.whole("virial", version, {1, kFormatVersion});
  key("time", time, 0, {});
  key("length_unit", run.units.length);
  key("time_unit", run.units.time);
  key("mass_unit", run.units.mass);
  key("h", run.units.cosmic.hubble);
  key("length_factor", run.units.cosmic.length, 1, kPositive);
  key("speed_factor", run.units.cosmic.speed, 1, kPositive);
  describe_gravity(fields, run.physics.gravity);
  fields.number("dt", run.physics.dt);
  key("integrator", run.physics.integrator);
  key("merging", run.physics.merging);
  key("steps", run.steps);
  key("run", run.id);
  key("fingerprint", fingerprint);
  describe_fields(fields, run.physics.gravity.fields);
}

/// Each character stands for the one beside it.
constexpr std::array<std::pair<char, char>, 3> kStandIns{{{';', '\n'}, {'|', ','}, {'\'', '"'}}};

}  // namespace

std::string settings_as_text(const SavedRun& run, double time, std::uint64_t fingerprint) {
  SavedRun copy = run;
  return TomlFields::write([&](TomlFields& fields) { describe_run(fields, copy, time, fingerprint); });
}

void apply_settings(std::string_view text, const std::string& name, BodyFile& file, std::uint64_t fingerprint) {
  SavedRun run;
  double time = 0;
  std::uint64_t stated = 0;
  TomlFields::read(text, name, [&](TomlFields& fields) { describe_run(fields, run, time, stated); });
  if (stated != fingerprint) {
    file.notes.push_back(name + " is of other bodies, so it is not used");
    return;
  }
  complete_fields(run.physics.gravity.fields, run.units);
  run.physics.gravity.gas_units = run.units.for_gas();
  file.bodies.time = time;
  adopt_run(file, run);
}

std::string settings_as_heading(const SavedRun& run, double time) {
  SavedRun plain = run;
  for (std::string* label : {&plain.units.length, &plain.units.time, &plain.units.mass})
    std::erase_if(*label, [](unsigned char c) {
      return c < ' ' || std::string_view(";|',\"{}\\").find(static_cast<char>(c)) != std::string_view::npos;
    });
  static const std::regex kSpacing(" (=) |(\n)\n+");
  std::string text = std::regex_replace(settings_as_text(plain, time), kSpacing, "$1$2");
  text.pop_back();
  for (const auto& [stand_in, original] : kStandIns) std::ranges::replace(text, original, stand_in);
  return " {" + text + "}";
}

std::size_t find_settings(std::string_view line) {
  const std::size_t brace = line.find('{');
  return brace > 0 && brace < line.size() && plain_spelling(line.substr(brace + 1, 6)) == "virial"
             ? brace - 1
             : std::string_view::npos;
}

std::string take_settings_from(std::string& line) {
  const std::size_t start = find_settings(line);
  const std::size_t end = line.find('}', start);
  if (end == std::string::npos) return {};
  std::string text = line.substr(start + 2, end - start - 2);
  line.erase(start, end + 1 - start);
  if (text.starts_with('V'))
    std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::tolower(c); });
  for (const auto& [stand_in, original] : kStandIns) std::ranges::replace(text, stand_in, original);
  return text;
}

}  // namespace virial
