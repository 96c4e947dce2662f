#include "app/view/composer.hpp"

#include <fmt/format.h>

namespace virial::app {
namespace {

using render::Area;
using render::Stereo;

/// One picture from one renderer.
struct Pane {
  const SceneView* view;
  Lens lens;  // a face's counts in its own pixels
  int eye;
  Area of_eye;
};

Stereo stereo_of(const Shot& shot) {
  return shot.immersion.stereo == Stereo::none && shot.look.anaglyph ? Stereo::anaglyph : shot.immersion.stereo;
}

Area area_of_eye(const Shot& shot, int eye) {
  const glm::ivec2 split(stereo_of(shot) == Stereo::side_by_side, stereo_of(shot) == Stereo::top_bottom);
  const glm::ivec2 size = glm::max(shot.size / (split + 1), 1);
  return {eye > 0 ? split * size : glm::ivec2(0), size};
}

/// A comparison run's camera keeps to what the comparison run's own follows.
Lens lens_for(const SceneView& shown, const SceneView& leader, const Shot& shot, glm::ivec2 size, Optics optics) {
  Pose pose = shot.pose;
  pose.target += shown.followed(shot.look).value_or(Vec3()) - leader.followed(shot.look).value_or(Vec3());
  return {pose, size, optics, shown.frame(shot.look).basis()};
}

void add_panes(std::vector<Pane>& panes, const SceneView& view, const Shot& shot, int eye) {
  const Area area = area_of_eye(shot, eye);
  const auto add = [&](const SceneView& shown, const Area& place, Optics optics, double shift) {
    panes.push_back({&shown,
                     lens_for(shown, view, shot, glm::max(place.size, 1), optics)
                         .shifted(shift, 0.5 * shot.raised * area.size.y)
                         .at(place.corner)
                         .for_eye(eye),
                     eye, area});
  };
  const int covered = static_cast<int>(shot.covered * static_cast<float>(area.size.x));
  if (shot.immersion.equirectangular) {
    const int side = static_cast<int>(static_cast<float>(std::max(area.size.x, 2 * area.size.y)) *
                                      render::Joiner::kFaceDegrees / 360);
    for (const Optics face : {Optics::front, Optics::back})
      add(view, {{}, glm::ivec2(std::min(side, render::kLargestPicture))}, face, 0);
  } else if (view.comparison_run && !shot.dome) {
    const glm::ivec2 half((area.size.x - covered) / 2, area.size.y);
    add(view, {area.corner + glm::ivec2(area.size.x - 2 * half.x, 0), half}, Optics::flat, 0);
    add(*view.comparison_run, {area.corner + glm::ivec2(area.size.x - half.x, 0), half}, Optics::flat, 0);
  } else {
    add(view, area, shot.dome ? Optics::dome : Optics::flat, 0.5 * shot.covered * area.size.x);
  }
}

/// The left eye's come first.
std::vector<Pane> panes_of(const SceneView& view, const Shot& shot) {
  std::vector<Pane> panes;
  for (const int eye : stereo_of(shot) == Stereo::none ? std::vector{0} : std::vector{-1, 1})
    add_panes(panes, view, shot, eye);
  return panes;
}

void draw_comparison(Overlays& overlays, std::span<const Pane> panes, const Commentary& commentary) {
  const Description& scene = commentary.info.description;
  if (!scene.comparison) return;
  const Comparison& comparison = *scene.comparison;
  const Area& second = panes[1].lens.area();
  overlays.layout().canvas().line(second.corner, second.corner + glm::ivec2(0, second.size.y), 1,
                                  {0.6, 0.7, 0.9, 0.35});
  overlays.name_halves(comparison.left.empty() ? "As it is" : comparison.left,
                       comparison.right.empty()
                           ? fmt::format("{} = {}", comparison.difference.key, comparison.difference.value)
                           : comparison.right);
}

/// All of one eye, or one face.
void annotate_panes(render::Canvas& canvas, std::span<const Pane> panes, const Shot& shot, const Commentary& commentary,
                    GLuint framebuffer) {
  const Pane& first = panes.front();
  const Optics optics = first.lens.optics();
  const bool is_face = optics > Optics::dome;
  const glm::ivec2 size = is_face ? first.lens.size() : shot.size;
  const Area area = is_face ? first.lens.area() : first.of_eye;
  using Filter = render::Canvas::Filter;
  const Filter filter = stereo_of(shot) != Stereo::anaglyph || is_face ? Filter::none
                        : first.eye < 0                                ? Filter::red
                                                                       : Filter::cyan;
  std::vector<std::vector<Label>> labels;
  for (const Pane& pane : panes) {
    labels.push_back(pane.view->draw_markers(canvas, pane.lens, shot.look));
    canvas.draw(framebuffer, size, pane.lens.area(), filter);
  }
  Overlays overlays(canvas, area, optics, commentary);
  if (optics != Optics::back)
    overlays.draw(first.lens, shot.look, first.view->time(), first.view->legend(shot.look, commentary.info.units));
  if (panes.size() > 1) draw_comparison(overlays, panes, commentary);
  for (std::size_t i = 0; i < panes.size(); ++i) draw_labels(overlays.layout(), panes[i].lens, labels[i]);
  canvas.draw(framebuffer, size, area, filter);
}

}  // namespace

Lens lens_of(const SceneView& view, const Shot& shot) { return panes_of(view, shot).front().lens.for_eye(0); }

void Composer::begin(SceneView& view, const Shot& shot, int supersampling) {
  const std::vector<Pane> panes = panes_of(view, shot);
  plates_.resize(panes.size());
  const bool is_other_scene = std::exchange(scenes_shown_, view.scenes_shown) != view.scenes_shown;
  for (Plate& plate : plates_) {
    if (is_other_scene) plate.renderer.forget_scene();
    plate.renderer.make_drafts(shot.is_draft);
  }
  if (panes.size() > 1 && !joiner_) joiner_.emplace();
  for (std::size_t i = 0; i < panes.size(); ++i)
    (panes[i].view == &view ? view : *view.comparison_run)
        .begin(plates_[i].renderer, panes[i].lens.size(), shot.look, supersampling);
}

void Composer::expose(const SceneView& view, const Shot& shot, float share) {
  const std::vector<Pane> panes = panes_of(view, shot);
  for (std::size_t i = 0; i < panes.size(); ++i)
    panes[i].view->expose(plates_.at(i).renderer, panes[i].lens, shot.look, share);
}

const render::Picture& Composer::develop_plate(std::size_t plate, const render::PictureFormat& format,
                                               float adaptation) {
  std::optional<render::Picture>& picture = plates_[plate].picture;
  if (!picture || picture->format() != format) picture.emplace(format);
  plates_[plate].renderer.develop(*picture, adaptation, plate > 0 ? &renderer() : nullptr);
  return *picture;
}

void Composer::develop(const SceneView& view, const Shot& shot, const render::Picture& picture, float adaptation) {
  const std::vector<Pane> panes = panes_of(view, shot);
  if (panes.size() == 1 || !joiner_) return renderer().develop(picture, adaptation);
  picture.clear();
  const render::PictureFormat format{panes[0].lens.size(), picture.format().deep, picture.format().transparent};
  const bool mixes = stereo_of(shot) == Stereo::anaglyph;
  const std::size_t count = mixes ? panes.size() / 2 : panes.size();
  for (std::size_t i = 0; i < count; ++i) {
    const render::Picture& first = develop_plate(i, format, adaptation);
    mixes ? joiner_->anaglyph(first, develop_plate(count + i, format, adaptation), picture, panes[i].lens.area())
          : joiner_->copy(first, picture, panes[i].lens.area());
  }
}

void Composer::annotate(const SceneView& view, const Shot& shot, const Commentary& commentary, GLuint framebuffer) {
  const std::vector<Pane> panes = panes_of(view, shot);
  const std::size_t for_eye = panes.front().eye == 0 ? panes.size() : panes.size() / 2;
  for (std::size_t i = 0; i < panes.size(); i += for_eye)
    annotate_panes(canvas_, std::span(panes).subspan(i, for_eye), shot, commentary, framebuffer);
}

void Composer::finish(const SceneView& view, const Shot& shot, const Commentary& commentary,
                      const render::Picture& picture, float adaptation) {
  if (!shot.immersion.equirectangular || !joiner_) {
    develop(view, shot, picture, adaptation);
    return annotate(view, shot, commentary, picture.framebuffer());
  }
  const std::vector<Pane> panes = panes_of(view, shot);
  const auto face = [&](std::size_t i) -> const render::Picture& {
    const render::Picture& developed =
        develop_plate(i, {panes[i].lens.size(), picture.format().deep, picture.format().transparent}, adaptation);
    annotate_panes(canvas_, {&panes[i], 1}, shot, commentary, developed.framebuffer());
    return developed;
  };
  for (std::size_t i = 0; i < panes.size(); i += 2) {
    const render::Picture& front = face(i);
    joiner_->sphere(front, face(i + 1), picture, panes[i].of_eye);
  }
}

std::string Composer::take_warning() {
  const std::string missing = canvas_.take_missing_letters();
  return missing.empty()
             ? ""
             : fmt::format("no font here has {}, which shows as a box; install one that does, such as Noto", missing);
}

}  // namespace virial::app
