#include "sim/modules/modules.hpp"

#include "sim/modules/all_settings.hpp"
#include "sim/modules/box/box.hpp"
#include "sim/modules/collisions/collisions.hpp"
#include "sim/modules/fields/fields.hpp"
#include "sim/modules/gravity/gravity.hpp"
#include "sim/modules/relativity/relativity.hpp"
#include "sim/modules/rock/rock.hpp"
#include "sim/modules/sph/gas.hpp"
#include "sim/modules/star_formation/star_formation.hpp"

namespace virial {

const Modules& standard_modules() {
  static const Modules kModules{sph_module(),    star_formation_module(), rock_module(),       gravity_module(),
                                fields_module(), collisions_module(),     relativity_module(), box_module()};
  return kModules;
}

Modules used_by(const Physics& physics, const Modules& all) {
  Modules used = all;
  std::erase_if(used, [&](const auto& module) { return !module->is_used(physics); });
  return used;
}

std::vector<MakeTerm> terms_of(const Modules& modules) {
  std::vector<MakeTerm> makers;
  for (const auto& module : modules)
    makers.emplace_back([module](Store& store, Tree& tree, const ForceMethod& method) {
      return module->make_term(store, tree, method);
    });
  return makers;
}

std::vector<ColumnDescription> columns_of(const Modules& modules) {
  std::vector<ColumnDescription> columns;
  for (const auto& module : modules) std::ranges::move(module->columns(), std::back_inserter(columns));
  return columns;
}

Settings all_settings() {
  static const auto kSettings = [] {
    std::vector<const SettingDescription*> settings;
    for (const auto& module : standard_modules()) std::ranges::copy(module->settings(), std::back_inserter(settings));
    std::stable_partition(settings.begin(), settings.end(),
                          [](const auto* setting) { return std::string_view(setting->table) == "physics"; });
    return settings;
  }();
  return kSettings;
}

std::span<const ColumnDescription> shown_columns() {
  static const auto kColumns = [] {
    std::vector<ColumnDescription> columns = columns_of(standard_modules());
    std::erase_if(columns, [](const ColumnDescription& column) { return column.brightest == 0; });
    return columns;
  }();
  return kColumns;
}

}  // namespace virial
