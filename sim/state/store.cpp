#include "sim/state/store.hpp"

#include <fmt/format.h>

#include "sim/state/store_kernels.inl"

namespace virial {

Store::Store(Context& context, unsigned count, const Ranks& ranks, std::size_t whole)
    : context_(context), ranks_(ranks), whole_(whole) {
  require(kBodyOfRow);
  append(count);
}

void Store::require(std::string_view name, unsigned bytes) {
  if (columns_.contains(name)) return;
  const unsigned words = bytes / sizeof(unsigned);
  Array<unsigned> values(context_, std::size_t{count_} * words);
  context_.zero_words(values.data(), values.size());
  columns_.emplace(name, Values{words, std::move(values)});
}

unsigned* Store::open(Values& column) {
  if (!column.is_open) {
    if (column.other.data() == nullptr) column.other = {context_, column.current.size()};
    std::swap(column.current, column.other);
    column.is_open = true;
  }
  return column.current.data();
}

void Store::commit() {
  for (auto* all : {&columns_, &tables_}) {
    for (auto& [name, values] : *all) values.is_open = false;
  }
}

void Store::roll_back() {
  for (auto* all : {&columns_, &tables_}) {
    for (auto& [name, values] : *all) {
      if (std::exchange(values.is_open, false)) std::swap(values.current, values.other);
    }
  }
}

void Store::read_words(const unsigned* column, unsigned words, void* values) {
  const Array<unsigned> by_body(context_, std::size_t{count_} * words);
  context_.run(kernels::gather_rows, count_, row_of_body_, words, column, by_body);
  context_.download(static_cast<unsigned*>(values), by_body.data(), by_body.size());
}

void Store::write_words(unsigned* column, unsigned words, const void* values) {
  const Array<unsigned> by_body(context_, std::size_t{count_} * words);
  context_.upload(by_body.data(), static_cast<const unsigned*>(values), by_body.size());
  context_.run(kernels::gather_rows, count_, (*this)[kBodyOfRow], words, by_body, column);
  context_.wait();
}

// A file may have a dataset of one name in several layouts, and under the name of any of the store's own columns.
void Store::write(const HostColumn& column) {
  const ColumnDescription& about = column.about;
  const std::string key = about.lifetime == Lifetime::conserved
                              ? about.name
                              : fmt::format("/{} {} {}", about.dataset, static_cast<int>(about.scalar), about.width);
  const auto words = static_cast<unsigned>(about.words());
  require(key, words * sizeof(unsigned));
  described_[key] = about;
  write_words(open(key), words, column.words.data());
}

HostColumns Store::read_host_columns(std::span<const std::uint32_t> bodies) {
  HostColumns all;
  for (const auto& [key, about] : described_) {
    const Values& column = columns_.at(key);
    const Array<unsigned> values(context_, (bodies.empty() ? count_ : bodies.size()) * column.words);
    const Array<unsigned> chosen = bodies.empty() ? Array<unsigned>() : context_.uploaded(bodies);
    if (bodies.empty()) context_.run(kernels::gather_rows, count_, row_of_body_, column.words, column.current, values);
    context_.run(kernels::move_bodies, bodies.size(), chosen, row_of_body_, column.words, column.current, values, true);
    all.push_back({about, context_.downloaded(values)});
  }
  return all;
}

// Between steps a spare copy is free, and the widest serves the columns that have none.
Array<unsigned>& Store::scratch() {
  const auto widest = std::ranges::max_element(
      columns_, {}, [](const auto& entry) { return std::pair(entry.second.words, entry.second.other.size()); });
  Array<unsigned>& spare = widest->second.other;
  if (spare.data() == nullptr) spare = {context_, widest->second.current.size()};
  return spare;
}

void Store::gather(const unsigned* rows, unsigned count) {
  const Array<unsigned>& spare = scratch();
  for (auto& [name, column] : columns_) {
    const bool has_spare = column.other.data() != nullptr;
    context_.run(kernels::gather_rows, count, rows, column.words, column.current, has_spare ? column.other : spare);
    if (has_spare) {
      std::swap(column.current, column.other);
    } else if (count > 0) {
      context_.copy_bytes(column.current.data(), spare.data(), sizeof(unsigned) * column.words * count);
    }
  }
}

void Store::reorder(const unsigned* rows) {
  gather(rows, count_);
  if (ranks_.are_several()) return context_.run(kernels::number_rows, count_, 0, (*this)[kBodyOfRow]);

  context_.run(kernels::find_rows, count_, (*this)[kBodyOfRow], row_of_body_);
}

// A column at a time, without the spare copies, so that growing needs no more memory than stepping does.
void Store::append(unsigned count) {
  for (auto& [name, column] : columns_) column.other = {};
  for (auto& [name, column] : columns_) {
    const std::size_t kept = std::size_t{count_} * column.words;
    Array<unsigned> grown(context_, kept + std::size_t{count} * column.words);
    if (kept > 0) context_.copy_bytes(grown.data(), column.current.data(), sizeof(unsigned) * kept);
    context_.zero_words(grown.data(), grown.size() - kept, kept);
    context_.wait();
    column.current = std::move(grown);
  }
  row_of_body_ = {context_, count_ + count};
  context_.run(kernels::number_rows, count, count_, (*this)[kBodyOfRow]);
  count_ += count;
  context_.run(kernels::find_rows, count_, (*this)[kBodyOfRow], row_of_body_);
}

void Store::extend(unsigned count, std::initializer_list<std::string_view> only) {
  const std::size_t wanted = std::size_t{count_} + count;
  const auto grow = [&](Array<unsigned>& values, unsigned words) {
    if (values.size() >= wanted * words) return;
    Array<unsigned> grown(context_, (wanted + wanted / 8) * words);
    if (count_ > 0) context_.copy_bytes(grown.data(), values.data(), sizeof(unsigned) * words * count_);
    context_.wait();
    values = std::move(grown);
  };
  for (auto& [name, column] : columns_) {
    if (only.size() > 0 && name != kBodyOfRow.name && std::ranges::count(only, name) == 0) continue;
    grow(column.current, column.words);
    if (column.other.data() != nullptr && only.size() == 0) grow(column.other, column.words);
  }
  grow(row_of_body_, 1);
  for (unsigned* numbers : {(*this)[kBodyOfRow], row_of_body_.data()})
    context_.run(kernels::number_rows, count, count_, numbers);
  count_ += count;
}

unsigned Store::packed_words() const {
  unsigned words = 0;
  for (const auto& [name, column] : columns_) words += name != kBodyOfRow.name ? column.words : 0;
  return words;
}

std::vector<unsigned> Store::pack(std::span<const unsigned> rows) {
  const Array<unsigned> chosen = context_.uploaded(rows);
  const Array<unsigned> packed(context_, rows.size() * packed_words());
  move_packed(chosen, packed, true);
  return context_.downloaded(packed);
}

void Store::move_packed(const Array<unsigned>& rows, const Array<unsigned>& packed, bool packs) {
  unsigned offset = 0;
  for (const auto& [name, column] : columns_) {
    if (name == kBodyOfRow.name) continue;
    context_.run(kernels::move_packed, rows.size(), rows, column.words, column.current,
                 std::exchange(offset, offset + column.words), packed_words(), packed, packs);
  }
  context_.wait();
}

void Store::trade(std::span<const unsigned> leaving, std::vector<unsigned> arriving) {
  const auto count = static_cast<unsigned>(count_ - leaving.size() + arriving.size() / std::max(packed_words(), 1U));
  std::vector<unsigned> last;
  for (unsigned row = count; row < count_; ++row) {
    if (!std::ranges::binary_search(leaving, row)) last.push_back(row);
  }
  std::ranges::copy(pack(last), std::back_inserter(arriving));
  std::vector<unsigned> free(leaving.begin(), std::ranges::lower_bound(leaving, count));
  for (unsigned row = count_; row < count; ++row) free.push_back(row);
  if (count > count_) extend(count - count_);
  move_packed(context_.uploaded<unsigned>(free), context_.uploaded<unsigned>(arriving), false);
  count_ = count;
}

Array<unsigned> Store::select(const unsigned* flags) {
  const Array<unsigned> ranks(context_, count_ + 1);
  context_.run(kernels::count_flags, ranks.size(), flags, nullptr, ranks);
  context_.scan(ranks.data(), count_ + 1);
  Array<unsigned> rows(context_, context_.download(ranks.data(), count_));
  context_.run(kernels::list_flagged, count_, ranks, rows);
  context_.wait();
  return rows;
}

void Store::keep(const unsigned* flags, std::span<const std::uint32_t> bodies, std::span<const Patch> patches) {
  const Array<unsigned> rows = select(flags);
  const Array<unsigned> numbers(context_, count_ + 1);
  context_.run(kernels::count_flags, numbers.size(), flags, row_of_body_, numbers);
  context_.scan(numbers.data(), count_ + 1);
  scratch();
  const Array<unsigned> patched = context_.uploaded(bodies);
  std::vector<Array<std::byte>> values;
  for (const Patch& patch : patches) values.push_back(context_.uploaded(patch.values));
  for (std::size_t i = 0; i < patches.size(); ++i) {
    const Values& column = columns_.at(std::string(patches[i].column));
    context_.run(kernels::move_bodies, bodies.size(), patched, row_of_body_, column.words, column.current,
                 reinterpret_cast<unsigned*>(values[i].data()), false);
  }
  gather(rows.data(), static_cast<unsigned>(rows.size()));
  count_ = static_cast<unsigned>(rows.size());
  context_.run(kernels::renumber, count_, numbers, (*this)[kBodyOfRow]);
  context_.run(kernels::find_rows, count_, (*this)[kBodyOfRow], row_of_body_);
  context_.wait();
}

}  // namespace virial
