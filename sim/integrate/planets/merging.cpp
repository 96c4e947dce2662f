#include "sim/integrate/planets/merging.hpp"

#include <algorithm>
#include <numeric>

#include "sim/integrate/planets/contact_kernels.inl"

namespace virial {
namespace {

void absorb(Bodies& bodies, std::size_t kept, std::size_t lost) {
  bodies.mass[kept] += bodies.mass[lost];
  const double share = bodies.mass[kept] > 0 ? bodies.mass[lost] / bodies.mass[kept] : 0;
  bodies.position[kept] += share * (bodies.position[lost] - bodies.position[kept]);
  bodies.velocity[kept] += share * (bodies.velocity[lost] - bodies.velocity[kept]);
  if (!bodies.globes.contains(lost)) return;
  double& radius = bodies.globes[kept].radius;
  radius = std::cbrt(std::pow(radius, 3) + std::pow(bodies.globes.at(lost).radius, 3));
}

}  // namespace

std::vector<Contact> ContactFinder::find(const Bodies& constants, double gravity, const ReferenceFrame& frame,
                                         double dt) {
  std::vector<kernels::Solid> solids;
  for (const auto& [body, globe] : constants.globes) {
    if (globe.radius > 0)
      solids.push_back({static_cast<unsigned>(body), static_cast<float>(globe.radius / frame.length)});
  }
  if (solids.empty()) return {};
  Context& context = store_.context();
  solids_.fit(context, solids.size());
  count_.fit(context, 1);
  auto* listed = reinterpret_cast<kernels::Solid*>(solids_.data());
  context.upload(listed, solids.data(), solids.size());
  const double step = dt / frame.length;
  const kernels::ContactScales scales{1 / frame.length, step, gravity * step * step / frame.length};
  unsigned count = 256;
  do {
    contacts_.fit(context, count);
    context.zero_words(count_.data(), 1);
    context.run(kernels::find_contacts, store_.size(), store_[kPositionAndMass], store_[kVelocity], store_[kBodyOfRow],
                store_.row_of_body(), listed, solids.size(), scales, count_,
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

std::optional<Contact> first_contact(const Bodies& bodies, double gravity, double dt) {
  for (const auto& [i, globe] : bodies.globes) {
    for (const auto& [j, other] : bodies.globes) {
      if (j >= i) break;
      const double contact = globe.radius + other.radius;
      const auto scaled = [&](const Vec3& vector) {
        return std::array{static_cast<float>(vector.x / contact), static_cast<float>(vector.y / contact),
                          static_cast<float>(vector.z / contact)};
      };
      const double bend = gravity * (bodies.mass[i] + bodies.mass[j]) * dt * dt / (contact * contact * contact);
      if (kernels::have_touched(scaled(bodies.position[i] - bodies.position[j]).data(),
                                scaled(dt * (bodies.velocity[i] - bodies.velocity[j])).data(), static_cast<float>(bend),
                                1))
        return Contact(j, i);
    }
  }
  return std::nullopt;
}

Bodies merged(Bodies bodies, std::span<const Contact> contacts) {
  std::vector<std::size_t> owner(bodies.size());
  std::iota(owner.begin(), owner.end(), 0);
  const auto owner_of = [&](std::size_t body) {
    while (owner[body] != body) body = owner[body];
    return body;
  };
  for (const auto& [body, solid] : contacts) {
    std::size_t kept = owner_of(solid);
    std::size_t lost = owner_of(body);
    if (kept == lost) continue;
    if (bodies.mass[lost] > bodies.mass[kept]) std::swap(kept, lost);
    absorb(bodies, kept, lost);
    owner[lost] = kept;
  }
  std::vector<std::size_t> left;
  for (std::size_t body = 0; body < owner.size(); ++body) {
    if (owner[body] == body) left.push_back(body);
  }
  return select(bodies, left);
}

}  // namespace virial
