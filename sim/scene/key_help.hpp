// What each key of a scene means. The manual's tables and the builder's tooltips come from here.
#pragma once

#include <string>
#include <string_view>

namespace virial {

/// For a key like an Override's, in plain text. Empty if there is no such key.
std::string help_for_key(std::string_view key);

/// The keys of one section of the manual, as a table. Throws if there is no such section.
std::string keys_as_markdown(std::string_view section);

}  // namespace virial
