#include "sim/scene/view.hpp"

#include "sim/modules/all_settings.hpp"

namespace virial {
namespace {

constexpr std::array kFixed{"population",    "origin",      "speed",       "density",
                            "line-of-sight", "gas-density", "temperature", "material"};

}  // namespace

std::vector<const char*> names_of(Colouring /*tag*/) {
  std::vector<const char*> names(kFixed.begin(), kFixed.end());
  for (const ColumnDescription& column : shown_columns()) names.push_back(column.name.c_str());
  return names;
}

const ColumnDescription* column_of(Colouring colouring) {
  const auto index = static_cast<std::size_t>(colouring);
  return index < kFixed.size() ? nullptr : &shown_columns()[index - kFixed.size()];
}

}  // namespace virial
