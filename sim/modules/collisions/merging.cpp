#include "sim/modules/collisions/merging.hpp"

#include <algorithm>
#include <numeric>

#include "sim/core/periodic.hpp"
#include "sim/modules/collisions/contact_kernels.inl"
#include "sim/state/transfer.hpp"

namespace virial {
namespace {

Vec3 offset_between(const Vec3& to, const Vec3& from, double box) {
  return box > 0 ? nearest_image(to - from, box) : to - from;
}

bool have_touched(const Vec3& offset, const Vec3& velocity, double mass, double contact, const Passage& passage) {
  const auto scaled = [&](const Vec3& vector) {
    return std::array{static_cast<float>(vector.x / contact), static_cast<float>(vector.y / contact),
                      static_cast<float>(vector.z / contact)};
  };
  return kernels::have_touched(scaled(offset).data(), scaled(passage.drift * velocity).data(),
                               static_cast<float>(passage.bend * mass / (contact * contact * contact)), 1);
}

void take_up(Bodies& bodies, std::size_t kept, std::size_t lost, double box) {
  bodies.mass[kept] += bodies.mass[lost];
  const double share = bodies.mass[kept] > 0 ? bodies.mass[lost] / bodies.mass[kept] : 0;
  bodies.position[kept] += share * offset_between(bodies.position[lost], bodies.position[kept], box);
  if (box > 0) bodies.position[kept] = wrapped(bodies.position[kept], box);
  bodies.velocity[kept] += share * (bodies.velocity[lost] - bodies.velocity[kept]);
  merge_rows(bodies.columns, kept, lost, share);
  if (!bodies.globes.contains(lost)) return;
  double& radius = bodies.globes[kept].radius;
  radius = std::cbrt(std::pow(radius, 3) + std::pow(bodies.globes.at(lost).radius, 3));
}

/// How far the others' tide has taken two bodies off their conic, since they were nearest on it.
double stray_of(const Bodies& bodies, std::size_t i, std::size_t j, const Passage& passage) {
  const auto attraction = [&](std::size_t body, std::size_t source) {
    const Vec3 offset = offset_between(bodies.position[source], bodies.position[body], passage.box);
    return offset == Vec3() ? offset : bodies.mass[source] / std::pow(norm(offset), 3) * offset;
  };
  Vec3 tide;
  for (std::size_t k = 0; k < bodies.size(); ++k) {
    if (k != i && k != j) tide += attraction(i, k) - attraction(j, k);
  }
  const double steps = norm(offset_between(bodies.position[i], bodies.position[j], passage.box)) /
                       norm(passage.drift * (bodies.velocity[i] - bodies.velocity[j]));
  return passage.bend * norm(tide) * std::fmin(steps * steps, 4.0) / 2;
}

}  // namespace

ContactFinder::ContactFinder(Store& store, const Bodies& constants)
    : store_(store), constants_(constants), count_(store.context(), 1) {
  std::vector<unsigned> solids;
  std::vector<double> radii;
  for (const auto& [body, globe] : constants.globes) {
    if (globe.radius <= 0) continue;
    solids.push_back(body);
    radii.push_back(globe.radius);
  }
  solids_ = store.context().uploaded<unsigned>(solids);
  radii_ = store.context().uploaded<double>(radii);
}

std::vector<Contact> ContactFinder::find(const Passage& passage, const ReferenceFrame& frame) {
  if (solids_.size() == 0) return {};
  Context& context = store_.context();
  // The kernel tries every solid for every body.
  if (passage.box == 0 && solids_.size() > (context.device().is_gpu ? 4096U : 64U)) return find_on_host(passage);
  const kernels::ContactScales scales{1 / frame.length, passage.drift / frame.length,
                                      passage.bend / std::pow(frame.length, 3), passage.box,
                                      passage.box > 0 ? 1 / passage.box : 0};
  unsigned count = 256;
  do {
    contacts_.fit(context, count);
    context.zero_words(count_.data(), 1);
    context.run(kernels::find_contacts, store_.size(), store_[kPositionAndMass], store_[kVelocity], store_[kBodyOfRow],
                store_.row_of_body(), solids_, radii_, solids_.size(), scales, count_,
                reinterpret_cast<kernels::Contact*>(contacts_.data()), contacts_.size());
    count = context.download(count_.data());
  } while (count > contacts_.size());
  if (count == 0) return {};

  std::vector<kernels::Contact> found(count);
  context.download(found.data(), reinterpret_cast<const kernels::Contact*>(contacts_.data()), count);
  std::vector<Contact> contacts(count);
  std::ranges::transform(found, contacts.begin(), [](auto& contact) { return Contact(contact.body, contact.solid); });
  std::ranges::sort(contacts);
  return contacts;
}

std::vector<Contact> ContactFinder::find_on_host(const Passage& passage) {
  Transfer transfer(store_);
  const std::vector<Vec3> position = transfer.read(Vectors::positions);
  const std::vector<Vec3> velocity = transfer.read(Vectors::velocities);
  const std::vector<double>& mass = constants_.mass;
  std::vector<double> radii(mass.size());
  std::vector<std::uint32_t> solids;
  for (const auto& [body, globe] : constants_.globes) {
    radii[body] = globe.radius;
    if (globe.radius > 0) solids.push_back(body);
  }
  // The last term is as far as a body can draw another aside in the step.
  std::vector<Sweep> sweeps(mass.size());
  for (std::size_t i = 0; i < sweeps.size(); ++i)
    sweeps[i] = {position[i], -passage.drift * velocity[i], radii[i] + 2 * std::cbrt(passage.bend * mass[i])};
  std::vector<Contact> contacts = PairFinder(std::move(solids)).find(sweeps, 1'000'000 + 100 * sweeps.size());
  std::erase_if(contacts, [&](const Contact& pair) {
    const auto [i, j] = pair;
    return !have_touched(position[i] - position[j], velocity[i] - velocity[j], mass[i] + mass[j], radii[i] + radii[j],
                         passage);
  });
  std::ranges::sort(contacts);
  return contacts;
}

std::optional<Contact> first_contact(const Bodies& bodies, const Passage& passage) {
  for (const auto& [i, globe] : bodies.globes) {
    for (const auto& [j, other] : bodies.globes) {
      if (j >= i) break;
      if (have_touched(offset_between(bodies.position[i], bodies.position[j], passage.box),
                       bodies.velocity[i] - bodies.velocity[j], bodies.mass[i] + bodies.mass[j],
                       globe.radius + other.radius, passage) &&
          stray_of(bodies, i, j, passage) < 3 * (globe.radius + other.radius))
        return Contact(j, i);
    }
  }
  return std::nullopt;
}

Removal merge(Bodies met, std::span<const std::uint32_t> places, std::span<const Contact> contacts, double box) {
  std::vector<std::size_t> owner(met.size());
  std::iota(owner.begin(), owner.end(), 0);
  const auto owner_of = [&](std::uint32_t place) {
    std::size_t body = std::ranges::lower_bound(places, place) - places.begin();
    while (owner[body] != body) body = owner[body];
    return body;
  };
  for (const auto& [body, solid] : contacts) {
    std::size_t kept = owner_of(solid);
    std::size_t lost = owner_of(body);
    if (kept == lost) continue;
    if (met.mass[lost] > met.mass[kept]) std::swap(kept, lost);
    take_up(met, kept, lost, box);
    owner[lost] = kept;
  }
  Removal removal;
  std::vector<std::size_t> left;
  for (std::size_t body = 0; body < owner.size(); ++body) {
    (owner[body] == body ? removal.changed : removal.lost).push_back(places[body]);
    if (owner[body] == body) left.push_back(body);
  }
  removal.values = select(met, left);
  return removal;
}

}  // namespace virial
