// What the parts of the Python module share. Arrays cross as buffers, so the module suits any version of NumPy.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <stop_token>
#include <utility>

#include "common/errors.hpp"
#include "sim/core/device.hpp"
#include "sim/core/field.hpp"
#include "sim/core/saved_run.hpp"

namespace virial::python {

namespace py = pybind11;

using Words = std::vector<std::string>;

/// Packed values for NumPy, and what keeps them alive.
struct Buffer {
  std::shared_ptr<const void> owner;
  const void* data;
  std::string format;
  py::ssize_t item_bytes;
  std::vector<py::ssize_t> shape;
  bool read_only;
};

/// A view of part of `owner`, in rows of `columns` items of the type Item; a flat one for 1.
template <class Item, class Row>
Buffer view_of(std::shared_ptr<const void> owner, const std::vector<Row>& rows, bool read_only = true) {
  std::vector<py::ssize_t> shape{std::ssize(rows)};
  if constexpr (!std::is_same_v<Row, Item> && !std::is_enum_v<Row>) shape.push_back(sizeof(Row) / sizeof(Item));
  return {std::move(owner), rows.data(), py::format_descriptor<Item>::format(), sizeof(Item), shape, read_only};
}

template <class Item, class Row>
Buffer buffer_of(std::vector<Row> rows) {
  const auto owner = std::make_shared<std::vector<Row>>(std::move(rows));
  return view_of<Item>(owner, *owner, false);
}

/// Bodies on the host, with what their analysis and a run from them need.
struct HeldBodies {
  Bodies bodies;
  Units units;
  std::optional<SavedRun> run;  ///< that they are from
  std::string device = "auto";

  [[nodiscard]] Gravity gravity() const { return run ? run->physics.gravity : Gravity{units.gravity().value_or(1)}; }
};

using Packed = std::optional<py::buffer>;

/// Leaves the rows alone if nothing is given. The package has given each array its type and packed it.
template <class Row>
void fill_column(std::vector<Row>& rows, const Packed& given, std::size_t count) {
  if (!given) return;
  const py::buffer_info values = given->request();
  if (static_cast<std::size_t>(values.size * values.itemsize) != count * sizeof(Row) ||
      PyBuffer_IsContiguous(values.view(), 'C') == 0)
    throw UsageError("the arrays are not packed, or differ in length");
  rows.resize(count);
  std::copy_n(static_cast<const Row*>(values.ptr), count, rows.begin());
}

/// Keeps other threads, and callbacks, from an object that is at work. The GIL guards the flag.
class Claim {
 public:
  explicit Claim(bool& busy) : busy_(busy) {
    if (std::exchange(busy, true)) throw Error("it is busy with another call");
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { busy_ = false; }

 private:
  bool& busy_;
};

using Report = std::function<void(double)>;

/// Does the work on another thread, without the GIL. Meanwhile this one calls `progress`, unless that is None, with the
/// share last reported. On Ctrl-C, or if `progress` raises, the work is stopped and awaited, and then the error raised.
void interruptibly(const py::object& progress, const std::function<void(const std::stop_token&, const Report&)>& work);

void bind_bodies(py::module_& module);
void bind_session(py::module_& module);
void bind_device_arrays(py::module_& module);

}  // namespace virial::python
