#include <fmt/format.h>

#include "app/commands/commands.hpp"
#include "app/commands/keep_inputs.hpp"
#include "app/start/start_run.hpp"
#include "common/errors.hpp"
#include "common/output_file.hpp"
#include "sim/io/csv.hpp"
#include "sim/io/formats.hpp"

namespace virial::app {

void forces(const RunSpec& spec, const CommandOptions& options) {
  if (extension_of(options.output) != ".csv") throw UsageError("forces writes CSV, so -o must end in .csv");
  require_writable(options.output);
  Run run = start_run(spec);
  Simulation& simulation = run.simulation();
  const Field field = simulation.field();
  for (std::size_t i = 0; i < simulation.size(); ++i) {
    if (is_finite(field.acceleration[i]) && is_finite(field.potential[i])) continue;
    throw Error(fmt::format("the force on body {} is too large to hold; try --precision double or other units",
                            simulation.constants()->id[i]));
  }
  keep_inputs(options.output, run.info()->inputs);
  write_field_csv(options.output, simulation.constants()->id, field);
}

}  // namespace virial::app
