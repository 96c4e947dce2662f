#pragma once

#include <filesystem>

namespace virial {

/// A new folder, like "replaced-001", for files that a command would otherwise destroy. It is made beside the first.
class SetAside {
 public:
  /// The file also stays where it is, until something is renamed onto it.
  void keep(const std::filesystem::path& file);
  void move(const std::filesystem::path& file);

  /// Empty until a file is in it.
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path place_for(const std::filesystem::path& file);

  std::filesystem::path folder_;
};

}  // namespace virial
