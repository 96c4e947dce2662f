// Named columns on a device, with a row for each body.
//
// Rows may be in any order, and no result may depend on it. A body's number is its place in the source.
#pragma once

#include <map>

#include "sim/compute/context.hpp"
#include "sim/core/columns.hpp"
#include "sim/core/ranks.hpp"

namespace virial {

/// Define each once, as an inline constant.
template <class T>
struct Column {
  static_assert(sizeof(T) % sizeof(unsigned) == 0);
  std::string_view name;
};

/// Values that only some bodies have, in an order of their own. A column says which entry is whose.
template <class T>
struct Table {
  static_assert(sizeof(T) % sizeof(unsigned) == 0);
  std::string_view name;
};

inline constexpr Column<unsigned> kBodyOfRow{"body"};

class Store {
 public:
  /// A column's values for some bodies.
  struct Patch {
    std::string_view column;
    std::span<const std::byte> values;
  };

  /// With several ranks, they have `whole` bodies between them, and a body's number is always its row.
  Store(Context& context, unsigned count, const Ranks& ranks = {}, std::size_t whole = 0);

  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] unsigned size() const { return count_; }
  [[nodiscard]] const Ranks& ranks() const { return ranks_; }
  [[nodiscard]] std::size_t whole_size() const { return ranks_.are_several() ? whole_ : count_; }
  [[nodiscard]] const unsigned* row_of_body() const { return row_of_body_.data(); }

  /// A new column holds zeros.
  template <class T>
  void require(const Column<T>& column) {
    require(column.name, sizeof(T));
  }
  template <class T>
  void drop(const Column<T>& column) {
    columns_.erase(std::string(column.name));
  }

  /// As the open step has it, or else as committed. Null if there is no such column.
  template <class T>
  T* operator[](const Column<T>& column) const {
    const auto found = columns_.find(column.name);
    return found == columns_.end() ? nullptr : reinterpret_cast<T*>(found->second.current.data());
  }

  /// Makes the column part of the step: the caller writes all of the returned copy, and the committed one is untouched.
  template <class T>
  T* open(const Column<T>& column) {
    return reinterpret_cast<T*>(open(column.name));
  }
  /// The same, for a caller that changes only some of it.
  template <class T>
  void open_copy(const Column<T>& column) {
    const T* before = (*this)[column];
    context_.copy_bytes(open(column), before, sizeof(T) * count_);
  }

  /// A table takes part in steps as a column does, but stays as it is when rows move or go, and on its rank.
  template <class T>
  void require(const Table<T>& table, std::size_t size) {
    const std::size_t words = size * sizeof(T) / sizeof(unsigned);
    if (!tables_.contains(table.name))
      tables_.emplace(table.name, Values{sizeof(T) / sizeof(unsigned), {context_, words}, {context_, words}});
  }
  template <class T>
  T* operator[](const Table<T>& table) const {
    const auto found = tables_.find(table.name);
    return found == tables_.end() ? nullptr : reinterpret_cast<T*>(found->second.current.data());
  }
  template <class T>
  [[nodiscard]] unsigned size_of(const Table<T>& table) const {
    const Values& values = tables_.at(std::string(table.name));
    return static_cast<unsigned>(values.current.size() / values.words);
  }
  /// What open() will return, which is free for other uses until then.
  template <class T>
  T* spare(const Table<T>& table) const {
    return reinterpret_cast<T*>(tables_.at(std::string(table.name)).other.data());
  }
  template <class T>
  T* open(const Table<T>& table) {
    return reinterpret_cast<T*>(open(tables_.at(std::string(table.name))));
  }

  void commit();
  void roll_back();

  /// As append(), but it keeps room to spare, gives the new bodies no values, and may be called within a step. With
  /// `only`, the other columns must not be used for them.
  void extend(unsigned count, std::initializer_list<std::string_view> only = {});

  // The rest is for between steps. Arrays and flags are on the device.

  /// Both take a value for each body, on the host and in the source's order.
  template <class T>
  void read(const Column<T>& column, void* values) {
    read_words(reinterpret_cast<unsigned*>((*this)[column]), sizeof(T) / sizeof(unsigned), values);
  }
  template <class T>
  void write(T* column, const void* values) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): it may be one word
    write_words(reinterpret_cast<unsigned*>(column), sizeof(T) / sizeof(unsigned), values);
  }

  /// Adds the column if it is new, and opens it with these values.
  void write(const HostColumn& column);
  /// All that were written so, for all bodies in the source's order or for some.
  HostColumns read_host_columns(std::span<const std::uint32_t> bodies = {});

  /// Row i becomes what row `rows[i]` was.
  void reorder(const unsigned* rows);
  /// New bodies get the next numbers and rows, and hold zeros. If it throws, nothing has changed.
  void append(unsigned count);
  /// Back to the count before, if the rows have not been reordered since.
  void undo_append(unsigned count) { count_ = count; }
  /// The rows whose flag is not zero, in rising order.
  Array<unsigned> select(const unsigned* flags);
  /// Removes the rows whose flag is zero. The other bodies keep their order, and close up their numbers.
  /// The `bodies`, by their former numbers, first get the patches' values. If it throws, nothing has changed.
  void keep(const unsigned* flags, std::span<const std::uint32_t> bodies = {}, std::span<const Patch> patches = {});

  // For several ranks. A packed row has its words of all columns together.
  [[nodiscard]] unsigned packed_words() const;
  std::vector<unsigned> pack(std::span<const unsigned> rows);
  /// Removes some rows, given in rising order, and adds packed ones. The others keep their places, but for the last.
  void trade(std::span<const unsigned> leaving, std::vector<unsigned> arriving);

 private:
  struct Values {
    unsigned words;
    Array<unsigned> current;
    Array<unsigned> other;  // while a step is open the committed copy, and else spare or empty
    bool is_open = false;
  };

  void require(std::string_view name, unsigned bytes);
  unsigned* open(std::string_view name) { return open(columns_.at(std::string(name))); }
  unsigned* open(Values& column);
  void read_words(const unsigned* column, unsigned words, void* values);
  void write_words(unsigned* column, unsigned words, const void* values);
  Array<unsigned>& scratch();
  void gather(const unsigned* rows, unsigned count);
  void move_packed(const Array<unsigned>& rows, const Array<unsigned>& packed, bool packs);

  Context& context_;
  Ranks ranks_;
  std::size_t whole_;
  unsigned count_ = 0;
  std::map<std::string, Values, std::less<>> columns_;
  std::map<std::string, Values, std::less<>> tables_;
  std::map<std::string, ColumnDescription> described_;
  Array<unsigned> row_of_body_;
};

}  // namespace virial
