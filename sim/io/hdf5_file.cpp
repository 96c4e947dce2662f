#include "sim/io/hdf5_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

namespace virial {
namespace {

bool last_error_says(const std::string& words) {
  std::pair search(words, false);
  const auto look = [](unsigned /*depth*/, const H5E_error2_t* error, void* data) -> herr_t {
    auto& [wanted, found] = *static_cast<decltype(search)*>(data);
    found = found || (error->desc != nullptr && std::strstr(error->desc, wanted.c_str()) != nullptr);
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, look, &search);
  return search.second;
}

hid_t open_unlocked(const std::filesystem::path& path, Hdf5File::Mode mode) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  H5Pset_file_locking(access, false, true);
  const hid_t file = mode == Hdf5File::Mode::read
                         ? H5Fopen(path.string().c_str(), H5F_ACC_RDONLY, access)
                         : H5Fcreate(path.string().c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
  H5Pclose(access);
  return file;
}

// Some file systems have no locks. A draft needs none, and a reader asks for one only to learn of a writer.
hid_t open(const std::filesystem::path& path, Hdf5File::Mode mode, const std::filesystem::path& shown) {
  H5dont_atexit();                              // where it crashes on a file that it failed to close
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // or the library prints its call stack
  hid_t file = mode == Hdf5File::Mode::read ? H5Fopen(path.string().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)
                                            : open_unlocked(path, mode);
  const bool locked =
      file < 0 && (last_error_says(fmt::format("errno = {},", EWOULDBLOCK)) || last_error_says("GetLastError() = 33") ||
                   last_error_says("file is already open for"));
  if (file < 0 && !locked && last_error_says(" lock")) file = open_unlocked(path, mode);
  H5Eclear2(H5E_DEFAULT);  // errors that a thread leaves behind make the library complain at exit
  if (locked) {
    fail_in(shown,
            "it is locked, as another program has it open for writing; wait for that one, or set "
            "HDF5_USE_FILE_LOCKING=FALSE");
  }
  return file;
}

/// `get` fills a buffer and returns the whole length, as the library's functions for names do.
template <class Get>
std::string name_from(const Get& get) {
  std::vector<char> name(std::max<ssize_t>(get(nullptr, 0), 0) + 1);
  get(name.data(), name.size());
  return name.data();
}

}  // namespace

hid_t native_type(Scalar scalar) {
  return std::array{H5T_NATIVE_INT8,   H5T_NATIVE_UINT8, H5T_NATIVE_INT16,  H5T_NATIVE_UINT16, H5T_NATIVE_INT32,
                    H5T_NATIVE_UINT32, H5T_NATIVE_INT64, H5T_NATIVE_UINT64, H5T_NATIVE_FLOAT,  H5T_NATIVE_DOUBLE}
      .at(static_cast<std::size_t>(scalar));
}

Hdf5File::Hdf5File(const std::filesystem::path& path, Mode mode, std::filesystem::path shown)
    : shown_(std::move(shown)),
      file_(check(open(path, mode, shown_),
                  mode == Mode::read ? "open it as HDF5; it is damaged or cut short" : "create it")) {}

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
  if (H5Tget_class(type) != H5T_STRING || H5Tget_size(type) > kLongest) return {};
  if (H5Tis_variable_str(type) != 0) {
    char* held = nullptr;
    std::string text = H5Aread(found, type, static_cast<void*>(&held)) < 0 || held == nullptr ? "" : held;
    H5free_memory(held);
    return text;
  }
  std::vector<char> text(H5Tget_size(type) + 1);
  return H5Aread(found, type, text.data()) < 0 ? "" : text.data();
}

hsize_t Hdf5File::bytes_of_sources(hid_t properties) const {
  std::size_t sources = 0;
  H5Pget_virtual_count(properties, &sources);
  hsize_t bytes = 0;
  for (std::size_t i = 0; i < sources; ++i) {
    const std::filesystem::path name =
        name_from([&](char* text, std::size_t size) { return H5Pget_virtual_filename(properties, i, text, size); });
    const std::string dataset =
        name_from([&](char* text, std::size_t size) { return H5Pget_virtual_dsetname(properties, i, text, size); });
    std::filesystem::path source = name == "." ? shown_ : shown_.parent_path() / name;
    if (name.is_absolute() && !exists(source)) source = shown_.parent_path() / name.filename();
    if (!is_regular_file(source))
      fail_in(shown_, fmt::format("it is a virtual file, and its part {} is missing", source.string()));
    if (!Hdf5File(source, Mode::read, source).has(dataset))
      fail_in(shown_,
              fmt::format("it is a virtual file, and {} is missing from its part {}", dataset, source.string()));
    bytes += file_size(source);
  }
  return bytes;
}

void Hdf5File::require_filters(hid_t dataset, const std::string& name) const {
  const Handle properties(H5Dget_create_plist(dataset));
  for (int i = 0; i < H5Pget_nfilters(properties); ++i) {
    std::array<char, 64> label{};
    const H5Z_filter_t filter =
        H5Pget_filter2(properties, i, nullptr, nullptr, nullptr, label.size() - 1, label.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    fail_in(shown_, fmt::format("{} is compressed with the filter '{}' ({}), which this HDF5 library lacks; point "
                                "HDF5_PLUGIN_PATH at it, or write the file with gzip",
                                name, label.data(), filter));
  }
}

std::size_t Hdf5File::count(const std::string& dataset) const {
  constexpr hsize_t kBestCompression = 300;  // values a byte: deflate's limit for 4-byte zeros is about 258
  const Handle found(check(H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT), "find " + dataset));
  const auto values =
      static_cast<hsize_t>(check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(found))), "read " + dataset));
  hsize_t file_bytes = 0;
  check(H5Fget_filesize(file_, &file_bytes), "read it");
  const Handle properties(H5Dget_create_plist(found));
  const hsize_t held = H5Pget_layout(properties) == H5D_VIRTUAL ? bytes_of_sources(properties)
                                                                : std::min(file_bytes, H5Dget_storage_size(found));
  if (values / kBestCompression > held) {
    fail_in(shown_, fmt::format("{} claims {} values, which the file does not hold", dataset, values));
  }
  return values;
}

std::vector<ColumnDescription> Hdf5File::columns_in(const std::string& group, std::size_t rows) const {
  constexpr hsize_t kMostDatasets = 1024;
  constexpr hsize_t kWidest = 1024;
  const Handle folder(H5Gopen2(file_, group.c_str(), H5P_DEFAULT));
  H5G_info_t contents{};
  H5Gget_info(folder, &contents);
  std::vector<ColumnDescription> columns;
  for (hsize_t i = 0; i < std::min(contents.nlinks, kMostDatasets); ++i) {
    const std::string name = name_from([&](char* text, std::size_t size) {
      return H5Lget_name_by_idx(folder, ".", H5_INDEX_NAME, H5_ITER_INC, i, text, size, H5P_DEFAULT);
    });
    const Handle dataset(H5Dopen2(folder, name.c_str(), H5P_DEFAULT));
    if (dataset < 0) continue;
    const Handle type(H5Dget_type(dataset));
    std::array<hsize_t, H5S_MAX_RANK> shape{0, 1};
    const int rank = H5Sget_simple_extent_dims(Handle(H5Dget_space(dataset)), shape.data(), nullptr);
    const bool is_real = H5Tget_class(type) == H5T_FLOAT;
    const std::size_t size = std::clamp<std::size_t>(H5Tget_size(type), 1, 8);
    if (rank > 2 || shape[0] != rows || shape[1] == 0 || shape[1] > kWidest ||
        !(is_real || H5Tget_class(type) == H5T_INTEGER))
      continue;
    const auto whole = static_cast<Scalar>(2 * std::bit_width(size - 1) + (H5Tget_sign(type) == H5T_SGN_NONE ? 1 : 0));
    columns.push_back({name, name,
                       !is_real   ? whole
                       : size > 4 ? Scalar::float64
                                  : Scalar::float32,
                       static_cast<unsigned>(shape[1])});
  }
  H5Eclear2(H5E_DEFAULT);
  return columns;
}

void Hdf5File::read(const std::string& dataset, hid_t type, void* out, std::size_t all, const Stretch& some) const {
  if (const std::size_t stored = count(dataset); stored != all) {
    fail_in(shown_, fmt::format("{} has {} values, where {} are needed", dataset, stored, all));
  }
  const Handle found(H5Dopen2(file_, dataset.c_str(), H5P_DEFAULT));
  const hsize_t values = some.size();
  const Handle from(H5Dget_space(found));
  const Handle to(H5Screate_simple(1, &values, nullptr));
  if (values != all) {
    std::array<hsize_t, H5S_MAX_RANK> start{};
    std::array<hsize_t, H5S_MAX_RANK> shape{};
    H5Sget_simple_extent_dims(from, shape.data(), nullptr);
    const hsize_t row = all / std::max<hsize_t>(shape[0], 1);
    if (some.first % row != 0 || values % row != 0) fail_in(shown_, dataset + " does not have a row for each body");
    start[0] = some.first / row;
    shape[0] = values / row;
    check(H5Sselect_hyperslab(from, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr), "read " + dataset);
  }
  const auto read_as = [&](hid_t wanted, void* place) {
    const herr_t status = H5Dread(found, wanted, values != all ? hid_t{to} : H5S_ALL,
                                  values != all ? hid_t{from} : H5S_ALL, H5P_DEFAULT, place);
    if (status < 0) require_filters(found, dataset);
    check(status, "read " + dataset);
  };
  if (H5Tequal(type, H5T_NATIVE_DOUBLE) <= 0 || H5Tequal(Handle(H5Dget_type(found)), H5T_NATIVE_FLOAT) <= 0) {
    return read_as(type, out);
  }
  // The commonest conversion, at which the library is slow. Floats go to the back half, and are widened from the front.
  char* narrow = static_cast<char*>(out) + values * sizeof(float);
  read_as(H5T_NATIVE_FLOAT, narrow);
  std::array<float, 1024> piece{};
  for (std::size_t first = 0; first < values; first += piece.size()) {
    const std::size_t size = std::min<std::size_t>(piece.size(), values - first);
    std::memcpy(piece.data(), narrow + first * sizeof(float), size * sizeof(float));
    std::copy_n(piece.begin(), size, static_cast<double*>(out) + first);
  }
}

void Hdf5File::add_group(const std::string& group) {
  const Handle made(check(H5Gcreate2(file_, group.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), "write " + group));
}

void Hdf5File::set(const std::string& group, const char* attribute, std::span<const double> values, hid_t stored_type) {
  const hsize_t size = values.size();
  set_in(Handle(size == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &size, nullptr)), group, attribute,
         values.data(), stored_type);
}

void Hdf5File::set_listed(const std::string& group, const char* attribute, double value) {
  const hsize_t size = 1;
  set_in(Handle(H5Screate_simple(1, &size, nullptr)), group, attribute, &value, H5T_NATIVE_DOUBLE);
}

void Hdf5File::set_in(hid_t space, const std::string& group, const char* attribute, const double* values,
                      hid_t stored_type) {
  const Handle made(
      H5Acreate_by_name(file_, group.c_str(), attribute, stored_type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(made, H5T_NATIVE_DOUBLE, values), "write " + group);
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

void Hdf5File::close() {
  constexpr const char* kAction = "finish writing; is the disk full?";
  check(H5Fflush(file_, H5F_SCOPE_LOCAL), kAction);
  check(file_.close(), kAction);
}

}  // namespace virial
