#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "render/body_style.hpp"
#include "render/vertex_route.hpp"

namespace virial::render {

struct GroupTotals {
  double count = 0;
  double dust_count = 0;
  double dust_weight = 0;
  std::array<double, kTints> weight{};

  GroupTotals& operator+=(const GroupTotals& more);
};

/// Where several processes draw a part each of one system, and all get the whole picture.
struct Pool {
  std::size_t whole_count = 0;
  std::function<void(std::span<std::uint64_t>)> add_up;  ///< over the processes
};

/// The styles of all bodies, with their sums by group. Making it takes a while, and needs no GL.
struct BodyStyles {
  explicit BodyStyles(std::vector<BodyStyle> styles, bool with_traits = false);

  std::vector<BodyStyle> each;
  std::array<GroupTotals, kGroups> totals;
  bool has_traits;                    ///< which change as the bodies run. The gas is then the group 0.
  Pool pool;                          ///< with one, the totals must be those of the whole
  std::vector<std::uint32_t> places;  ///< in that whole
};

enum class VertexPath : unsigned char { interop, pinned_host, mapped_host };

/// Who will write the positions.
struct VertexWriter {
  std::optional<int> cuda_device;  ///< unset for the CPU and OpenCL
  bool allow_interop = true;
};

/// The bodies as GL sees them. Of two position buffers one is drawn, while the other is lent to the simulation.
class BodyBuffers {
 public:
  BodyBuffers(const BodyStyles& styles, const VertexWriter& writer, bool with_velocities = false);

  /// Where the writer is to put x, y, z of every position, and then of every velocity if there are any.
  /// Two traits of each body may follow: the reach of gas and its warmth, or -1 and a new star's age in millions of
  /// years, or zeros. Any thread may write there until take_back().
  float* lend();
  /// From now on the lent buffer is the one that is drawn.
  void take_back();

  /// For the same bodies.
  void restyle(const BodyStyles& styles);

  [[nodiscard]] bool lent() const { return lent_; }
  [[nodiscard]] bool filled() const { return filled_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const Pool& pool() const { return pool_; }
  [[nodiscard]] bool has_velocities() const { return has_velocities_; }
  /// Among the floats; zero if there are no traits.
  [[nodiscard]] std::size_t first_trait() const { return has_traits_ ? floats() - 2 * count_ : 0; }
  /// Over the groups whose bits are set.
  [[nodiscard]] GroupTotals totals(unsigned groups) const;
  [[nodiscard]] const Buffer& vertices() const { return vertices_.at(drawn_); }
  [[nodiscard]] const Buffer& styles() const { return styles_; }

  [[nodiscard]] VertexPath path() const { return path_; }
  [[nodiscard]] const char* path_name() const;
  [[nodiscard]] const std::string& path_reason() const { return path_reason_; }

  /// The positions being drawn, as GL holds them.
  [[nodiscard]] std::vector<glm::vec3> read_positions() const;
  /// With all that follows them.
  [[nodiscard]] std::vector<float> read_floats() const;

 private:
  void choose_route(const VertexWriter& writer);
  [[nodiscard]] std::size_t floats() const { return count_ * ((has_velocities_ ? 6 : 3) + (has_traits_ ? 2 : 0)); }
  [[nodiscard]] std::size_t bytes() const { return sizeof(float) * std::max<std::size_t>(floats(), 1); }

  std::size_t count_;
  bool has_velocities_;
  bool has_traits_;
  std::array<GroupTotals, kGroups> totals_;
  Pool pool_;
  Buffer styles_;
  BufferPair vertices_;
  std::unique_ptr<VertexRoute> route_;
  VertexPath path_ = VertexPath::mapped_host;
  std::string path_reason_;
  unsigned drawn_ = 0;
  bool lent_ = false;
  bool filled_ = false;
};

}  // namespace virial::render
