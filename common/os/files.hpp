// Each header of this folder has one implementation in linux/ and one in windows/. Nothing else asks which system it
// is.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

namespace virial::os {

/// A pipe or a device, which is written to and never replaced.
bool is_stream(const std::filesystem::path& path);

/// These three fail as the C library does, with errno set. Other programs do not inherit the file.
std::FILE* open_to_write(const std::filesystem::path& path, bool appends);
bool reserve(std::FILE* file, std::uint64_t bytes);
bool flush_to_disk(std::FILE* file);

/// In one step, so that `to` is never missing or partial. Both must be closed.
std::error_code replace(const std::filesystem::path& from, const std::filesystem::path& to);

/// Virial's own, or empty if the user has no home.
std::filesystem::path settings_folder();
std::filesystem::path cache_folder();

/// The folders that have none above them.
std::vector<std::filesystem::path> roots();

/// As the system's file manager sorts names, with 9 before 10.
bool sorts_before(const std::string& a, const std::string& b);

}  // namespace virial::os
