#pragma once

#include <glm/gtc/type_precision.hpp>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "render/vertex_route.hpp"

namespace virial::render {

/// Linear red, green and blue, and how bright the body is; 0 hides it.
using BodyLight = glm::u8vec4;

enum class VertexPath : unsigned char { interop, pinned_host, mapped_host };

/// Who will write the positions.
struct VertexWriter {
  std::optional<int> cuda_device;  ///< unset for the CPU
  bool allow_interop = true;
};

/// The bodies as GL sees them. Of two position buffers one is drawn, while the other is lent to the simulation.
class BodyBuffers {
 public:
  BodyBuffers(std::span<const BodyLight> lights, const VertexWriter& writer);

  /// Where the writer is to put x, y, z of every body. Any thread may write there until take_back().
  float* lend();
  /// From now on the lent buffer is the one that is drawn.
  void take_back();

  [[nodiscard]] bool lent() const { return lent_; }
  [[nodiscard]] bool filled() const { return filled_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] std::size_t visible_count() const { return visible_count_; }
  /// The sum of all brightnesses, each from 0 to 1.
  [[nodiscard]] double total_light() const { return total_light_; }
  [[nodiscard]] const Buffer& positions() const { return positions_.at(drawn_); }
  [[nodiscard]] const Buffer& lights() const { return lights_; }

  [[nodiscard]] VertexPath path() const { return path_; }
  [[nodiscard]] const char* path_name() const;
  [[nodiscard]] const std::string& path_reason() const { return path_reason_; }

  /// The positions being drawn, as GL holds them.
  [[nodiscard]] std::vector<glm::vec3> read_positions() const;

 private:
  void choose_route(const VertexWriter& writer);
  [[nodiscard]] std::size_t bytes() const { return count_ * sizeof(glm::vec3); }

  std::size_t count_;
  std::size_t visible_count_ = 0;
  double total_light_ = 0;
  Buffer lights_;
  BufferPair positions_;
  std::unique_ptr<VertexRoute> route_;
  VertexPath path_ = VertexPath::mapped_host;
  std::string path_reason_;
  unsigned drawn_ = 0;
  bool lent_ = false;
  bool filled_ = false;
};

}  // namespace virial::render
