#include "sim/settings/refusals.hpp"

#include <fmt/format.h>

#include "common/errors.hpp"

namespace virial {
namespace {

using Run = const Circumstances&;

struct Refusal {
  const char* what;
  const char* reason;
  const char* remedy;
  bool (*applies)(Run) = nullptr;
  Refused name = Refused::by_physics;
};

constexpr std::string_view kRanks = "several ranks";
constexpr const char* kOneRank = "one rank does";
constexpr const char* kOpen = "--boundary open isolates it";

bool is_periodic(Run run) { return run.physics.gravity.is_periodic(); }
bool is_mapped(Run run) { return run.physics.integrator == Integrator::wisdom_holman; }

bool is_hybrid(Run run) { return run.physics.integrator == Integrator::hybrid; }

constexpr std::array kRefusals{
    Refusal{"several ranks do not cover gas", "they do not exchange its neighbours",
            "one rank does, or --gas off makes it collisionless",
            [](Run run) { return run.has_ranks && run.physics.gravity.has_gas(); }, Refused::gas_on_ranks},
    Refusal{"several ranks do not cover the adaptive, wisdom-holman and hybrid integrators", "those run on one host",
            kOneRank, [](Run run) { return run.has_ranks && (run.physics.steps_on_host() || is_hybrid(run)); }},
    Refusal{"several ranks do not cover merging", "it renumbers all bodies", kOneRank,
            [](Run run) { return run.has_ranks && run.physics.merging; }},
    Refusal{"several ranks do not cover events that add, edit or resample bodies", "those renumber all bodies",
            kOneRank, nullptr, Refused::edits_on_ranks},
    Refusal{"several ranks do not cover weightless parts", "their own masses stay on the host", kOneRank,
            [](Run run) { return run.has_ranks && !run.physics.gravity.weightless.empty(); }},
    Refusal{"several ranks do not cover the direct solver or double precision for more than 200000 bodies",
            "every rank needs them all", kOneRank,
            [](Run run) {
              const ForceMethod& method = run.physics.gravity.method;
              return run.has_ranks && run.bodies > 200'000 && !is_periodic(run) &&
                     (method.solver == Solver::direct || method.is_float64());
            }},
    Refusal{"several ranks do not cover commands other than run, record and bench, nor --scalar",
            "those are for one device", kOneRank, nullptr, Refused::command_on_ranks},
    Refusal{"several ranks do not cover plots, comparisons, PLY frames or filming a series of snapshots",
            "those hold all bodies in one process", kOneRank, nullptr, Refused::film_extras_on_ranks},
    Refusal{"several ranks do not cover reading a pipe", "each rank reads the file", kOneRank, nullptr,
            Refused::pipe_on_ranks},
    Refusal{"several ranks do not cover files of more than 256 MB, unless they are HDF5",
            "each rank reads the others whole", kOneRank, nullptr, Refused::large_input_on_ranks},
    Refusal{"several ranks do not cover saving more than 2000000 bodies, unless as .hdf5",
            "the other formats are gathered", kOneRank, nullptr, Refused::large_output_on_ranks},
    Refusal{"several ranks do not cover taking fewer bodies than a file holds",
            "the choice is made in one pass over all", kOneRank, nullptr, Refused::thinning_on_ranks},
    Refusal{"several ranks do not cover logs, profiles, spectra or haloes of more bodies than the first has memory for",
            "it gathers them", "measure the snapshots instead", nullptr, Refused::large_analysis_on_ranks},
    Refusal{"a periodic box does not work with the adaptive, wisdom-holman and hybrid integrators",
            "they sum no images", kOpen,
            [](Run run) { return is_periodic(run) && (run.physics.steps_on_host() || is_hybrid(run)); }},
    Refusal{"a periodic box does not work with the direct solver", "it sums no images", kOpen,
            [](Run run) { return is_periodic(run) && run.physics.gravity.method.solver == Solver::direct; }},
    Refusal{"a periodic box does not work with fixed fields", "they are not periodic", kOpen,
            [](Run run) { return is_periodic(run) && !run.physics.gravity.fields.empty(); }},
    Refusal{"gas does not work with yoshida4", "its backward substep would undo shocks",
            "use block or leapfrog, or --gas off",
            [](Run run) { return run.physics.gravity.has_gas() && run.physics.integrator == Integrator::yoshida4; }},
    Refusal{"gas and other forces of the device do not work with the adaptive and wisdom-holman integrators",
            "those sum their forces on the host", "use block or leapfrog, or --gas off",
            [](Run run) { return run.needs_device && run.physics.steps_on_host(); }},
    Refusal{"gas does not work with the hybrid integrator", "it has no substeps for gas",
            "use block or leapfrog, or --gas off",
            [](Run run) { return run.physics.gravity.has_gas() && is_hybrid(run); }},
    Refusal{"rock does not work in an expanding box", "its densities are not comoving", "use --gas adiabatic",
            [](Run run) { return run.physics.gravity.has_rock() && run.physics.gravity.expands(); }},
    Refusal{"relativity works with the adaptive, wisdom-holman and hybrid integrators alone", "it acts in close orbits",
            "use one of those, or --no-relativity",
            [](Run run) { return run.physics.relativity && !run.physics.follows_close_orbits(); }},
    Refusal{"bodies bounce under the hybrid integrator alone", "no other finds the instant of contact among many",
            "use hybrid, or --merging", [](Run run) { return run.physics.bounces() && !is_hybrid(run); }},
    Refusal{"the wisdom-holman integrator takes no fixed field and no own softenings", "it maps Kepler's orbits",
            "use adaptive",
            [](Run run) {
              return is_mapped(run) && (run.physics.gravity.has_fields() || run.physics.gravity.method.own_softening);
            }},
    Refusal{"the block integrator does not work with a softening of zero", "it sets its steps by the softening",
            "give one, or use hybrid",
            [](Run run) {
              const Gravity& gravity = run.physics.gravity;
              return run.physics.integrator == Integrator::block && gravity.softening == 0 &&
                     !gravity.method.own_softening && !(gravity.has_gas() && gravity.constant == 0);
            }},
};

[[noreturn]] void fail(const Refusal& refusal) {
  const std::string message = fmt::format("{}, as {}; {}", refusal.what, refusal.reason, refusal.remedy);
  if (message.starts_with(kRanks)) throw UsageError(message);
  throw Error(message);
}

}  // namespace

void require_combinable(const Circumstances& run) {
  for (const Refusal& refusal : kRefusals) {
    if (refusal.applies != nullptr && refusal.applies(run)) fail(refusal);
  }
}

void refuse(Refused what) { fail(*std::ranges::find(kRefusals, what, &Refusal::name)); }

std::string refusals_as_markdown() {
  std::string table = "| Refused | Because | Instead |\n|---|---|---|\n";
  for (const Refusal& refusal : kRefusals)
    table += fmt::format("| {} | {} | {} |\n", refusal.what, refusal.reason, refusal.remedy);
  return table;
}

}  // namespace virial
