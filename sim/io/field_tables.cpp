#include "sim/io/field_tables.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"
#include "sim/core/parameters.hpp"

namespace virial {
namespace {

void describe_scale(TomlFields& table, const char* key, double& value, Range range, const FixedField& field) {
  std::optional<double> given = value > 0 ? std::optional(value) : std::nullopt;
  table.number(key, given, range);
  value = given.value_or(0);
  const bool has_default =
      field.model == FieldModel::milky_way || (field.model == FieldModel::point_mass && &value == &field.size);
  table.require(given || has_default, key, fmt::format("a {} field needs a {}", name_of(field.model), key));
}

void describe_field(TomlFields& table, FixedField& field) {
  std::optional<FieldModel> model = table.reading() ? std::nullopt : std::optional(field.model);
  table.choice("model", model);
  table.require(model.has_value(), "model", "a field needs a model");
  field.model = model.value_or(field.model);
  table.flag("on", field.on);
  table.number("strength", field.strength, {0, 1e6});
  table.vector("position", field.position, kOfLength);
  if (field.is_set_by_speed()) {
    describe_scale(table, "speed", field.speed, {1e-50, 1e50, kOfSpeed}, field);
  } else {
    describe_scale(table, "mass", field.mass, {1e-100, 1e100, kOfMass}, field);
  }
  describe_scale(table, "size", field.size, kAnyLength, field);
  if (field.model == FieldModel::miyamoto_nagai || field.model == FieldModel::bar) {
    if (table.reading()) field.height = field.size / 10;
    describe_scale(table, "height", field.height, kAnyLength, field);
  }
  if (field.model == FieldModel::logarithmic) table.number("flattening", field.flattening, {0.1, 10});
  if (field.model == FieldModel::bar) {
    table.number("angle", field.angle, {-1e9, 1e9});
    table.number("period", field.period, {.dimension = kOfTime});
  } else if (field.model != FieldModel::point_mass) {
    table.number("friction", field.friction, {0, 100});
  }
}

}  // namespace

void describe_fields(TomlFields& table, std::vector<FixedField>& fields) {
  table.tables("field", fields, describe_field);
  table.require(fields.size() <= kMostFields, "field", fmt::format("there may be at most {} fields", kMostFields));
}

void complete_fields(std::vector<FixedField>& fields, const Units& units) {
  for (FixedField& field : fields) {
    if (field.model != FieldModel::milky_way || (field.size > 0 && field.speed > 0)) continue;
    if (!units.size_of(kOfSpeed)) {
      throw Error("the field milky-way needs [units], or a size and a speed that stand for 8 kpc and 220 km/s");
    }
    if (field.size == 0) field.size = units.convert({8, "kpc"}, kOfLength);
    if (field.speed == 0) field.speed = units.convert({220, "km/s"}, kOfSpeed);
  }
}

}  // namespace virial
