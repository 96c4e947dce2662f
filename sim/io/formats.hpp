#pragma once

#include <filesystem>

#include "sim/io/body_file.hpp"

namespace virial {

/// Reads any supported format, which it tells by the content. The path may be any that find_snapshot() takes.
BodyFile read_body_file(const std::filesystem::path& path, Numbers numbers = Numbers::in_units, const Ranks& ranks = {},
                        const Selection& selection = {});

/// How many files its snapshot has, by its header alone; 1 if that cannot be read.
int count_parts(const std::filesystem::path& path);

/// What was still to come when a snapshot of ours was saved; empty for any other file. It reads no bodies.
std::string read_pending_events(const std::filesystem::path& path);
/// As SavedRun::id; 0 also for a file that cannot be read.
std::uint64_t read_run_id(const std::filesystem::path& path);

/// Throws unless the extension names a format that can be written, and the file can be made.
void check_snapshot_path(const std::filesystem::path& path);
/// Throws if several ranks cannot write these bodies in that format.
void check_snapshot_size(const std::filesystem::path& path, const Bodies& bodies);

/// In the format that the extension names. Only CSV takes elements, as other formats would carry them on, outdated.
void write_snapshot(const std::filesystem::path& path, const Bodies& bodies, const SavedRun& run,
                    bool with_elements = false);

/// In lower case, with its dot.
std::string extension_of(const std::filesystem::path& path);

}  // namespace virial
