#include "sim/compute/opencl/one_kernel.hpp"

#include <fmt/format.h>

namespace virial::opencl {

// A kernel starts in the first column, and is either spelt out, up to a brace there, or made by a macro in one line.
std::string with_one_kernel(std::string_view text, std::string_view name) {
  const std::string spelt_out = fmt::format(" {}(", name);
  const std::string by_macro = fmt::format("_KERNEL({},", name);
  std::string kept;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    const std::string_view line = text.substr(start, end - start);
    if (line.starts_with("__kernel") && line.find(spelt_out) == std::string_view::npos) {
      if (!line.ends_with('}')) end = std::min(text.find("\n}\n", start), text.size()) + 2;
    } else if (line.find("_KERNEL(") >= line.find(' ') || line.find(by_macro) != std::string_view::npos) {
      kept.append(line) += '\n';
    }
  }
  return kept;
}

}  // namespace virial::opencl
