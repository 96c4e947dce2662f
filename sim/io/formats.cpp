#include "sim/io/formats.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

#include "common/errors.hpp"
#include "common/output_file.hpp"
#include "sim/core/shares.hpp"
#include "sim/io/catalogues/catalogues.hpp"
#include "sim/io/csv.hpp"
#include "sim/io/gadget.hpp"
#include "sim/io/hdf5_snapshot.hpp"
#include "sim/io/snapshot_parts.hpp"
#include "sim/io/text_table.hpp"
#include "sim/io/tipsy.hpp"
#include "sim/settings/refusals.hpp"

namespace virial {

namespace {

constexpr std::string_view kHdf5Signature = "\x89HDF";

std::string start_of(BinaryFile& file) {
  return file.read(0, std::min<std::uint64_t>(file.size(), 512), std::endian::native, "its start").data;
}

BodyFile read_whole(const std::filesystem::path& path, Numbers numbers, const Selection& selection = {}) {
  if (!std::filesystem::is_regular_file(path))
    return read_text_table(path, numbers, selection);  // a pipe can be read only once
  BinaryFile file(path);
  const std::string start = start_of(file);
  if (start.starts_with(kHdf5Signature)) return read_hdf5(path);
  if (start.starts_with("SIMPLE  =")) return read_fits_catalogue(path, selection);
  if (is_tipsy(file)) return read_tipsy(file);
  if (is_gadget(file)) return read_gadget(path);
  constexpr std::array<std::pair<const char*, const char*>, 5> kOthers{
      {{"%PDF", "a PDF document"},
       {"PAR1", "in Parquet, which is not read; convert it with pandas.read_parquet(...).to_csv(...)"},
       {"\x89PNG", "a PNG image"},
       {"PK\x03\x04", "a ZIP archive or a spreadsheet; unpack it, or save it as CSV"},
       {"\x1f\x8b", "compressed with gzip; unpack it first"}}};
  for (const auto& [signature, kind] : kOthers) {
    if (start.starts_with(signature)) fail_in(path, fmt::format("this is not a file of bodies: it is {}", kind));
  }
  if (start.find('\0') != std::string::npos)
    fail_in(path, "this is not a Gadget, HDF5 or Tipsy file, nor a table in UTF-8");
  return read_text_table(path, numbers, selection);
}

/// Only HDF5 lets a rank pick its bodies, so files of other formats must be small enough for each to read them whole.
BodyFile read_share(const std::filesystem::path& path, Numbers numbers, const Ranks& ranks,
                    const Selection& selection) {
  constexpr std::uintmax_t kMostBytes = 256'000'000;
  if (exists(path) && !is_regular_file(path)) refuse(Refused::pipe_on_ranks);
  BinaryFile start(path);
  if (start_of(start).starts_with(kHdf5Signature)) return read_hdf5(path, ranks);
  if (start.size() * count_parts(path) > kMostBytes) refuse(Refused::large_input_on_ranks);
  BodyFile file = read_whole(path, numbers, selection);
  file.bodies = keep_domain(std::move(file.bodies), ranks);
  return file;
}

using Writer = void (*)(const std::filesystem::path&, const Bodies&, const SavedRun&);

Writer writer_for(const std::filesystem::path& path) {
  constexpr std::array<std::pair<const char*, Writer>, 5> kWriters{{{".hdf5", write_hdf5},
                                                                    {".h5", write_hdf5},
                                                                    {".tipsy", write_tipsy},
                                                                    {".std", write_tipsy},
                                                                    {".csv", write_bodies_csv}}};
  std::vector<const char*> extensions;
  for (const auto& [extension, writer] : kWriters) {
    if (extension_of(path) == extension) return writer;
    extensions.push_back(extension);
  }
  throw UsageError(fmt::format("{}: the extension picks the format, and must be one of {}", path.string(),
                               fmt::join(extensions, ", ")));
}

}  // namespace

BodyFile read_body_file(const std::filesystem::path& path, Numbers numbers, const Ranks& ranks,
                        const Selection& selection) try {
  const std::optional<std::filesystem::path> found = find_snapshot(path);
  if (!found && is_directory(path))
    fail_in(path,
            "is a folder, and not that of one snapshot; name a file in it, or film a series with 'virial record'");
  BodyFile file = ranks.are_several() ? read_share(found.value_or(path), numbers, ranks, selection)
                                      : read_whole(found.value_or(path), numbers, selection);
  file.parts.insert(file.parts.begin(), found.value_or(path));
  return file;
} catch (const std::filesystem::filesystem_error& failure) {
  fail_in(path, failure.code().message());
}

int count_parts(const std::filesystem::path& path) {
  std::error_code unreadable;
  if (!is_regular_file(path, unreadable)) return 1;
  try {
    BinaryFile file(path);
    if (start_of(file).starts_with(kHdf5Signature)) return count_hdf5_parts(path);
    return is_gadget(file) ? count_gadget_parts(path) : 1;
  } catch (const Error&) {
    return 1;
  }
}

std::string read_pending_events(const std::filesystem::path& path) {
  if (!std::filesystem::is_regular_file(path)) return {};
  BinaryFile file(path);
  return start_of(file).starts_with(kHdf5Signature) ? read_hdf5_run(path).value_or(SavedRun()).pending_events : "";
}

std::uint64_t read_run_id(const std::filesystem::path& path) {
  try {
    BinaryFile file(path);
    const std::optional<SavedRun> run = start_of(file).starts_with(kHdf5Signature)
                                            ? read_hdf5_run(path)
                                            : read_whole(path, Numbers::as_they_stand).saved;
    return run ? run->id : 0;
  } catch (const Error&) {
    return 0;
  }
}

std::string extension_of(const std::filesystem::path& path) {
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return extension;
}

void check_snapshot_path(const std::filesystem::path& path) {
  writer_for(path);
  require_writable(path);
}

void check_snapshot_size(const std::filesystem::path& path, const Bodies& bodies) {
  constexpr std::size_t kMostGathered = 2'000'000;
  if (bodies.is_domain() && writer_for(path) != write_hdf5 && bodies.whole_size() > kMostGathered)
    refuse(Refused::large_output_on_ranks);
}

void write_snapshot(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run, bool with_elements) {
  const Writer write = with_elements && writer_for(path) == write_bodies_csv ? write_elements_csv : writer_for(path);
  if (!bodies.is_domain() || write == write_hdf5) return write(path, bodies, run);
  check_snapshot_size(path, bodies);
  const Bodies whole = gather_evenly(bodies, bodies.whole_size()).bodies;
  if (bodies.ranks().is_first()) write(path, whole, run);
  bodies.ranks().barrier();
}

}  // namespace virial
