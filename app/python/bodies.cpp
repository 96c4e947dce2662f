#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "app/python/binding.hpp"
#include "common/errors.hpp"
#include "sim/analysis/bound_mass.hpp"
#include "sim/analysis/cluster.hpp"
#include "sim/analysis/debris.hpp"
#include "sim/analysis/isolated.hpp"
#include "sim/analysis/structure.hpp"
#include "sim/analysis/web.hpp"
#include "sim/core/periodic.hpp"
#include "sim/core/primaries.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/modules/rock/materials.hpp"
#include "sim/modules/sph/settings.hpp"
#include "sim/scene/periodic.hpp"

namespace virial::python {
namespace {

using Held = std::shared_ptr<HeldBodies>;

/// `sizes` are those of their length, speed and mass in SI, if they came with units.
Held make_bodies(std::size_t count, const Packed& mass, const Packed& position, const Packed& velocity,
                 const Packed& type, const Packed& id, const Packed& softening, const Packed& energy,
                 const Packed& radius, const std::map<std::size_t, std::string>& names,
                 const std::optional<std::array<double, 3>>& sizes) {
  if (count > most_readable_bodies())
    throw UsageError(fmt::format("{} bodies do not fit this machine's memory", count));
  BodyFile file;
  Bodies& bodies = file.bodies;
  bodies.resize(count);
  fill_column(bodies.mass, mass, count);
  fill_column(bodies.position, position, count);
  fill_column(bodies.velocity, velocity, count);
  fill_column(bodies.type, type, count);
  fill_column(bodies.id, id, count);
  fill_column(bodies.softening, softening, count);
  std::vector<double> energies;
  fill_column(energies, energy, count);
  for (const double value : energies) bodies.gas.push_back({.energy = value});
  std::vector<double> radii;
  fill_column(radii, radius, count);
  for (std::size_t i = 0; i < radii.size(); ++i) {
    if (!(radii[i] >= 0 && is_finite(radii[i]))) throw UsageError("a radius is negative or not finite");
    if (radii[i] > 0) bodies.globes[i] = {radii[i]};
  }
  if (std::ranges::any_of(bodies.type, [](BodyType kind) { return kind > BodyType::black_hole; }))
    throw UsageError("a type must be from 0 to 5");
  if (count > 0 && has_repeats(bodies.id)) throw UsageError("the ids are not unique");
  if (!names.empty() && names.rbegin()->first >= count) throw UsageError("names are by the bodies' indices");
  for (const auto& [body, name] : names) bodies.names[body] = shorten_name(name);
  try {
    check_bodies("Bodies", file);
  } catch (const Error& fault) {
    throw UsageError(fault.what());
  }
  if (!file.notes.empty()) throw UsageError("a softening is negative or not finite");
  const Units units =
      sizes ? Units::of({(*sizes)[0], kOfLength}, {(*sizes)[1], kOfSpeed}, Measure{(*sizes)[2], kOfMass}) : Units();
  return std::make_shared<HeldBodies>(HeldBodies{std::move(bodies), units});
}

template <class Work>
auto computed(const Work& work) {
  std::optional<decltype(work(std::stop_token()))> result;
  interruptibly(py::none(), [&](const std::stop_token& stop, const Report&) { result.emplace(work(stop)); });
  return std::move(result).value();
}

Isolated isolated(const HeldBodies& held, std::optional<double> constant = {}, std::optional<double> softening = {}) {
  Physics physics{held.gravity()};
  physics.gravity.constant = constant.value_or(physics.gravity.constant);
  physics.gravity.softening = softening.value_or(physics.gravity.softening);
  validate(physics);
  return {held.bodies, physics.gravity};
}

template <class Value>
Buffer gas_column(const Bodies& bodies, Value GasState::*member) {
  std::vector<double> values(bodies.size(), NAN);
  for (std::size_t i = 0; i < bodies.gas.size(); ++i)
    values[i] = bodies.gas[i].energy >= 0 ? bodies.gas[i].*member : NAN;
  return buffer_of<double>(std::move(values));
}

template <class ValueOf>
Buffer each_body(const Bodies& bodies, const ValueOf& value_of) {
  std::vector<double> values(bodies.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = value_of(i);
  return buffer_of<double>(std::move(values));
}

Buffer buffer_for(const HostColumn& column) {
  return with_type(column.about.scalar, [&]<class T>(T) {
    std::vector<T> values(column.size() * column.about.width);
    for (std::size_t i = 0; i < column.size(); ++i)
      std::memcpy(&values[i * column.about.width], column.row(i).data(), column.about.bytes());
    Buffer buffer = buffer_of<T>(std::move(values));
    if (column.about.width > 1) buffer.shape = {static_cast<py::ssize_t>(column.size()), column.about.width};
    return buffer;
  });
}

void bind_columns(py::class_<HeldBodies, Held>& kind) {
  kind.def("radius",
           [](const HeldBodies& held) {
             return each_body(held.bodies, [&](std::size_t i) { return held.bodies.radius_of(i); });
           })
      .def("temperature",
           [](const HeldBodies& held) {
             const Gravity gravity = held.gravity();
             const Thermometer thermometer = thermometer_of(gravity, held.units.physical());
             if (thermometer.per_kelvin == 0) throw UsageError("a temperature needs known units");
             const std::vector<GasState>& gas = held.bodies.gas;
             const Materials materials(held.bodies);
             return each_body(held.bodies, [&](std::size_t i) {
               return !gas.empty() && gas[i].energy >= 0 ? materials.kelvins_of(i, thermometer) : NAN;
             });
           })
      .def("birth_time",
           [](const HeldBodies& held) {
             const std::vector<GasState>& gas = held.bodies.gas;
             return each_body(held.bodies,
                              [&](std::size_t i) { return !gas.empty() && gas[i].is_new_star() ? gas[i].birth : NAN; });
           })
      .def("column_names",
           [](const HeldBodies& held) {
             std::vector<py::bytes> names;
             names.reserve(held.bodies.columns.size());
             for (const HostColumn& column : held.bodies.columns) names.emplace_back(column.about.name);
             return names;
           })
      .def("column",
           [](const HeldBodies& held, const std::string& name) {
             const HostColumn* column = find_column(held.bodies.columns, name);
             if (column == nullptr) throw py::key_error(name);
             return buffer_for(*column);
           })
      .def("save",
           [](const HeldBodies& held, const std::string& path) {
             write_snapshot(path, held.bodies, held.run.value_or(SavedRun{.units = held.units}));
             return held.run.has_value();
           })
      .def_static("load", [](const std::string& path, bool has_run) {
        BodyFile file = read_body_file(path);
        return std::make_shared<HeldBodies>(
            HeldBodies{std::move(file.bodies), file.units, has_run ? file.saved : std::nullopt});
      });
}

/// Rows of the central body, members, mass, centre, velocity, M200, R200 and concentration.
Buffer haloes_of(const HeldBodies& held) {
  const Gravity gravity = held.gravity();
  if (!gravity.is_periodic()) throw UsageError("these bodies are in no periodic box");
  std::vector<std::array<double, 12>> rows;
  for (const auto& [mass, members, x, v, central, sphere] :
       computed([&](auto&&) { return find_haloes(held.bodies, gravity.box, gravity.cosmos); }))
    rows.push_back({static_cast<double>(central), static_cast<double>(members), mass, x.x, x.y, x.z, v.x, v.y, v.z,
                    sphere.mass, sphere.radius, sphere.concentration});
  return buffer_of<double>(std::move(rows));
}

void bind_analysis(py::class_<HeldBodies, Held>& kind) {
  kind.def("centre",
           [](const HeldBodies& held) {
             const Centre centre = computed([&](auto&&) { return find_centre(isolated(held).bodies); });
             return buffer_of<double>(std::vector{centre.position, centre.velocity});
           })
      .def("lagrangian_radii",
           [](const HeldBodies& held, const std::vector<double>& shares) {
             if (!std::ranges::all_of(shares, [](double share) { return share > 0 && share <= 1; }))
               throw UsageError("a share must be above 0, and 1 at most");
             return computed([&](auto&&) {
               const Bodies bodies = isolated(held).bodies;
               return lagrangian_radii(bodies, find_centre(bodies).position, shares);
             });
           })
      .def("profile",
           [](const HeldBodies& held, std::size_t count, const std::vector<double>& edges,
              std::optional<double> gravity) {
             const auto is_out_of_order = [](double low, double high) {
               return !(low >= 0 && low < high && is_finite(high));
             };
             if (count + edges.size() > 10'000 || (edges.size() < 2 && count == 0) ||
                 std::ranges::adjacent_find(edges, is_out_of_order) != edges.end())
               throw UsageError("shells must be a number from 1 to 10,000, or rising edges from 0 up");
             Structure structure = computed([&](auto&&) {
               const Isolated system = isolated(held, gravity);
               return Structure(system.bodies, system.gravity, count, edges);
             });
             return std::pair(buffer_of<double>(std::move(structure.shells)), std::move(structure.circular_speeds));
           })
      .def("bound_mass",
           [](const HeldBodies& held, std::optional<double> gravity, std::optional<double> softening) {
             return computed([&](const std::stop_token& stop) {
               const Isolated system = isolated(held, gravity, softening);
               return bound_mass(system.with_hubble_flow(), system.gravity, find_device(held.device), stop);
             });
           })
      .def("cluster",
           [](const HeldBodies& held, std::optional<double> gravity) {
             const ClusterState state = computed([&](auto&&) {
               const Isolated system = isolated(held, gravity, {});
               return measure_cluster(system.bodies, system.gravity.constant);
             });
             return std::tuple(state.core_radius, state.hard_binaries, state.escapers);
           })
      .def("disc",
           [](const HeldBodies& held, std::optional<double> gravity) {
             const std::vector<std::uint8_t> disc =
                 computed([&](auto&&) { return find_disc(held.bodies, gravity.value_or(held.gravity().constant)); });
             return each_body(held.bodies, [&](std::size_t i) { return static_cast<double>(disc[i]); });
           })
      .def("elements",
           [](const HeldBodies& held, std::optional<double> gravity) {
             std::vector<std::uint64_t> primaries;
             std::vector<std::array<double, kElementNames.size()>> rows;
             for (const OsculatingOrbit& orbit : computed([&](auto&&) {
                    return osculating_orbits(held.bodies, gravity.value_or(held.gravity().constant));
                  })) {
               primaries.push_back(orbit.primary);
               rows.push_back(orbit.numbers);
             }
             return std::pair(buffer_of<std::uint64_t>(std::move(primaries)), buffer_of<double>(std::move(rows)));
           })
      .def("bar_strength",
           [](const HeldBodies& held) {
             return computed([&](auto&&) {
               const Bodies bodies = isolated(held).bodies;
               const Centre centre = find_centre(bodies);
               return bar_strength(bodies, centre.position, spin_axis(bodies, centre));
             });
           })
      .def("power_spectrum", [](const HeldBodies& held, std::optional<double> given) {
        const double box = given.value_or(held.gravity().box);
        if (!(box > 0 && is_finite(box))) throw UsageError("these bodies are in no periodic box; give box=");
        std::vector<Vec3> rows;
        for (const PowerBand& band : computed([&](auto&&) {
               Bodies bodies = held.bodies;
               wrap_into_box(bodies, box);
               return power_spectrum(bodies, box, spectrum_side(bodies.size()));
             }))
          rows.push_back({band.k, band.power, static_cast<double>(band.waves)});
        return buffer_of<double>(std::move(rows));
      });
}

}  // namespace

void bind_bodies(py::module_& module) {
  py::class_<HeldBodies, Held> kind(module, "Bodies");
  kind.def(py::init(&make_bodies))
      .def("mass", [](const Held& held) { return view_of<double>(held, held->bodies.mass); })
      .def("position", [](const Held& held) { return view_of<double>(held, held->bodies.position); })
      .def("velocity", [](const Held& held) { return view_of<double>(held, held->bodies.velocity); })
      .def("id", [](const Held& held) { return view_of<std::uint64_t>(held, held->bodies.id); })
      .def("type", [](const Held& held) { return view_of<std::uint8_t>(held, held->bodies.type); })
      .def("softening",
           [](const HeldBodies& held) {
             return buffer_of<double>(held.bodies.softening.empty()
                                          ? std::vector(held.bodies.size(), held.gravity().softening)
                                          : held.bodies.softening);
           })
      .def("internal_energy", [](const HeldBodies& held) { return gas_column(held.bodies, &GasState::energy); })
      .def("density", [](const HeldBodies& held) { return gas_column(held.bodies, &GasState::density); })
      .def("component",
           [](const HeldBodies& held) {
             std::vector<int> numbers(held.bodies.size());
             for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = held.bodies.lineage_of(i).origin + 1;
             return buffer_of<int>(std::move(numbers));
           })
      .def("names",
           [](const HeldBodies& held) {
             std::map<std::size_t, py::bytes> names;
             for (const auto& [body, name] : held.bodies.names) names[body] = name;
             return names;
           })
      .def("index", [](const HeldBodies& held, const std::string& name) { return body_named(held.bodies, name); })
      .def("part", [](const HeldBodies& held, const std::string& name) {
        const std::vector<std::size_t> members = members_of(part_named(name), held.bodies);
        if (members.empty()) throw UsageError(fmt::format("there are no bodies in '{}'", name));
        return std::make_shared<HeldBodies>(
            HeldBodies{select(held.bodies, members), held.units, held.run, held.device});
      });
  kind.def("haloes", &haloes_of);
  bind_columns(kind);
  bind_analysis(kind);
}

}  // namespace virial::python
