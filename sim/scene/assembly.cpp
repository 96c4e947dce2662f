#include "sim/scene/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/errors.hpp"
#include "sim/core/calendar.hpp"
#include "sim/core/numbers.hpp"
#include "sim/core/spelling.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/setting_keys.hpp"
#include "sim/scene/apportion.hpp"
#include "sim/scene/components.hpp"
#include "sim/scene/gas.hpp"
#include "sim/scene/in_orbit.hpp"
#include "sim/scene/real_sky.hpp"
#include "sim/scene/settle_physics.hpp"

namespace virial {
namespace {

constexpr std::size_t kDefaultModelBodies = 100'000;

class Assembly {
 public:
  Assembly(const Description& description, std::string source, const Given* given, const Ranks& ranks)
      : source_(std::move(source)), ranks_(ranks), parts_(description.components), files_(parts_.size()) {
    scene_.info.description = description;
    scene_.info.units = description.units;
    if (description.orbit && description.orbit->mass_ratio) {
      const double mass = mass_of(parts_[0]) + mass_of(parts_[1]);
      parts_[0].mass = mass / (1 + *description.orbit->mass_ratio);
      parts_[1].mass = mass - mass_of(parts_[0]);
    }
    Selection selection{.date = description.date, .has_sun = std::ranges::any_of(parts_, [](const Component& part) {
                                                    return part.model == Model::body &&
                                                           plain_spelling(part.name) == "sun";
                                                  })};
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      if (parts_[i].model != Model::file) continue;
      const bool sets_units = i == 0 && description.units == Units();
      files_[i] = given != nullptr && i == 0 ? *given->file
                                             : read_component(parts_[i], sets_units ? nullptr : &scene_.info.units,
                                                              description, selection, ranks);
      take_catalogue(files_[i], selection);
      if (sets_units) scene_.info.units = files_[i].units;
      std::ranges::copy(files_[i].notes, std::back_inserter(scene_.info.notes));
      std::ranges::copy(files_[i].parts, std::back_inserter(scene_.info.inputs));
    }
    settle_epoch(selection.date);
    complete_fields(scene_.info.description.physics, scene_.info.units);
    for (Event& event : scene_.info.description.events) {
      complete_fields(event.physics, scene_.info.units);
      if (event.add && event.add->model == Model::file) scene_.info.inputs.emplace_back(event.add->file);
    }
    if (description.cosmology && !description.cosmology->spectrum.empty())
      scene_.info.inputs.emplace_back(description.cosmology->spectrum);
    scene_.info.made_physical =
        description.units == Units() && parts_.size() == 1 ? files_[0].made_physical : CosmicFactors();
    if (description.amounts.contains(&setting::kDt) && is_periodic(description, files_[0]) &&
        (description.is_universe() || files_[0].scale_factor > 0))
      throw UsageError("in an expanding box --dt is a step in ln(a), and takes no unit");
    Description& own = scene_.info.description;
    own.choose(in_units(std::exchange(own.amounts, {}), scene_.info.units));
    if (!own.is_universe() || !own.cosmology) return;
    own.cosmology->box = own.physics[setting::kBox].value_or(own.cosmology->box);
    own.physics.set(setting::kBox, std::nullopt);
  }

  Scene finish() && {
    const Description& description = scene_.info.description;
    SceneInfo& info = scene_.info;
    const BodyFile first = first_without_bodies();
    info.format = first.format;
    const std::vector<std::size_t> counts = share_out();
    PhysicsChoices choices = description.physics;
    if (choices[setting::kSoftening] > 0 && description.softening_bodies) {
      const auto count =
          static_cast<double>(std::clamp<std::size_t>(std::reduce(counts.begin(), counts.end()), 5'000, 2'000'000));
      choices.set(setting::kSoftening,
                  round_to_two_digits(choices[setting::kSoftening].value_or(0) *
                                      std::cbrt(static_cast<double>(*description.softening_bodies) / count)));
    }

    if (!choices[setting::kGas] && std::ranges::any_of(parts_, &Component::has_gas_disc))
      choices.set(setting::kGas, GasModel::isothermal);
    if (!choices[setting::kColdTemperature] && description.warmth.kelvin > 0)
      choices.set(setting::kColdTemperature, description.warmth.kelvin);

    const double own_gravity = info.catalogue.is_solar && description.units.are_known()
                                   ? solar_gravity_in(description.units)
                                   : description.units.gravity().value_or(first.gravity);
    const double gravity = choices[setting::kGravity].value_or(own_gravity);
    const Gravity usual = choices.over(first.saved ? first.saved->physics : Physics()).gravity;
    thermometer_ = thermometer_of(usual, info.units.physical());
    thermometer_.gamma = choices[setting::kGamma].value_or(first.gamma.value_or(thermometer_.gamma));
    // Without gravity there is no equilibrium, so the models then move as they would have with it.
    make_bodies(counts, gravity > 0 ? gravity : own_gravity, usual.softening);
    if (first.resumes_exactly) scene_.saved = first.saved;
    info.is_resumed = first.saved && first.saved->steps > 0 && parts_.size() == 1 && is_untouched(parts_[0]);
    info.could_expand = first.scale_factor > 0;
    settle_physics(scene_, first, choices,
                   first.resumes_exactly ? choices[setting::kGravity].value_or(first.gravity) : gravity, source_);
    if ((info.physics.merging || info.physics.bounces()) && !has_solids())
      info.notes.push_back(
          fmt::format("no body has a size, so none can {}", info.physics.merging ? "merge" : "bounce"));
    Look& look = info.description.look;
    if (!ranks_.all_reduce_or(std::ranges::any_of(scene_.bodies.type, [&](BodyType type) { return look.shows(type); })))
      look.hidden = {};
    return std::move(scene_);
  }

 private:
  /// The first file with a date gives it to those after it, unless the scene has one.
  void take_catalogue(const BodyFile& file, Selection& selection) {
    const std::optional<double> date = file.units.date_at(file.bodies.time);
    if (scene_.info.description.date && !file.catalogue.follows_date && date != selection.date &&
        (date || parts_.size() == 1)) {
      throw UsageError(date ? fmt::format("{} is of {}; run it --until another date", source_, format_date(*date, 0.01))
                            : fmt::format("{} has no epoch, so it cannot start on a date", source_));
    }
    if (!selection.date) selection.date = date;
    if (parts_.size() > 1) selection.has_sun = selection.has_sun || find_body(file.bodies, "Sun");
    CatalogueFacts& all = scene_.info.catalogue;
    all.follows_date = all.follows_date || file.catalogue.follows_date;
    all.is_solar = all.is_solar || file.catalogue.is_solar;
    if (file.catalogue.systems.empty() || !all.systems.empty()) return;
    all.systems = file.catalogue.systems;
    all.system = file.catalogue.system;
    scene_.info.obstacle = file.catalogue.obstacle;
  }

  void settle_epoch(std::optional<double> date) {
    SceneInfo& info = scene_.info;
    if (info.description.has_real_bodies()) {
      info.catalogue.follows_date = info.catalogue.is_solar = true;
      date = date.value_or(kJ2000);
    }
    if (!date || info.units.date_at(files_[0].bodies.time) == date) return;
    const std::optional<double> seconds = info.units.size_of(kOfTime);
    if (!seconds && info.description.date) throw Error(fmt::format("{}: a date needs a known unit of time", source_));
    if (seconds) info.units.epoch = *date - files_[0].bodies.time * *seconds / kDaySeconds;
  }

  /// Only a file that is alone and as it was resumes exactly.
  BodyFile first_without_bodies() {
    Bodies bodies = std::exchange(files_[0].bodies, {});
    BodyFile first = files_[0];
    files_[0].bodies = std::move(bodies);
    if (parts_.size() > 1 || !is_untouched(parts_[0])) first.resumes_exactly = false;
    for (const BodyFile& other : files_) {
      if (!first.saved && other.saved && !other.saved->physics.gravity.is_periodic()) first.saved = other.saved;
    }
    if (const Description& scene = scene_.info.description; scene.is_universe() && scene.cosmology) {
      first.box = scene.cosmology->box;
      first.scale_factor = 1 / (1 + scene.cosmology->redshift);
    }
    return first;
  }

  [[nodiscard]] bool has_solids() const {
    const auto adds_one = [](const Event& event) { return event.add && (event.add->size || event.add->density); };
    return std::ranges::any_of(scene_.bodies.globes, [](const auto& entry) { return entry.second.radius > 0; }) ||
           std::ranges::any_of(scene_.info.description.events, adds_one);
  }

  static bool is_untouched(const Component& part) { return !part.mass && !part.size && part.placement == Placement(); }

  /// What the stated shares leave over goes to the other components by their mass.
  [[nodiscard]] std::vector<double> find_shares() const {
    if (parts_.size() == 1) return {parts_[0].model == Model::body ? 0.0 : 1.0};
    std::vector<double> shares(parts_.size());
    double left = 1;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      const Component& part = parts_[i];
      left -= part.share.value_or(0);
      if (part.model == Model::body || part.share) continue;
      shares[i] =
          std::max(1e-200, part.model == Model::file && !part.mass ? global_mass(files_[i].bodies) : mass_of(part));
    }
    const double mass = std::reduce(shares.begin(), shares.end());
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      shares[i] = parts_[i].share.value_or(shares[i] > 0 ? std::max(left, 1e-9) * (shares[i] / mass) : 0);
    }
    return shares;
  }

  /// Single bodies count one each. Models and files share the rest, and what a file cannot supply goes to the models.
  std::vector<std::size_t> share_out() {
    const Description& description = scene_.info.description;
    std::vector<std::size_t> counts(parts_.size());
    std::vector<double> weights = find_shares();
    std::size_t singles = 0;
    std::size_t in_files = 0;
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      in_files += files_[i].bodies.whole_size();
      if (parts_[i].model == Model::body) singles += counts[i] = 1;
    }
    if (!description.has_model()) scene_.info.most_bodies = singles + in_files;
    const std::size_t total = wanted_count(singles, in_files);
    if (singles == parts_.size()) return counts;

    std::size_t rest = total - singles;
    for (bool settled = false; !settled;) {
      settled = true;
      const std::vector<std::size_t> shares = apportion(rest, weights);
      for (std::size_t i = 0; i < parts_.size(); ++i) {
        if (weights[i] == 0) continue;
        const std::size_t held = files_[i].bodies.whole_size();
        const bool whole_file = parts_[i].model == Model::file && (shares[i] > held || !description.bodies);
        counts[i] = whole_file ? held : shares[i];
        if (!whole_file) continue;
        rest -= held;
        weights[i] = 0;
        settled = rest == 0;
      }
    }
    return counts;
  }

  std::size_t wanted_count(std::size_t singles, std::size_t in_files) {
    const Description& description = scene_.info.description;
    const std::size_t total =
        description.bodies.value_or(singles + in_files + (description.has_model() ? kDefaultModelBodies : 0));
    if (description.is_universe()) {
      const std::size_t lattices = description.lattices();
      const std::size_t least = lattices > 1 ? 12 * 12 * 12 : 1;  // or the gas's kernels would not fit in the box
      const auto side = static_cast<std::size_t>(cube_side(std::max(least, total / lattices)));
      const std::size_t count = lattices * side * side * side;
      if (description.bodies && count != total)
        scene_.info.notes.push_back(fmt::format("a universe starts as a cube{}, so it has {}{}³ = {} bodies",
                                                total < lattices * least ? " that is wider than its gas's kernels" : "",
                                                lattices > 1 ? "2 × " : "", side, count));
      return count;
    }
    if (singles == parts_.size()) {
      if (total != singles) scene_.info.notes.push_back(fmt::format("{} always has {} bodies", source_, singles));
    } else if (total > scene_.info.most_bodies.value_or(total)) {
      throw Error(fmt::format("{} holds {} bodies, so it cannot be sampled to {}", source_, singles + in_files, total));
    } else if (total <= singles) {
      throw Error(fmt::format("{} needs more than {} bodies", source_, singles));
    }
    return total;
  }

  [[nodiscard]] Bodies start_universe(const Cosmology& cosmology, const Sampling& sampling) const {
    Bodies bodies = make_universe(cosmology, sampling);
    if (cosmology.has_gas && scene_.info.description.warmth == Warmth() && !ranks_.are_several())
      warm_as_universe(bodies, bodies.time, thermometer_);
    return bodies;
  }

  /// Empty unless a component is taken from it.
  [[nodiscard]] Bodies real_sky() const {
    const bool has_real = std::ranges::any_of(parts_, [](const Component& part) { return part.real.has_value(); });
    return has_real ? solar_system_in(scene_.info.units, files_[0].bodies.time) : Bodies();
  }

  void set_orbit(const Orbit& orbit, std::span<Bodies> pair, const std::array<Sampling, 2>& samplings, double gravity) {
    double contact = 0;
    for (std::size_t i = 0; i < 2; ++i) {
      move_to_rest_frame(pair[i]);
      contact += parts_[i].model == Model::rocky_planet
                     ? rocky_planet_radius(mass_of(parts_[i]), parts_[i].planet, samplings.at(i))
                     : size_of(parts_[i]);
    }
    put_on_orbit(orbit, gravity, {global_mass(pair[0]), global_mass(pair[1])}, contact, parts_[0].placement,
                 parts_[1].placement);
  }

  /// Or else the planets' momentum would carry their sun out of the picture.
  [[nodiscard]] bool starts_at_rest() const {
    return std::ranges::any_of(parts_, [](const Component& part) { return part.elements.has_value(); }) &&
           !scene_.info.catalogue.is_solar && parts_[0].placement == Placement() &&
           !scene_.info.description.physics[setting::kFields];
  }

  void make_bodies(const std::vector<std::size_t>& counts, double gravity, double softening) {
    const Description& description = scene_.info.description;
    std::vector<Bodies> made(parts_.size(), start_domain(0, ranks_));
    const std::vector<FixedField> fields = description.physics[setting::kFields].value_or(std::vector<FixedField>());
    const auto sampling_of = [&](std::size_t i) {
      return Sampling{counts[i],
                      description.seed * parts_.size() + i,
                      gravity,
                      softening,
                      gas_support(parts_[i], description, thermometer_),
                      ranks_,
                      scene_.info.units.physical(),
                      thermometer_.gamma,
                      description.orbit && i < 2 ? std::vector<FixedField>() : fields};
    };

    const Bodies solar_system = real_sky();
    std::vector<CatalogueFacts> catalogues(parts_.size());
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      catalogues[i] = files_[i].catalogue;
      if (description.is_universe() && description.cosmology)
        made[i] = start_universe(*description.cosmology, sampling_of(i));
      if (counts[i] == 0 || parts_[i].orbits() || description.is_universe()) continue;
      made[i] = parts_[i].model == Model::file ? take_from_file(parts_[i], std::move(files_[i]), sampling_of(i))
                : parts_[i].real               ? make_real_body(parts_[i], solar_system, ranks_)
                                               : make_model(parts_[i], sampling_of(i));
    }
    if (description.orbit)
      set_orbit(*description.orbit, std::span(made).first(2), {sampling_of(0), sampling_of(1)}, gravity);
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      place(made[i], parts_[i].placement);
      place(made[i], origin_of(catalogues[i], parts_[i], scene_.bodies, fields, scene_.info.units));
      if (parts_[i].orbits()) made[i] = make_in_orbit(parts_[i], sampling_of(i), scene_.bodies, scene_.info.units);
      give_softening(parts_[i], made[i]);
      if (parts_[i].warmth != Warmth() || parts_[i].has_gas_disc())
        complete_gas(made[i], warmth_of(parts_[i], description), thermometer_);
      const bool as_read = parts_[i].model == Model::file && is_untouched(parts_[i]);
      if (!as_read && !is_finite(made[i])) {
        throw Error(fmt::format("{}: component {} has values too extreme to make bodies from", source_, i + 1));
      }
      if (i == 0) {
        scene_.bodies = std::move(made[0]);
      } else {
        append(scene_.bodies, std::exchange(made[i], {}), static_cast<std::uint8_t>(i));
      }
    }
    if (starts_at_rest()) move_to_rest_frame(scene_.bodies);
  }

  std::string source_;
  Ranks ranks_;
  std::vector<Component> parts_;
  Thermometer thermometer_;
  std::vector<BodyFile> files_;  // empty for models
  Scene scene_;
};

}  // namespace

Scene assemble(const Description& description, const std::string& source, const Given* given, const Ranks& ranks) {
  return Assembly(description, source, given, ranks).finish();
}

}  // namespace virial
