#include "sim/io/run_settings.hpp"

#include <algorithm>
#include <cctype>
#include <regex>

#include "sim/core/spelling.hpp"
#include "sim/io/field_tables.hpp"
#include "sim/io/setting_keys.hpp"
#include "sim/modules/all_settings.hpp"

namespace virial {
namespace {

constexpr int kTextVersion = 1;
constexpr Range kPositive{DBL_MIN};

/// Only what differs from the usual is written, so that a plain run's settings are short.
class Keys {
 public:
  explicit Keys(TomlFields& fields) : fields_(fields) {}

  template <class T>
  void operator()(const char* key, T& value, const std::type_identity_t<T>& usual = {}, Range range = {0}) {
    if (!fields_.reading() && value == usual) return;
    if constexpr (std::is_integral_v<T>) {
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

void describe_physics(TomlFields& fields, Physics& physics) {
  const Cosmos usual;
  Cosmos cosmos = physics.gravity.cosmos;
  Keys key(fields);
  key("hubble_rate", cosmos.hubble);
  key("omega_matter", cosmos.matter, usual.matter);
  key("omega_lambda", cosmos.lambda, usual.lambda, {});
  PhysicsChoices choices;
  if (!fields.reading())
    choices = PhysicsChoices{setting::kDt(physics.dt), setting::kGravity(physics.gravity.constant)}.over(
        changes_between(Physics(), physics));
  describe_by_name(fields, choices, Scope::all);
  physics = choices.over(Physics());
  physics.gravity.cosmos = cosmos;
}

void describe_run(TomlFields& fields, SavedRun& run, double& time, std::uint64_t& fingerprint) {
  Keys key(fields);
  int version = kTextVersion;
  fields.whole("virial", version, {1, kTextVersion});
  key("time", time, 0, {});
  key("length_unit", run.units.length);
  key("time_unit", run.units.time);
  key("mass_unit", run.units.mass);
  key("h", run.units.cosmic.hubble);
  key("length_factor", run.units.cosmic.length, 1, kPositive);
  key("speed_factor", run.units.cosmic.speed, 1, kPositive);
  fields.number("epoch", run.units.epoch);
  key("steps", run.steps);
  key("run", run.id);
  key("fingerprint", fingerprint);
  describe_physics(fields, run.physics);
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
  run.physics.gravity.physical_units = physical_units_of(run.units, run.physics.gravity);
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
