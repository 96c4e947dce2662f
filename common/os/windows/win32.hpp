// Narrow strings are UTF-8, for the system too: the manifest says so.
#pragma once

#include <windows.h>

#include <filesystem>
#include <string>
#include <system_error>

#include "common/owner.hpp"

namespace virial::os {

using Handle = Owner<void, CloseHandle>;

inline std::wstring wide(const std::string& text) { return std::filesystem::path(text).wstring(); }

inline std::error_code last_error() { return {static_cast<int>(GetLastError()), std::system_category()}; }

}  // namespace virial::os
