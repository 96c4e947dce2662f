// The little of HDF5 that snapshots need, with owned handles and errors as exceptions.
#pragma once

#include <hdf5.h>

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "sim/core/columns.hpp"
#include "sim/core/ranks.hpp"
#include "sim/io/binary_file.hpp"

namespace virial {

hid_t native_type(Scalar scalar);

class Hdf5File {
 public:
  enum class Mode : std::uint8_t { read, create };

  /// Errors name the file as `shown`.
  Hdf5File(const std::filesystem::path& path, Mode mode, std::filesystem::path shown);

  [[nodiscard]] bool has(const std::string& name) const;

  /// A scalar or array of any numeric type; empty if it is missing or is text.
  [[nodiscard]] std::vector<double> numbers(const std::string& group, const char* attribute) const;
  [[nodiscard]] std::optional<double> number(const std::string& group, const char* attribute) const;

  /// Of a single string; empty if there is none.
  [[nodiscard]] std::string text(const std::string& group, const char* attribute) const;

  /// How many values a dataset has. Throws if the file is too small to hold them, or if they are in another that is
  /// lost.
  [[nodiscard]] std::size_t count(const std::string& dataset) const;

  /// A group's datasets of numbers that have this many rows, in the order of their names.
  [[nodiscard]] std::vector<ColumnDescription> columns_in(const std::string& group, std::size_t rows) const;

  /// Converts from the stored type. Throws unless the dataset has exactly `values` values.
  void read(const std::string& dataset, hid_t type, void* out, std::size_t values) const {
    read(dataset, type, out, values, {0, values});
  }
  /// Some of those, which make up whole rows.
  void read(const std::string& dataset, hid_t type, void* out, std::size_t all, const Stretch& some) const;

  void add_group(const std::string& group);
  /// A single value becomes a scalar.
  void set(const std::string& group, const char* attribute, std::span<const double> values, hid_t stored_type);
  /// As an array of one, which is how SWIFT writes numbers.
  void set_listed(const std::string& group, const char* attribute, double value);
  void set_text(const std::string& group, const char* attribute, const std::string& text);
  void write(const std::string& dataset, hid_t type, const void* values, std::size_t rows, std::size_t columns);
  /// Nothing else may follow.
  void close();

 private:
  class Handle {
   public:
    explicit Handle(hid_t id) : id_(id) {}
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle() { close(); }
    int close() { return id_ >= 0 ? H5Idec_ref(std::exchange(id_, -1)) : 0; }
    operator hid_t() const { return id_; }

   private:
    hid_t id_;
  };

  void set_in(hid_t space, const std::string& group, const char* attribute, const double* values, hid_t stored_type);
  /// Of the files that a virtual dataset is made of, which the library would take for zeros if they were lost.
  [[nodiscard]] hsize_t bytes_of_sources(hid_t properties) const;
  void require_filters(hid_t dataset, const std::string& name) const;

  template <class Status>
  Status check(Status status, const std::string& action) const {
    if (status < 0) fail_in(shown_, "cannot " + action);
    return status;
  }

  std::filesystem::path shown_;
  Handle file_;
};

}  // namespace virial
