#pragma once

#include <cmath>
#include <deque>

#include "app/view/scene_view.hpp"
#include "render/film/immersion.hpp"
#include "render/joiner.hpp"

namespace virial::app {

/// How far the automatic exposure follows a change in this many seconds.
inline float exposure_adaptation(double seconds) { return static_cast<float>(-std::expm1(-seconds / 0.35)); }

/// How a picture is taken.
struct Shot {
  Pose pose;
  Look look;
  glm::ivec2 size{1};
  bool dome = false;
  render::Immersion immersion;
  float covered = 0;      ///< the share at the left that a panel hides
  float raised = 0;       ///< and at the bottom
  bool is_draft = false;  ///< as Renderer::make_drafts()
};

/// The first run's, in the picture's pixels, from between the eyes.
Lens lens_of(const SceneView& view, const Shot& shot);

/// Makes a whole picture of a view: each run, for each eye, on each face of a sphere, and what is written over them.
/// A picture is begin(), any number of expose(), and finish(); or else develop() and, at any size, annotate().
class Composer {
 public:
  void begin(SceneView& view, const Shot& shot, int supersampling = 1);
  void expose(const SceneView& view, const Shot& shot, float share = 1);
  void finish(const SceneView& view, const Shot& shot, const Commentary& commentary, const render::Picture& picture,
              float adaptation = 1);

  /// Neither is for spheres.
  void develop(const SceneView& view, const Shot& shot, const render::Picture& picture, float adaptation = 1);
  void annotate(const SceneView& view, const Shot& shot, const Commentary& commentary, GLuint framebuffer);

  render::Canvas& canvas() { return canvas_; }
  render::Renderer& renderer() { return plates_.front().renderer; }
  /// Empty unless letters have come up that no font has.
  std::string take_warning();

 private:
  struct Plate {
    render::Renderer renderer;
    std::optional<render::Picture> picture;
  };

  const render::Picture& develop_plate(std::size_t plate, const render::PictureFormat& format, float adaptation);

  std::deque<Plate> plates_ = std::deque<Plate>(1);
  unsigned scenes_shown_ = 0;
  render::Canvas canvas_;
  std::optional<render::Joiner> joiner_;
};

}  // namespace virial::app
