#include "sim/modules/collisions/collisions.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/modules/collisions/merging.hpp"
#include "sim/modules/collisions/settings.hpp"

namespace virial {
namespace {

constexpr std::size_t kMostWatched = 256;  // without merging, as the host then tries all their pairs

Passage passage_until(const FieldRequest& end, double dt) {
  const Expansion& expansion = end.expansion;
  return {dt * expansion.drift(), end.gravity.constant * dt * dt * expansion.kick() * expansion.drift(),
          end.gravity.is_periodic() ? end.gravity.box : 0};
}

class Merging final : public Updater {
 public:
  /// `watch` is for the bodies that do not merge when they touch.
  explicit Merging(const Module::Run& run, std::unique_ptr<Updater> watch = nullptr)
      : engine_(run.engine),
        constants_(run.constants),
        watch_(std::move(watch)),
        on_host_(run.physics.steps_on_host()) {
    if (run.physics.merging && run.physics.integrator != Integrator::hybrid)
      finder_.emplace(run.engine.store(), run.constants);
  }

  // The host's integrators have already brought together the bodies that touched on the way.
  void close_step(const FieldRequest& end, double dt, Ledger& /*gains*/) override {
    contacts_ = finder_ ? finder_->find(passage_until(end, on_host_ ? 0 : dt), end.frame) : std::vector<Contact>();
    std::ranges::copy(engine_.mergers(), std::back_inserter(contacts_));
  }

  [[nodiscard]] bool will_remove() const override { return !contacts_.empty(); }

  std::optional<Removal> after_step(const FieldRequest& now, double dt, Warnings& warnings) override {
    if (contacts_.empty()) return watch_ ? watch_->after_step(now, dt, warnings) : std::nullopt;
    std::set<std::uint32_t> met;
    for (const auto& [body, solid] : contacts_) met.insert({body, solid});
    const std::vector<std::uint32_t> places(met.begin(), met.end());
    return merge(engine_.read_bodies(constants_, places), places, contacts_, passage_until(now, dt).box);
  }

 private:
  Engine& engine_;
  const Bodies& constants_;
  std::optional<ContactFinder> finder_;
  std::unique_ptr<Updater> watch_;
  bool on_host_;
  std::vector<Contact> contacts_;
};

class ContactWatch final : public Updater {
 public:
  ContactWatch(const Module::Run& run, std::vector<std::uint32_t> places)
      : engine_(run.engine), sources_(run.sources), places_(std::move(places)) {}

  std::optional<Removal> after_step(const FieldRequest& now, double dt, Warnings& warnings) override {
    if (warnings.contains("contact")) return std::nullopt;
    const Bodies solids = engine_.read_bodies(sources_, places_);
    if (const std::optional<Contact> contact = first_contact(solids, passage_until(now, dt))) {
      warnings["contact"] =
          fmt::format("{} and {} passed through each other by time {:g}; --merging makes one body of them",
                      handle_of(solids, contact->first), handle_of(solids, contact->second), now.time);
    }
    return std::nullopt;
  }

 private:
  Engine& engine_;
  const Bodies& sources_;
  std::vector<std::uint32_t> places_;
};

class CollisionsModule final : public Module {
 public:
  [[nodiscard]] bool is_used(const Physics& /*physics*/) const override { return true; }
  [[nodiscard]] std::vector<const SettingDescription*> settings() const override {
    return {&setting::kMerging, &setting::kRestitution};
  }
  [[nodiscard]] bool works_on_host() const override { return true; }

  [[nodiscard]] std::unique_ptr<Updater> make_updater(const Run& run) const override {
    if (run.physics.merging) return std::make_unique<Merging>(run);
    std::vector<std::uint32_t> solids;
    for (const auto& [place, globe] : run.constants.globes) {
      if (globe.radius > 0) solids.push_back(place);
    }
    std::unique_ptr<Updater> watch;
    if (!run.physics.bounces() && solids.size() > 1 && solids.size() <= kMostWatched)
      watch = std::make_unique<ContactWatch>(run, std::move(solids));
    if (run.physics.relativity) return std::make_unique<Merging>(run, std::move(watch));
    return watch;
  }
};

}  // namespace

std::shared_ptr<const Module> collisions_module() { return std::make_shared<CollisionsModule>(); }

}  // namespace virial
