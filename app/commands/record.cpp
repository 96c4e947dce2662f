#include <fmt/format.h>

#include <cmath>

#include "app/appearance.hpp"
#include "app/commands/commands.hpp"
#include "app/commands/progress_bar.hpp"
#include "app/commands/report.hpp"
#include "app/start_run.hpp"
#include "render/egl_context.hpp"
#include "render/png_sequence.hpp"
#include "render/renderer.hpp"
#include "sim/core/errors.hpp"

namespace virial::app {

void record(const RunSpec& spec, const CommandOptions& options) {
  if (options.output.has_extension() && !std::filesystem::is_directory(options.output)) {
    throw UsageError(fmt::format("record writes numbered PNG frames, so -o must be a folder, like {}/",
                                 options.output.stem().string()));
  }
  const std::uint64_t frames = options.frames.value_or(std::max(1LL, std::llround(options.seconds * options.fps)));
  const glm::ivec2 size = options.size.value_or(glm::ivec2(1920, 1080));

  const render::EglContext context;
  const Start start = prepare_run(spec);
  print_notes(start.scene.info);
  Simulation simulation = start.simulation(spec);
  const Appearance appearance(start.scene, simulation.frame());
  render::BodyBuffers buffers(appearance.lights, writer_for(start.device, !options.no_interop));
  warn_of_host_path(buffers);
  render::Renderer renderer;
  // A size that cannot be drawn must fail before earlier frames are deleted.
  renderer.draw(buffers, appearance.placement, {}, size);
  render::PngSequence sequence(options.output, options.overwrite);

  const int steps_per_frame = spec.steps_per_frame.value_or(start.scene.info.steps_per_frame);
  const Stopwatch stopwatch;
  Profile profile;
  for (ProgressBar progress; sequence.frames() < frames;) {
    for (int step = 0; step < steps_per_frame && sequence.frames() > 0; ++step) simulation.step();
    profile.end_phase("simulate");
    simulation.write_vertices(buffers.lend());
    buffers.take_back();
    profile.end_phase("exchange");
    renderer.draw(buffers, appearance.placement, {}, size);
    glFinish();
    profile.end_phase("draw");
    render::Image image = renderer.read();
    profile.end_phase("read back");
    sequence.add(std::move(image));
    profile.end_phase("wait for encoders");
    progress.show(static_cast<double>(sequence.frames()) / static_cast<double>(frames));
  }
  sequence.finish();

  print_report({{"output", options.output.string()},
                {"frames", frames},
                {"width", size.x},
                {"height", size.y},
                {"bodies", simulation.size()},
                {"time", simulation.time()},
                {"device", start.device.id},
                {"renderer", render::gl_renderer_name()},
                {"vertex_path", buffers.path_name()},
                {"frames_per_second", static_cast<double>(frames) / stopwatch.seconds()},
                {"phase_ms", to_report(profile.seconds(), 1e3 / static_cast<double>(frames))}},
               options.json);
}

}  // namespace virial::app
