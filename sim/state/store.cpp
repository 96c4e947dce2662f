#include "sim/state/store.hpp"

#include "sim/state/store_kernels.inl"

namespace virial {

Store::Store(Context& context, unsigned count) : context_(context) {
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

unsigned* Store::open(std::string_view name) {
  Values& column = columns_.at(name);
  if (!column.is_open) {
    if (column.other.data() == nullptr) column.other = {context_, column.current.size()};
    std::swap(column.current, column.other);
    column.is_open = true;
  }
  return column.current.data();
}

void Store::commit() {
  for (auto& [name, column] : columns_) column.is_open = false;
}

void Store::roll_back() {
  for (auto& [name, column] : columns_) {
    if (std::exchange(column.is_open, false)) std::swap(column.current, column.other);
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

// Between steps a spare copy is free, and the widest serves the columns that have none.
void Store::gather(const unsigned* rows, unsigned count) {
  const auto widest = std::ranges::max_element(
      columns_, {}, [](const auto& entry) { return std::pair(entry.second.words, entry.second.other.size()); });
  Array<unsigned>& scratch = widest->second.other;
  if (scratch.data() == nullptr) scratch = {context_, widest->second.current.size()};
  for (auto& [name, column] : columns_) {
    const bool has_spare = column.other.data() != nullptr;
    context_.run(kernels::gather_rows, count, rows, column.words, column.current, has_spare ? column.other : scratch);
    if (has_spare) {
      std::swap(column.current, column.other);
    } else {
      context_.copy_bytes(column.current.data(), scratch.data(), sizeof(unsigned) * column.words * count);
    }
  }
}

void Store::reorder(const unsigned* rows) {
  gather(rows, count_);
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

Array<unsigned> Store::select(const unsigned* flags) {
  const Array<unsigned> ranks(context_, count_ + 1);
  context_.run(kernels::count_flags, ranks.size(), flags, nullptr, ranks);
  context_.scan(ranks.data(), count_ + 1);
  Array<unsigned> rows(context_, context_.download(ranks.data(), count_));
  context_.run(kernels::list_flagged, count_, ranks, rows);
  context_.wait();
  return rows;
}

void Store::keep(const unsigned* flags) {
  const Array<unsigned> rows = select(flags);
  const Array<unsigned> numbers(context_, count_ + 1);
  context_.run(kernels::count_flags, numbers.size(), flags, row_of_body_, numbers);
  context_.scan(numbers.data(), count_ + 1);
  gather(rows.data(), static_cast<unsigned>(rows.size()));
  count_ = static_cast<unsigned>(rows.size());
  context_.run(kernels::renumber, count_, numbers, (*this)[kBodyOfRow]);
  context_.run(kernels::find_rows, count_, (*this)[kBodyOfRow], row_of_body_);
  context_.wait();
}

}  // namespace virial
