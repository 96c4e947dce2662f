#include "sim/scene/view_keys.hpp"
#include "sim/core/spelling.hpp"
#include "sim/scene/component_keys.hpp"

#include <fmt/format.h>

#include <sstream>
#include <utility>

namespace virial {
namespace {

/// A radius of zero is one that is yet to be fitted to the bodies.
void describe_pose(TomlFields& fields, Pose& pose) {
  fields.vector("target", pose.target, kOfLength);
  std::optional<double> radius = pose.radius > 0 ? std::optional(pose.radius) : std::nullopt;
  fields.number("radius", radius, {DBL_MIN, DBL_MAX, kOfLength});
  pose.radius = radius.value_or(0);
  fields.number("azimuth", pose.azimuth, {-1e9, 1e9});
  fields.number("tilt", pose.tilt, {0, 180});
  fields.number("fov", pose.fov, {1, 150});
}

/// As "3 7 10-20".
std::vector<std::string> ids_as_lines(std::span<const std::uint64_t> ids) {
  std::vector<std::string> lines;
  for (std::size_t first = 0, last = 0; first < ids.size(); first = ++last) {
    while (last + 1 < ids.size() && ids[last + 1] == ids[last] + 1) ++last;
    if (lines.empty() || lines.back().size() > 100) lines.emplace_back();
    lines.back() += fmt::format("{}{}", lines.back().empty() ? "" : " ", ids[first]);
    if (last > first) lines.back() += fmt::format("-{}", ids[last]);
  }
  return lines;
}

void describe_sky(TomlFields& fields, Look& look, const std::filesystem::path& folder) {
  if (!fields.reading())
    return look.has_sky_file() ? describe_file_name(fields, "sky", look.sky, folder) : fields.text("sky", look.sky);
  std::string given;
  fields.text("sky", given);
  if (given.empty()) return;
  look.sky = plain_spelling(given);
  if (!look.has_sky_file()) return;
  fields.require(std::filesystem::path(given).has_extension(), "sky",
                 "the sky is auto, none, stars, or a picture's file");
  look.sky = (folder / given).lexically_normal().string();
}

void describe_tagged(TomlFields& fields, std::optional<IdSet>& tagged) {
  std::vector<std::string> lines =
      tagged && !fields.reading() ? ids_as_lines(*tagged->ids) : std::vector<std::string>();
  fields.texts("ids", lines);
  if (!fields.reading() || lines.empty()) return;
  std::vector<std::uint64_t> ids;
  for (const std::string& line : lines) {
    std::istringstream words(line);
    for (std::uint64_t first = 0, last = 0; !(words >> std::ws).eof();) {
      words >> first;
      last = first;
      if (!words.eof() && words.peek() == '-') words.ignore() >> last;
      if (words.fail() || last < first || last - first >= kMostTagged - ids.size())
        return fields.require(false, "ids", fmt::format("ids are like \"3 7 10-20\", and {} at most", kMostTagged));
      for (std::uint64_t id = 0; id <= last - first; ++id) ids.push_back(first + id);
      if (words.eof()) break;
    }
  }
  std::ranges::sort(ids);
  tagged = {std::make_shared<std::vector<std::uint64_t>>(std::move(ids))};
}

}  // namespace

void describe_pace(TomlFields& fields, std::vector<PaceKey>& pace) {
  double last = -1;
  fields.tables("pace", pace, [&](TomlFields& entry, PaceKey& key) {
    entry.number("seconds", key.seconds, kSeconds);
    entry.require(key.seconds > std::exchange(last, key.seconds), "seconds",
                  "each key needs more seconds than the one before");
    entry.number("speed", key.speed, {1e-3, 1e3});
  });
}

void describe_look(TomlFields& fields, Look& look, const std::filesystem::path& folder, LookTotals& totals,
                   bool has_parts) {
  constexpr std::size_t kMostParts = 2'000'000;
  constexpr std::size_t kMostIds = 32 * kMostTagged;
  fields.choice("colour", look.colour);
  fields.choice("tone", look.tone);
  fields.flag("auto_exposure", look.auto_exposure);
  fields.number("exposure", look.exposure, {-20, 20});
  fields.number("bloom", look.bloom, {0, 1});
  fields.number("dust", look.dust, {0, 10});
  fields.subset("hide", look.hidden, names_of(BodyType{}));
  fields.number("trails", look.trails, {0, Look::kLongestTrail});
  fields.number("slab", look.slab, {1e-3, 1});
  fields.flag("endless", look.endless);
  fields.flag("names", look.names);
  fields.flag("clock", look.clock);
  fields.flag("scale_bar", look.scale_bar);
  fields.flag("axes", look.axes);
  fields.flag("title", look.title);
  fields.text("centre_on", look.centre_on, true);
  fields.text("turn_with", look.turn_with, true);
  fields.flag("lagrange_points", look.lagrange_points);
  describe_sky(fields, look, folder);
  fields.flag("milky_way", look.milky_way);
  fields.flag("telescope", look.telescope);
  fields.flag("cut_away", look.cut_away);
  fields.flag("orbits", look.orbits);
  fields.flag("anaglyph", look.anaglyph);
  fields.subset("plots", look.plots, names_of(PlotKind{}));
  fields.number("plot_size", look.plot_size, {0.2, 1});
  if (!has_parts) return;
  fields.inherited_tables("part", look.parts, [&](TomlFields& entry, PartLook& part) {
    entry.part("of", part.of);
    describe_tagged(entry, part.tagged);
    totals.ids += part.tagged ? part.tagged->ids->size() : 0;
    entry.require(totals.ids <= kMostIds, "ids", fmt::format("a scene's looks take {} ids in all", kMostIds));
    entry.choice("colour", part.colour);
    entry.number("brightness", part.brightness, {-10, 10});
    entry.flag("hide", part.hide);
  });
  fields.require(look.parts.size() <= 2048, "part", "a look takes 2048 parts at most");
  totals.parts += look.parts.size();
  fields.require(totals.parts <= kMostParts, "part", fmt::format("a scene's looks take {} parts in all", kMostParts));
}

// What a keyframe leaves out stays as it was before.
void describe_camera(TomlFields& fields, Description& scene) {
  Keyframe last{.seconds = -1, .pose = {.radius = 0}};
  fields.table("camera", scene.camera || !scene.follow.empty(), [&](TomlFields& camera) {
    camera.text("follow", scene.follow);
    if (const std::string word = plain_spelling(scene.follow); word == "centre" || word == "center" || word == "core")
      scene.follow = word == "core" ? "core" : "centre";
    last.pose = scene.camera.value_or(last.pose);
    if (camera.reading() || scene.camera) describe_pose(camera, last.pose);
    if (last.pose != Pose{.radius = 0}) scene.camera = last.pose;
  });
  fields.tables("keyframe", scene.path, [&](TomlFields& entry, Keyframe& key) {
    if (entry.reading()) key.pose = last.pose;
    entry.number("seconds", key.seconds, kSeconds);
    entry.require(key.seconds > last.seconds, "seconds", "each keyframe needs more seconds than the one before");
    describe_pose(entry, key.pose);
    entry.require(key.pose.radius > 0, "radius", "a view needs a radius");
    last = key;
  });
}

void describe_captions(TomlFields& fields, std::vector<Caption>& captions) {
  fields.tables("caption", captions, [](TomlFields& entry, Caption& caption) {
    entry.text("text", caption.text);
    entry.require(caption.text.size() <= Caption::kLongest, "text",
                  fmt::format("a caption takes {} bytes at most", Caption::kLongest));
    entry.number("from_time", caption.from_time, {.dimension = kOfTime});
    entry.number("to_time", caption.to_time, {.dimension = kOfTime});
    entry.require(caption.from_time.has_value() == caption.to_time.has_value(), "from_time",
                  "from_time and to_time go together");
    entry.require(!caption.to_time || caption.to_time != caption.from_time, "to_time",
                  "a caption must end after it begins");
    if (!caption.from_time && !caption.to_time) {
      entry.number("from", caption.from, kSeconds);
      if (entry.reading()) caption.to = std::min(caption.from + 4, kSeconds.high);
      entry.number("to", caption.to, kSeconds);
      entry.require(caption.to > caption.from, "to", "a caption must end after it begins");
    }
    entry.flag("wait", caption.waits);
    entry.number("fade", caption.fade, kSeconds);
    entry.flag("card", caption.card);
    if (entry.reading() && caption.card) caption.place = Place::middle;
    entry.choice("place", caption.place);
  });
}

void describe_lesson(TomlFields& fields, Description& scene) {
  fields.tables("slider", scene.sliders, [](TomlFields& entry, Slider& slider) {
    entry.text("key", slider.key);
    entry.require(!slider.key.empty(), "key", "a slider needs the key that it sets");
    if (entry.reading()) slider.label = slider.key;
    entry.text("label", slider.label);
    entry.number("low", slider.low, {-1e100, 1e100});
    entry.number("high", slider.high, {-1e100, 1e100});
    entry.require(slider.high > slider.low, "high", "a slider's high must be above its low");
    entry.flag("logarithmic", slider.logarithmic);
    entry.require(!slider.logarithmic || slider.low > 0, "low", "a logarithmic slider's low must be above 0");
  });
  fields.require(scene.sliders.size() <= 12, "slider", "a scene takes 12 sliders at most");
  fields.table("comparison", scene.comparison, [](TomlFields& table, Comparison& comparison) {
    table.text("key", comparison.difference.key);
    table.literal("value", comparison.difference.value);
    table.require(comparison.difference.key.empty() || !comparison.difference.value.empty(), "value",
                  "a comparison needs the value that its key has in the second run");
    table.text("left", comparison.left);
    table.text("right", comparison.right);
  });
  if (scene.comparison && scene.comparison->difference.key.empty()) scene.comparison.reset();
}

}  // namespace virial
