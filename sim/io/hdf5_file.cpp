#include "sim/io/hdf5_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace virial {
namespace {

hid_t open(const std::filesystem::path& path, Hdf5File::Mode mode) {
  H5dont_atexit();                              // where it crashes on a file that it failed to close
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // or the library prints its call stack
  const hid_t file = mode == Hdf5File::Mode::read ? H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)
                                                  : H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  H5Eclear2(H5E_DEFAULT);  // errors that a thread leaves behind make the library complain at exit
  return file;
}

}  // namespace

Hdf5File::Hdf5File(const std::filesystem::path& path, Mode mode, std::filesystem::path shown)
    : shown_(std::move(shown)),
      file_(check(open(path, mode), mode == Mode::read ? "open it as HDF5; it is damaged or cut short" : "create it")) {
}

bool Hdf5File::has(const std::string& name) const { return H5Lexists(file_, name.c_str(), H5P_DEFAULT) > 0; }

std::vector<double> Hdf5File::numbers(const std::string& group, const char* attribute) const {
  constexpr hssize_t kLongest = 64;
  const Handle found(H5Aopen_by_name(file_, group.c_str(), attribute, H5P_DEFAULT, H5P_DEFAULT));
  const hssize_t size = found < 0 ? 0 : H5Sget_simple_extent_npoints(Handle(H5Aget_space(found)));
  if (size <= 0 || size > kLongest) return {};
  std::vector<double> values(size);
  if (H5Aread(found, H5T_NATIVE_DOUBLE, values.data()) < 0) values.clear();
  return values;
}

std::optional<double> Hdf5File::number(const std::string& group, const char* attribute) const {
  const std::vector<double> values = numbers(group, attribute);
  return values.empty() ? std::nullopt : std::optional(values[0]);
}

std::string Hdf5File::text(const std::string& group, const char* attribute) const {
  constexpr std::size_t kLongest = 1 << 16;
  const Handle found(H5Aopen_by_name(file_, group.c_str(), attribute, H5P_DEFAULT, H5P_DEFAULT));
  if (found < 0 || H5Sget_simple_extent_npoints(Handle(H5Aget_space(found))) != 1) return {};
  const Handle type(H5Aget_type(found));
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0 || H5Tget_size(type) > kLongest) return {};
  std::vector<char> text(H5Tget_size(type) + 1);
  return H5Aread(found, type, text.data()) < 0 ? "" : text.data();
}

std::size_t Hdf5File::count(const std::string& dataset) const {
  constexpr hsize_t kBestCompression = 300;  // values a byte: deflate's limit for 4-byte zeros is about 258
  const Handle found(check(H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT), "find " + dataset));
  const auto values =
      static_cast<hsize_t>(check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(found))), "read " + dataset));
  hsize_t file_bytes = 0;
  check(H5Fget_filesize(file_, &file_bytes), "read it");
  if (values / kBestCompression > std::min(file_bytes, H5Dget_storage_size(found))) {
    fail_in(shown_, fmt::format("{} claims {} values, which the file does not hold", dataset, values));
  }
  return values;
}

void Hdf5File::read(const std::string& dataset, hid_t type, void* out, std::size_t values) const {
  if (const std::size_t stored = count(dataset); stored != values) {
    fail_in(shown_, fmt::format("{} has {} values, where {} are needed", dataset, stored, values));
  }
  const Handle found(H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT));
  if (H5Tequal(type, H5T_NATIVE_DOUBLE) <= 0 || H5Tequal(Handle(H5Dget_type(found)), H5T_NATIVE_FLOAT) <= 0) {
    check(H5Dread(found, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out), "read " + dataset);
    return;
  }
  // The commonest conversion, at which the library is slow. Floats go to the back half, and are widened from the front.
  char* narrow = static_cast<char*>(out) + values * sizeof(float);
  check(H5Dread(found, H5T_NATIVE_FLOAT, H5S_ALL, H5S_ALL, H5P_DEFAULT, narrow), "read " + dataset);
  std::array<float, 1024> piece{};
  for (std::size_t first = 0; first < values; first += piece.size()) {
    const std::size_t size = std::min(piece.size(), values - first);
    std::memcpy(piece.data(), narrow + first * sizeof(float), size * sizeof(float));
    std::copy_n(piece.begin(), size, static_cast<double*>(out) + first);
  }
}

void Hdf5File::add_group(const std::string& group) {
  const Handle made(check(H5Gcreate2(file_, group.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), "write " + group));
}

void Hdf5File::set(const std::string& group, const char* attribute, std::span<const double> values, hid_t stored_type) {
  const hsize_t size = values.size();
  const Handle space(size == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &size, nullptr));
  const Handle made(
      H5Acreate_by_name(file_, group.c_str(), attribute, stored_type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(made, H5T_NATIVE_DOUBLE, values.data()), "write " + group);
}

void Hdf5File::set_text(const std::string& group, const char* attribute, const std::string& text) {
  const Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(type, text.size() + 1);
  H5Tset_cset(type, H5T_CSET_UTF8);
  const Handle made(H5Acreate_by_name(file_, group.c_str(), attribute, type, Handle(H5Screate(H5S_SCALAR)), H5P_DEFAULT,
                                      H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(made, type, text.c_str()), "write " + group);
}

void Hdf5File::write(const std::string& dataset, hid_t type, const void* values, std::size_t rows,
                     std::size_t columns) {
  const std::array<hsize_t, 2> shape{rows, columns};
  const Handle space(H5Screate_simple(columns > 1 ? 2 : 1, shape.data(), nullptr));
  const Handle made(H5Dcreate2(file_, dataset.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Dwrite(made, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), "write " + dataset + "; is the disk full?");
}

void Hdf5File::flush() { check(H5Fflush(file_, H5F_SCOPE_LOCAL), "finish writing; is the disk full?"); }

}  // namespace virial
