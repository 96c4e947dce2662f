#include <algorithm>
#include <utility>

#include "app/command_line.hpp"
#include "app/commands/batch_run.hpp"
#include "app/commands/keep_inputs.hpp"
#include "app/film/frame_maker.hpp"
#include "app/python/callback_force.hpp"
#include "app/start/start_run.hpp"
#include "app/view/camera_path.hpp"
#include "common/errors.hpp"
#include "render/headless_context.hpp"
#include "sim/core/calendar.hpp"
#include "sim/io/formats.hpp"
#include "sim/scene/gas.hpp"
#include "sim/scene/periodic.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::python {
namespace {

/// RGBA, top row first.
Buffer pixels_of(const render::Picture& picture) {
  const render::PictureFormat& format = picture.format();
  render::Readback readback;
  readback.start(picture);
  const render::HostPicture frame = readback.take();
  std::vector<std::uint8_t> bytes(format.bytes());
  std::vector<std::uint8_t> scratch(format.row_bytes());
  for (int y = 0; y < format.size.y; ++y)
    std::copy_n(frame.row(y, scratch.data()), format.row_bytes(), &bytes[y * format.row_bytes()]);
  return buffer_of<std::uint8_t>(std::move(bytes));
}

std::shared_ptr<Given> source_of(const HeldBodies& held) {
  const auto file = std::make_shared<BodyFile>();
  file->bodies = held.bodies;
  file->gravity = held.gravity().constant;
  file->units = held.units;
  if (held.run) adopt_run(*file, *held.run);
  return std::make_shared<Given>(Given{file});
}

/// A run. Its methods take the words of the command that does the same.
class Session {
 public:
  Session(Words words, const HeldBodies* bodies) : spec_(app::read_request(std::move(words)).spec) {
    interruptibly(py::none(), [&](auto&&...) {
      if (bodies != nullptr) spec_.given = source_of(*bodies);
      run_ = std::make_unique<Run>(app::prepare_run(spec_).run());
      spec_.given.reset();
    });
  }

  void advance(Words words, const py::object& progress) {
    app::CommandOptions plan = app::read_request(std::move(words)).options;
    work(progress, [&](const std::stop_token& stop, const Report& report) {
      const std::uint64_t first = run_->steps();
      const double start = run_->simulation().time();
      run_->info()->require_runnable();
      app::settle_end(*run_, plan);
      const std::optional<std::uint64_t> count = plan.steps;
      if (count) plan.steps = first + *count;
      for (watch_.apply_due_events(*run_, stop); !app::is_done(*run_, plan); watch_.apply_due_events(*run_, stop)) {
        throw_if_stopped(stop);
        const double share = app::step_by_plan(*run_, plan, start, stop);
        report(count ? static_cast<double>(run_->steps() - first) / static_cast<double>(*count) : share);
      }
    });
  }

  std::shared_ptr<HeldBodies> bodies() {
    std::shared_ptr<HeldBodies> held;
    work(py::none(), [&](auto&&...) {
      Simulation& simulation = run_->simulation();
      SavedRun saved = simulation.saved();
      saved.units = units_at(run_->info()->units, saved.physics.gravity, simulation.time());
      held = std::make_shared<HeldBodies>(HeldBodies{simulation.bodies(), saved.units, saved, simulation.device().id});
    });
    return held;
  }

  py::dict state() {
    const Claim claim(busy_);
    using namespace py::literals;
    const Simulation& simulation = run_->simulation();
    const Units& units = run_->info()->units;
    const std::optional<double> date = units.date_at(simulation.time());
    return py::dict("time"_a = simulation.time(), "steps"_a = run_->steps(), "count"_a = simulation.size(),
                    "device"_a = simulation.device().id, "length"_a = units.length, "time_unit"_a = units.time,
                    "mass"_a = units.mass, "date"_a = date ? format_date(*date) : "");
  }

  std::string settings() {
    const Claim claim(busy_);
    return live_settings_as_text(run_->simulation().physics());
  }

  void set(const std::string& text) {
    change([&] { run_->apply({.physics = parse_live_settings(text, run_->info()->units)}); });
  }

  void move_to(const std::string& device) {
    work(py::none(), [&](auto&&...) {
      Simulation& simulation = run_->simulation();
      simulation.move_to(
          find_device(device, {.bodies = simulation.size(), .float64 = simulation.physics().needs_float64()}),
          spec_.threads);
    });
  }

  void add(const HeldBodies& held) {
    BodyFile file{.bodies = held.bodies, .units = held.units};
    const Units& units = run_->info()->units;
    if (held.units.are_known() && !units.are_known()) throw UsageError("these bodies have units, and the run has none");
    if (held.units.are_known() && list_units(held.units) != list_units(units)) convert_units(file, units);
    complete_gas(file.bodies, run_->info()->description.warmth, thermometer_of(run_->simulation().physics().gravity));
    forget_densities(file.bodies);
    change([&] { run_->add(file.bodies); });
  }

  void keep(const Packed& flags) {
    std::vector<std::uint8_t> stays;
    fill_column(stays, flags, run_->simulation().size());
    std::vector<std::size_t> rows;
    for (std::size_t i = 0; i < stays.size(); ++i) {
      if (stays[i] != 0) rows.push_back(i);
    }
    change([&] { run_->simulation().replace(select(run_->simulation().bodies(), rows)); });
  }

  void edit(const Packed& mass, const Packed& position, const Packed& velocity, const Packed& energy) {
    BodyFile file{.bodies = std::move(bodies()->bodies)};
    Bodies& all = file.bodies;
    fill_column(all.mass, mass, all.size());
    fill_column(all.position, position, all.size());
    fill_column(all.velocity, velocity, all.size());
    std::vector<double> energies;
    fill_column(energies, energy, all.size());
    if (!energies.empty() && all.gas.empty()) throw UsageError("there is no gas among these bodies");
    for (std::size_t i = 0; i < energies.size(); ++i) {
      if (all.type[i] == BodyType::gas) all.gas[i].energy = energies[i];
    }
    try {
      check_bodies("the edit", file);
    } catch (const Error& fault) {
      throw UsageError(fault.what());
    }
    change([&] { run_->replace(std::move(all)); });
  }

  void add_force(py::handle function, bool uses_velocities, bool on_device) {
    change([&] { run_->simulation().attach(callback_force(function, uses_velocities, on_device)); });
  }

  void remove_forces() {
    change([&] { run_->simulation().detach_all(); });
  }

  [[nodiscard]] Words notes() const { return run_->info()->notes; }

  /// The energy error so far, and the warnings.
  std::pair<double, Words> judge() {
    app::EnergyWatch::Verdict verdict;
    work(py::none(), [&](const std::stop_token& stop, const Report&) {
      verdict = watch_.judge(run_->simulation(), run_->simulation().diagnostics(stop));
    });
    return {verdict.energy_error, verdict.warnings};
  }

  std::vector<double> diagnostics() {
    Diagnostics sums;
    work(py::none(), [&](const std::stop_token& stop, const Report&) { sums = run_->simulation().diagnostics(stop); });
    const Vec3& p = sums.momentum;
    const Vec3& l = sums.angular_momentum;
    return {sums.energy(),
            sums.kinetic_energy,
            sums.potential_energy,
            sums.thermal_energy,
            sums.new_star_mass,
            sums.star_formation_rate,
            p.x,
            p.y,
            p.z,
            l.x,
            l.y,
            l.z};
  }

  std::pair<Buffer, Buffer> forces() {
    Field field;
    work(py::none(), [&](auto&&...) { field = run_->simulation().field(); });
    return {buffer_of<double>(std::move(field.acceleration)), buffer_of<double>(std::move(field.potential))};
  }

  std::vector<double> linear_power(std::vector<double> waves) {
    const Claim claim(busy_);
    const auto theory = virial::linear_power(run_->info()->description, run_->simulation().time());
    if (!theory) throw UsageError("only a scene with a [cosmology] of its own has a linear spectrum");
    for (double& k : waves) k = k > 0 && is_finite(k) ? theory(k) : NAN;
    return waves;
  }

  void save(const std::string& path) {
    work(py::none(), [&](auto&&...) {
      check_snapshot_path(path);
      app::keep_inputs(path, run_->info()->inputs);
      run_->save(path);
    });
  }

  /// Returns its width, its height and its pixels.
  std::tuple<int, int, Buffer> picture(Words words) {
    const app::Request request = film_request(std::move(words));
    const render::FilmSettings settings = app::settings_for(request.options);
    Buffer pixels;
    work(py::none(), [&](const std::stop_token& stop, const Report&) {
      const render::HeadlessContext context = context_to_draw_in();
      const auto source =
          app::make_borrowed_source(*run_, watch_, request.spec.overrides, !request.options.film.plots.empty());
      pixels = pixels_of(app::FrameMaker(*source, settings, request.options.film).next_frame(stop));
    });
    return {settings.format.size.x, settings.format.size.y, pixels};
  }

  void record(Words words, const py::object& progress) {
    const app::Request request = film_request(std::move(words));
    const render::FilmSettings settings = app::settings_for(request.options);
    work(progress, [&](const std::stop_token& stop, const Report& report) {
      const render::HeadlessContext context = context_to_draw_in();
      render::Recorder recorder(settings);
      const auto source =
          app::make_borrowed_source(*run_, watch_, request.spec.overrides, !request.options.film.plots.empty());
      app::FrameMaker(*source, settings, request.options.film).record(&recorder, stop, report);
    });
  }

  /// A window belongs on the thread that asks for it.
  void show(Words words) {
    app::Request request = app::read_request(std::move(words));
    const Claim claim(busy_);
    Given given = run_->as_source();
    const Description& scene = run_->info()->description;
    given.scene.camera = scene.path.empty() ? scene.camera : app::pose_on_path(scene.path, run_->progress().seconds);
    request.spec.given = std::make_shared<Given>(std::move(given));
    request.spec.device = run_->simulation().device().id;
    request.spec.threads = spec_.threads;
    bool interrupted = false;
    {
      const py::gil_scoped_release release;
      app::show_window(request.spec, request.options, [&] {
        const py::gil_scoped_acquire acquire;
        interrupted = PyErr_CheckSignals() != 0;
        return !interrupted;
      });
    }
    if (interrupted) throw py::error_already_set();
  }

 private:
  static app::Request film_request(Words words) {
    app::Request request = app::read_request(std::move(words));
    if (request.spec != RunSpec{.source = request.spec.source, .overrides = request.spec.overrides} ||
        !request.options.film.snapshot.empty())
      throw UsageError("a picture or a film takes the simulation as it is; give its settings to Simulation()");
    return request;
  }

  [[nodiscard]] render::HeadlessContext context_to_draw_in() const {
    const Device& device = run_->simulation().device();
    return render::HeadlessContext(device.kind == DeviceKind::cuda ? device.index : -1, device.pci_slot);
  }

  void change(const std::function<void()>& job) {
    work(py::none(), [&](const std::stop_token& stop, const Report&) { watch_.allow(*run_, job, stop); });
  }

  void work(const py::object& progress, const std::function<void(const std::stop_token&, const Report&)>& job) {
    const Claim claim(busy_);
    interruptibly(progress, job);
  }

  RunSpec spec_;
  std::unique_ptr<Run> run_;
  app::EnergyWatch watch_;
  bool busy_ = false;
};

}  // namespace

void bind_session(py::module_& module) {
  py::class_<Session>(module, "Session")
      .def(py::init<Words, const HeldBodies*>())
      .def("advance", &Session::advance)
      .def("bodies", &Session::bodies)
      .def("state", &Session::state)
      .def("settings", &Session::settings)
      .def("set", &Session::set)
      .def("move_to", &Session::move_to)
      .def("add", &Session::add)
      .def("keep", &Session::keep)
      .def("edit", &Session::edit)
      .def("add_force", &Session::add_force)
      .def("remove_forces", &Session::remove_forces)
      .def("notes", &Session::notes)
      .def("judge", &Session::judge)
      .def("diagnostics", &Session::diagnostics)
      .def("forces", &Session::forces)
      .def("linear_power", &Session::linear_power)
      .def("save", &Session::save)
      .def("picture", &Session::picture)
      .def("record", &Session::record)
      .def("show", &Session::show);
}

}  // namespace virial::python
