#include "sim/core/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace virial {
namespace {

template <class T>
T item_of(std::span<const std::byte> row, unsigned item) {
  T value{};
  std::memcpy(&value, &row[item * sizeof(T)], sizeof(T));
  return value;
}

}  // namespace

void HostColumn::resize(std::size_t count) {
  const std::size_t before = size();
  words.resize(count * about.words());
  if (about.scalar < Scalar::float32 || about.is_declared) return;
  for (std::size_t body = before; body < count; ++body) {
    for (unsigned item = 0; item < about.width; ++item) set_number(body, item, NAN);
  }
}

double HostColumn::number(std::size_t body, unsigned item) const {
  return with_type(about.scalar, [&]<class T>(T) { return static_cast<double>(item_of<T>(row(body), item)); });
}

void HostColumn::set_number(std::size_t body, unsigned item, double value) {
  with_type(about.scalar, [&]<class T>(T) {
    const auto converted = static_cast<T>(value);
    std::memcpy(&row(body)[item * sizeof(T)], &converted, sizeof(T));
  });
}

std::string HostColumn::text(std::size_t body, unsigned item) const {
  if (std::isnan(number(body, item))) return {};
  return with_type(about.scalar, [&]<class T>(T) { return fmt::format("{}", +item_of<T>(row(body), item)); });
}

const HostColumn* find_column(const HostColumns& columns, std::string_view name) {
  const auto found = std::ranges::find_if(
      columns, [&](const HostColumn& column) { return column.about.name == name || column.about.dataset == name; });
  return found != columns.end() ? &*found : nullptr;
}

HostColumn& require_column(HostColumns& columns, const ColumnDescription& about, std::size_t count) {
  const auto found =
      std::ranges::find_if(columns, [&](const HostColumn& column) { return column.about.has_layout_of(about); });
  HostColumn& column = found != columns.end() ? *found : columns.emplace_back(HostColumn{about});
  column.about.types |= about.types;
  column.resize(count);
  return column;
}

HostColumn as_declared(const ColumnDescription& about, const HostColumns& given, std::size_t count) {
  HostColumn column{about};
  column.resize(count);
  for (const HostColumn& other : given) {
    if (other.about.dataset != about.dataset || other.about.width != about.width) continue;
    column.about.types |= other.about.types;
    for (std::size_t body = 0; body < count; ++body) {
      for (unsigned item = 0; item < about.width; ++item) {
        if (const double value = other.number(body, item); std::isfinite(value) && value != 0)
          column.set_number(body, item, value);
      }
    }
  }
  return column;
}

void update_columns(HostColumns& columns, HostColumns later) {
  for (const HostColumn& next : later) {
    std::erase_if(columns, [&](const HostColumn& column) {
      return column.about.dataset == next.about.dataset && column.about.width == next.about.width &&
             (next.about.lifetime == Lifetime::conserved || column.about.scalar == next.about.scalar);
    });
  }
  std::ranges::move(later, std::back_inserter(columns));
}

HostColumns select(const HostColumns& columns, std::span<const std::size_t> chosen) {
  HostColumns some;
  some.reserve(columns.size());
  for (const HostColumn& column : columns) {
    HostColumn& picked =
        some.emplace_back(HostColumn{column.about, std::vector<std::uint32_t>(chosen.size() * column.about.words())});
    for (std::size_t i = 0; i < chosen.size(); ++i) std::ranges::copy(column.row(chosen[i]), picked.row(i).begin());
  }
  return some;
}

void append(HostColumns& columns, std::size_t count, const HostColumns& more, std::size_t more_count) {
  for (const HostColumn& column : more) {
    std::vector<std::uint32_t>& words = require_column(columns, column.about, count).words;
    words.insert(words.end(), column.words.begin(), column.words.end());
  }
  for (HostColumn& column : columns) column.resize(count + more_count);
}

void rescale(HostColumns& columns, double length, double time, double mass) {
  for (HostColumn& column : columns) {
    const Dimension& powers = column.about.dimension;
    const double factor = std::pow(length, powers.length) * std::pow(time, powers.time) * std::pow(mass, powers.mass);
    for (std::size_t i = 0; i < column.size() * column.about.width && factor != 1; ++i)
      column.set_number(i / column.about.width, i % column.about.width,
                        factor * column.number(i / column.about.width, i % column.about.width));
  }
}

void merge_rows(HostColumns& columns, std::size_t kept, std::size_t lost, double fraction) {
  for (HostColumn& column : columns) {
    for (unsigned item = 0; item < column.about.width && column.about.on_merger == OnMerger::mean_by_mass; ++item)
      column.set_number(kept, item, std::lerp(column.number(kept, item), column.number(lost, item), fraction));
  }
}

}  // namespace virial
