#include "common/os/fonts.hpp"

#include "common/os/windows/win32.hpp"

#include <algorithm>
#include <array>

namespace virial::os {
namespace {

/// The fonts of the system's own interface go first, and plain ones before bold or italic ones.
std::pair<std::ptrdiff_t, std::size_t> rank_of(const std::string& name) {
  constexpr std::array kFamilies{"Segoe UI (", "Microsoft YaHei &", "Yu Gothic Regular", "Malgun Gothic (",
                                 "Nirmala UI", "Leelawadee UI (",   "Ebrima (",          "Segoe UI Symbol"};
  return {
      std::ranges::find_if(kFamilies, [&](const char* family) { return name.starts_with(family); }) - kFamilies.begin(),
      name.size()};
}

std::vector<FontFile> installed_fonts() {
  std::array<char, MAX_PATH> windows{};
  GetWindowsDirectoryA(windows.data(), windows.size());
  std::vector<std::pair<std::pair<std::ptrdiff_t, std::size_t>, FontFile>> ranked;
  for (HKEY owner : {HKEY_LOCAL_MACHINE, HKEY_CURRENT_USER}) {
    HKEY list = nullptr;
    if (RegOpenKeyExA(owner, R"(Software\Microsoft\Windows NT\CurrentVersion\Fonts)", 0, KEY_READ, &list) != 0)
      continue;
    for (DWORD i = 0, status = 0; status != ERROR_NO_MORE_ITEMS && i < 100'000; ++i) {
      std::array<char, 1024> name{};
      std::array<char, 1024> file{};
      DWORD name_bytes = name.size();
      DWORD file_bytes = file.size() - 1;
      status = RegEnumValueA(list, i, name.data(), &name_bytes, nullptr, nullptr, reinterpret_cast<BYTE*>(file.data()),
                             &file_bytes);
      if (status == 0)
        ranked.push_back(
            {rank_of(name.data()), {(std::filesystem::path(windows.data()) / "Fonts" / file.data()).string()}});
    }
    RegCloseKey(list);
  }
  std::ranges::sort(ranked, std::less());
  std::vector<FontFile> fonts;
  fonts.reserve(ranked.size());
  for (const auto& [rank, font] : ranked) fonts.push_back(font);
  return fonts;
}

}  // namespace

std::vector<FontFile> fonts_for(char32_t /*letter*/) {
  static const std::vector<FontFile> kFonts = installed_fonts();
  return kFonts;
}

}  // namespace virial::os
