#pragma once

#include <filesystem>
#include <vector>

#include "sim/scene/description.hpp"

namespace virial::app {

/// The user's own scenes, and copies of unsaved ones. Both are kept beside the settings.
class Library {
 public:
  /// Without a folder it keeps no copies.
  explicit Library(std::filesystem::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] std::filesystem::path scene_folder() const { return std::filesystem::absolute(folder_ / "scenes"); }
  [[nodiscard]] std::vector<std::filesystem::path> scenes() const;

  /// A file that was written by hand is first copied to NAME.toml.1, or the next free number.
  void save(const std::filesystem::path& path, const Description& scene);

  void keep_unsaved(const Description& scene) const;
  void drop_unsaved() const;
  /// What windows that are gone have left.
  [[nodiscard]] std::vector<std::filesystem::path> abandoned() const;

 private:
  [[nodiscard]] std::filesystem::path own_copy() const;

  std::filesystem::path folder_;
  std::string stamp_ = make_stamp();

  static std::string make_stamp();
};

}  // namespace virial::app
