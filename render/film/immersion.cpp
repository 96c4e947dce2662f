#include "render/film/immersion.hpp"

#include <fstream>
#include <span>
#include <stdexcept>
#include <string>

#include "render/film/png.hpp"

namespace virial::render {
namespace {

std::string box(std::string_view type, const std::string& contents) {
  return big_endian(contents.size() + 8).append(type) + contents;
}

std::uint64_t number_in(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const char byte : bytes) value = value << 8U | static_cast<std::uint8_t>(byte);
  return value;
}

std::string tags_for(const Immersion& immersion) {
  const auto zeros = [](std::size_t count) { return std::string(count, 0); };
  const char mode = immersion.stereo == Stereo::top_bottom     ? '\1'
                    : immersion.stereo == Stereo::side_by_side ? '\2'
                                                               : '\0';
  const std::string stereo = box("st3d", zeros(4) + mode);
  const std::string projection = box("proj", box("prhd", zeros(16)) + box("equi", zeros(20)));
  return stereo +
         (immersion.equirectangular ? box("sv3d", box("svhd", zeros(4) + "Virial" + zeros(1)) + projection) : "");
}

/// Appends to the first sample entry, and lengthens every box round it.
void insert_tags(std::string& index, const std::string& tags) {
  std::size_t at = 0;
  const auto size_here = [&] { return number_in(std::string_view(index).substr(at, 4)); };
  const auto lengthen = [&] { index.replace(at, 4, big_endian(size_here() + tags.size())); };
  for (const char* type : {"moov", "trak", "mdia", "minf", "stbl", "stsd"}) {
    while (index.substr(at + 4, 4) != type) at += std::max<std::uint64_t>(size_here(), 8);
    lengthen();
    at += 8;
  }
  at += 8;  // the version and the number of entries
  const std::size_t end = at + size_here();
  lengthen();
  index.insert(end, tags);
}

}  // namespace

void tag_immersion(const std::filesystem::path& film, const Immersion& immersion) {
  std::fstream file(film, std::ios::in | std::ios::out | std::ios::binary);
  std::streamoff at = 0;
  for (std::string head(16, 0); file.seekg(at).read(head.data(), 16);) {
    std::uint64_t size = number_in(head.substr(0, 4));
    if (size == 1) size = number_in(head.substr(8));
    if (size < 8) break;
    if (head.substr(4, 4) == "moov") {
      std::string index(size, 0);
      file.seekg(at).read(index.data(), std::ssize(index));
      insert_tags(index, tags_for(immersion));
      if (file.seekp(at).write(index.data(), std::ssize(index)).flush()) return;
    }
    at += static_cast<std::streamoff>(size);
  }
  throw std::runtime_error("cannot tag the film for stereo or 360-degree players");
}

}  // namespace virial::render
