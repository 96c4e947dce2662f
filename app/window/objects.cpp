#include "app/window/objects.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/errors.hpp"
#include "sim/core/numbers.hpp"

namespace virial::app {
namespace {

std::size_t usual_count(const Device& device) { return device.is_gpu ? 500'000 : 5'000; }

/// The scene as the run has made it.
class Site {
 public:
  explicit Site(const UiState& ui)
      : ui_(ui), markers_(ui.status.appearance->markers), motion_(ui.view.instant().markers) {}

  [[nodiscard]] const Marker& heaviest() const {
    if (markers_.empty() || motion_.size() != markers_.size())
      throw Error("there is no star to go round; add one first");
    return *std::ranges::max_element(markers_, {}, &Marker::mass);
  }

  [[nodiscard]] const Marker& planet(std::size_t chosen) const {
    const Marker* found = nullptr;
    for (const Marker& marker : markers_) {
      if (marker.globe.kind == BodyKind::planet && (found == nullptr || std::cmp_not_equal(found->origin, chosen)))
        found = &marker;
    }
    if (found == nullptr) throw Error("there is no planet to go round; add one first");
    return *found;
  }

  [[nodiscard]] double distance(const Marker& a, const Marker& b) const {
    return norm(motion_.at(&a - markers_.data()).position - motion_.at(&b - markers_.data()).position);
  }

  /// Beyond all that go round the heaviest.
  [[nodiscard]] double next_orbit() const {
    double outermost = 0;
    for (const Marker& marker : markers_) outermost = std::max(outermost, distance(marker, heaviest()));
    return round_to_two_digits(outermost > 0 ? 1.6 * outermost : ui_.director.pose().radius / 2);
  }

  [[nodiscard]] double hill_radius(const Marker& planet) const {
    return distance(planet, heaviest()) * std::cbrt(planet.mass / (3 * heaviest().mass));
  }

  [[nodiscard]] std::optional<double> kilometres(double count) const {
    const Units& units = ui_.status.info->units;
    const bool is_planetary =
        units.size_of(kOfLength) && units.convert({1e4, "AU"}, kOfLength) > ui_.director.pose().radius;
    return is_planetary ? std::optional(round_to_two_digits(units.convert({count, "km"}, kOfLength))) : std::nullopt;
  }

 private:
  const UiState& ui_;
  std::span<const Marker> markers_;
  const std::vector<Motion>& motion_;
};

Component make_satellite(const Description& scene, Object kind, const Site& site, std::size_t chosen) {
  const bool of_planet = kind == Object::moon || kind == Object::ring;
  const Marker& host = of_planet ? site.planet(chosen) : site.heaviest();
  Component part{.model = Model::body};
  if (of_planet) part.around = {host.handle()};
  const auto earlier = static_cast<double>(std::ranges::count(scene.components, part.around, &Component::around));
  const double axis =
      of_planet ? round_to_two_digits(0.26 * site.hill_radius(host) / std::pow(1.7, earlier)) : site.next_orbit();
  if (kind == Object::belt || kind == Object::ring) {
    part.model = of_planet ? Model::ring : Model::belt;
    part.belt = of_planet ? Belt{0.6 * axis, axis} : Belt{axis, 1.4 * axis, 0.1, 5};
    return part;
  }
  const double golden_angle = 137.5 * static_cast<double>(scene.components.size() - 1);  // so that they do not line up
  part.elements = {.semi_major_axis = axis, .mean_anomaly = std::fmod(golden_angle, 360)};
  if (kind == Object::star || kind == Object::black_hole) {
    part.mass = round_to_two_digits(host.mass * (kind == Object::star ? 0.5 : 0.9));
    part.elements->semi_major_axis *= 2.5;
    return part;
  }
  part.kind = of_planet ? BodyKind::moon : BodyKind::planet;
  part.mass = round_to_two_digits(host.mass * (of_planet ? kMoonOverEarth : kEarthOverSun));
  part.size = site.kilometres(of_planet ? 1737 : 6371);
  return part;
}

/// Beside what is there. A second one comes in on a parabola.
Component make_neighbour(Description& scene, Object kind, const UiState& ui) {
  const double mass = ui.status.appearance->total_mass > 0 ? ui.status.appearance->total_mass : 1;
  const double radius =
      ui.status.appearance->count() > 1 ? ui.status.appearance->scales.radius : ui.director.pose().radius;
  const auto twin = std::ranges::find(scene.components, Model::galaxy, &Component::model);
  Component part{.model = kind == Object::cluster  ? Model::plummer
                          : kind == Object::cloud  ? Model::cloud
                          : kind == Object::galaxy ? Model::galaxy
                                                   : Model::body};
  const bool has_twin = kind == Object::galaxy && twin != scene.components.end();
  part.mass = round_to_two_digits(has_twin                 ? twin->mass.value_or(mass)
                                  : kind == Object::galaxy ? mass
                                  : kind == Object::star   ? 1e-3 * mass
                                                           : 0.1 * mass);
  if (part.model != Model::body)
    part.size = round_to_two_digits(has_twin ? twin->size.value_or(0.17 * radius) : 0.17 * radius);
  if (kind == Object::galaxy) part.placement.inclination = 45;
  // Half of what would hold it up.
  if (kind == Object::cloud)
    part.warmth.energy =
        round_to_two_digits(0.15 * ui.status.physics.gravity.unit() * part.mass.value_or(0) / part.size.value_or(1));
  if (scene.components.size() == 1) {
    scene.orbit = {.pericentre = round_to_two_digits(0.8 * radius),
                   .eccentricity = 1,
                   .separation = round_to_two_digits(4 * radius)};
  } else {
    part.placement.position = {0, round_to_two_digits(radius * static_cast<double>(scene.components.size())), 0};
  }
  return part;
}

/// The second one is aimed at the first, and later ones fall in from further out.
void add_impactor(Description& scene, const UiState& ui) {
  if (!scene.has_rock()) throw Error("a rocky planet would be lost in a scene of this size; start with one, under New");
  const Appearance& appearance = *ui.status.appearance;
  Component part{.model = Model::rocky_planet,
                 .name = unused_name(scene.components, "Impactor"),
                 .mass = round_to_two_digits(0.15 * appearance.total_mass)};
  if (scene.components.size() == 1) {
    scene.orbit = {.separation = 0, .impact = Impact()};
  } else {
    part.placement.position = {
        0, round_to_two_digits(appearance.scales.radius * static_cast<double>(scene.components.size())), 0};
  }
  scene.components.push_back(part);
}

}  // namespace

Description new_scene(Object first, const Device& device) {
  Description scene;
  Component part{.name = names_of(first).at(static_cast<std::size_t>(first))};
  scene.look.clock = true;
  if (first == Object::star) {
    scene.units = {"AU", "day", "Msun"};
    scene.look.orbits = true;

    scene.camera = {.radius = 2};
    part.model = Model::body;
    part.mass = 1;
    part.size = 0.00465;
  } else if (first == Object::rocky_planet) {
    scene.units = {"km", "s", "Mearth"};
    scene.bodies = usual_count(device) / 4;
    scene.camera = {.radius = 2e4, .tilt = 50};
    part.model = Model::rocky_planet;
    part.mass = 1;
  } else {
    const bool is_galaxy = first == Object::galaxy;
    scene.units = {is_galaxy ? "kpc" : "pc", "Myr", "Msun"};
    scene.bodies = usual_count(device);
    part.model = is_galaxy ? Model::galaxy : Model::plummer;
    part.mass = is_galaxy ? 3.75e11 : 1e5;
    part.size = is_galaxy ? 3.2 : 3;
  }
  scene.components = {part};
  return scene;
}

void add_object(Description& scene, Object kind, const UiState& ui, std::size_t chosen) {
  if (kind == Object::field) {
    std::vector<FixedField> fields = scene.physics[setting::kFields].value_or(std::vector<FixedField>());
    fields.push_back({.model = FieldModel::plummer,
                      .mass = round_to_two_digits(std::max(ui.status.appearance->total_mass, 1e-30)),
                      .size = round_to_two_digits(ui.director.pose().radius)});
    scene.physics.set(setting::kFields, fields);
    return;
  }
  if (kind == Object::rocky_planet) return add_impactor(scene, ui);
  const bool is_single = kind == Object::star || kind == Object::black_hole;
  const Site site(ui);
  Component part = (is_single ? ui.sun().has_value() : kind <= Object::ring) ? make_satellite(scene, kind, site, chosen)
                                                                             : make_neighbour(scene, kind, ui);
  part.name = unused_name(scene.components, names_of(kind).at(static_cast<std::size_t>(kind)));
  if (kind == Object::black_hole) part.type = BodyType::black_hole;
  if (kind == Object::star) part.size = site.kilometres(4e5);
  if (part.model != Model::body && !scene.has_model()) scene.bodies = usual_count(ui.status.shown_bodies->device);
  if (kind != Object::moon && kind != Object::ring) scene.camera.reset();  // so that all is in view
  scene.components.push_back(part);
}

void add_file(Description& scene, const std::filesystem::path& file) {
  scene.components.push_back({.model = Model::file,
                              .name = unused_name(scene.components, file.stem().string()),
                              .file = std::filesystem::absolute(file).string()});
}

void remove_component(Description& scene, std::size_t which) {
  std::vector<std::string> gone;
  std::vector<Component> kept;
  for (std::size_t i = 0; i < scene.components.size(); ++i) {
    const Component& part = scene.components[i];
    const bool goes = i == which || std::ranges::find_first_of(part.around, gone) != part.around.end();
    goes ? gone.push_back(part.name) : kept.push_back(part);
    if (goes && i < 2) scene.orbit.reset();
  }
  if (kept.empty()) throw Error("a scene needs at least one object");
  scene.components = std::move(kept);
  // They count the components.
  std::erase_if(scene.sliders, [](const Slider& slider) { return slider.key.starts_with("component"); });
  if (!scene.has_model()) scene.bodies.reset();
}

std::string first_contents(std::string_view table, const UiState& ui) {
  const Appearance& appearance = *ui.status.appearance;
  const double radius = round_to_two_digits(appearance.scales.radius);
  const double mass = round_to_two_digits(appearance.total_mass);
  if (table == "elements") return fmt::format("{{semi_major_axis = {}}}", radius);
  if (table == "orbit" && appearance.is_rock) return "{impact_angle = 45}";
  if (table == "orbit") return fmt::format("{{pericentre = {}, eccentricity = 1}}", radius);
  if (table == "halo") return fmt::format("{{mass = {}, radius = {}}}", mass, radius);
  if (table == "bulge") return fmt::format("{{mass = {}, radius = {}}}", mass / 50, radius / 20);
  if (table.ends_with("disc"))
    return fmt::format("{{mass = {}, radius = {}}}", mass / (table == "disc" ? 10 : 50), radius / 4);
  if (table == "comparison")
    return fmt::format("{{key = 'physics.gravity', value = {}}}", ui.status.physics.gravity.constant / 2);
  if (table == "add") return fmt::format("{{model = 'body', mass = {}, position = [{}, 0, 0]}}", mass / 10, radius);
  if (table == "edit" && !appearance.markers.empty())
    return fmt::format("{{body = 'id {}'}}", appearance.markers.back().id);
  return "{}";
}

}  // namespace virial::app
