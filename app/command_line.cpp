#include "app/command_line.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>

#include "app/commands/commands.hpp"
#include "app/flags.hpp"
#include "app/setting_flags.hpp"
#include "app/start/tell_user.hpp"
#include "common/errors.hpp"
#include "common/os/process.hpp"
#include "sim/core/calendar.hpp"
#include "sim/settings/refusals.hpp"

namespace virial::app {
namespace {

using namespace flags;
using Command = void (*)(const RunSpec&, const CommandOptions&);

CommandHelp help_of(const CLI::App& command) {
  CommandHelp help{command.get_name(), command.get_description(), command.get_footer()};
  for (const CLI::Option* option : command.get_options()) {
    FlagHelp flag{.value = option->get_expected_min() > 0 ? option->get_type_name() : "",
                  .text = option->get_description()};
    for (const std::string& name : option->get_snames()) flag.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) flag.names.push_back("--" + name);
    if (flag.names.empty()) flag.names.push_back(option->get_name());
    help.flags.push_back(flag);
  }
  return help;
}

class CommandLine {
 public:
  CommandLine() {
    app_.allow_windows_style_options(false);  // a path may start with a slash
    app_.require_subcommand(0, 1);
    app_.get_formatter()->column_width(34);
    app_.set_version_flag("--version", "virial " VIRIAL_VERSION, "Print the version");
    add_window();
    add_present();
    add_record();
    add_run();
    add_forces_and_info();
    add_bench();
    add_json(add_command("devices", devices, "List the devices, and why any cannot be used", "virial devices --json"));
    add_scenes();
    add_command("settings", settings, "List the settings of the physics, and what does not combine", "virial settings");
  }

  Request read(std::vector<std::string> words) {
    try {
      std::ranges::reverse(words);
      app_.parse(words);
    } catch (const CLI::ParseError& error) {
      throw UsageError(error.what());
    }
    settle();
    return {spec_, options_};
  }

  void run(int argc, const char* const* argv, const Ranks& ranks) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::CallForHelp&) {
      return print_help(app_.get_subcommands().empty() ? app_ : *app_.get_subcommands().front());
    } catch (const CLI::Success& version) {
      return fmt::print("{}\n", version.what());
    } catch (const CLI::ParseError& error) {
      throw UsageError(error.what());
    }
    spec_.ranks = ranks;
    settle();
    if (ranks.are_several() && command_ != app::run && command_ != record && command_ != bench)
      refuse(Refused::command_on_ranks);
    command_(spec_, options_);
  }

  [[nodiscard]] std::vector<CommandHelp> help() const {
    std::vector<CommandHelp> commands{help_of(app_)};
    for (const CLI::App* command : app_.get_subcommands({})) commands.push_back(help_of(*command));
    return commands;
  }

 private:
  void settle() {
    if (!app_.get_subcommands().empty() && app_.count("SOURCE") > 0) {
      throw UsageError(fmt::format("unexpected '{}': the command comes first, then one source",
                                   app_.get_option("SOURCE")->results().front()));
    }
    if (!options_.film.sources.empty()) source_ = options_.film.sources.front();
    if (!options_.playlist.empty()) source_ = options_.playlist.front();
    options_.is_scene_free =
        !source_ && spec_ == RunSpec{.device = spec_.device, .threads = spec_.threads, .ranks = spec_.ranks};
    spec_.source = source_.value_or(command_ == bench ? "plummer" : spec_.source);
    spec_.physics.check();
  }

  // From 2.5 on, CLI11 reflows a footer, which would break the examples' lines.
  void print_help(CLI::App& command) {
    const std::string examples = command.get_footer();
    command.footer(std::string());
    const std::string flags = app_.help();
    fmt::print("{}\n\n{}\n", flags.substr(0, flags.find_last_not_of('\n') + 1), examples);
  }

  CLI::App& add_command(const char* name, Command command, const char* summary, const char* examples) {
    return *app_.add_subcommand(name, summary)
                ->footer(fmt::format("Examples:\n  {}", examples))
                ->callback([this, command] { command_ = command; });
  }

  void add_json(CLI::App& command) { command.add_flag("--json", options_.json, "Print one JSON object"); }

  CLI::Option* add_output(CLI::App& command, const char* value, const char* help) {
    return add(command, "-o,--output", value, help, [this](const std::string& text) {
      if (text.empty()) throw UsageError("the name is empty");
      options_.output = text;
    });
  }

  void add_simulation(CLI::App& command) {
    add_setting_flags(command, spec_.physics, spec_.amounts);
    for (CLI::Option* option : {
             add(command, "--bodies", "N", "Body count, like 5000, 64k or 1M; a file is subsampled",
                 [this](const std::string& text) { spec_.bodies = parse_count(text); }),
             add(command, "--date", "DATE",
                 "Where the solar system or a catalogue starts, like 2029-04-13T21:46, JD2462240.4 or now",
                 [this](const std::string& text) { spec_.date = date_named(text); }),
             command.add_option("--system", spec_.system, "One host star of a table of exoplanets")->type_name("NAME"),
             add(command, "--seed", "N", "For scenes and subsampling (default 1)",
                 whole_into<std::uint64_t>(spec_.seed, 0, kAnyCount)),
             command.add_option("--device", spec_.device, "Where to compute (default auto)")
                 ->type_name("auto|cpu|cuda[:I]|opencl[:I]"),
             add_many(command, "--set", "KEY=VALUE", "Any key of the scene, like orbit.pericentre=20; may be repeated",
                      [this](const std::string& text) { spec_.overrides.push_back(parse_override(text)); }),
             add(command, "--threads", "N", "CPU threads for the simulation (default all)",
                 whole_into(spec_.threads, 1, 4096)),
         }) {
      option->group("Simulation");
    }
  }

  CLI::Option* add_source(CLI::App& command) {
    add_simulation(command);
    return add(command, "SOURCE", "", "A built-in scene, a TOML scene or a data file",
               [this](const std::string& text) { source_ = text; });
  }

  void add_picture(CLI::App& command, const char* size_help) {
    add(command, "--size", "WxH", size_help, size_into(options_.size));
    add(command, "--compare", "KEY=VALUE", "Show a second run beside the first, with this key of the scene changed",
        [this](const std::string& text) {
          const Override change = parse_override(text);
          spec_.overrides.insert(
              spec_.overrides.end(),
              {{"comparison", "{}"}, {"comparison.key", change.key}, {"comparison.value", change.value}});
        });
    command.add_flag("--no-interop", options_.no_interop, "Send CUDA positions through pinned host memory");
  }

  void add_window() {
    add_picture(app_, "Of the window (default 1280x720)");
    add(app_, "--steps-per-frame", "K", "The most steps between frames (default: the scene's)",
        whole_into(options_.steps_per_frame, 1, kMostStepsPerFrame));
    app_.add_flag("--paused", options_.paused, "Open the window paused");
    add_source(app_);
    app_.footer(
        "Without a command, Virial opens its window. 'virial COMMAND --help' explains a command.\n\n"
        "Examples:\n  virial\n  virial plummer --bodies 64k\n  virial cluster.csv --softening 0.01");
  }

  void add_present() {
    CLI::App& command = add_command("present", open_window, "Play scenes one after another, without the panels",
                                    "virial present dark-matter prograde-retrograde mine.toml");
    add_picture(command, "Of the window (default: the full screen)");
    add_simulation(command);
    command.add_option("SOURCE", options_.playlist, "Scenes or data files; Page Down and Page Up move between them")
        ->type_name("")
        ->required();
  }

  void add_record() {
    CLI::App& command = add_command("record", record, "Render a film or PNG frames; needs no display",
                                    "virial record collision -o demo.mp4\n"
                                    "  virial record take.toml --bodies 16M --size 3840x2160 -o take.mp4\n"
                                    "  virial record snapshots/ -o frames/ --seconds 10 --clock");
    FilmOptions& film = options_.film;
    add_output(command, "FILE|FOLDER/", "A .mp4, .webm, .mov (ProRes) or .gif file, or a folder for PNGs")->required();
    command.add_flag("--overwrite", options_.overwrite, "Replace the file, or the frames in the folder");
    CLI::Option* frames =
        add(command, "--frames", "N", "How many frames", whole_into<std::uint64_t>(film.frames, 1, kAnyCount));
    add(command, "--seconds", "S", "Length of the film (default: the scene's, or 20)",
        real_into(film.seconds, 1e-3, 1e6))
        ->excludes(frames);
    add(command, "--from", "S", "Only the part of the film from this second on", real_into(film.from, 0, 1e6));
    add(command, "--to", "S", "And before this one", real_into(film.to, 0, 1e6));
    add(command, "--ply", "FOLDER/", "Also write each frame's positions and colours as PLY, for Blender",
        [&film](const std::string& text) { film.points = text; });
    add(command, "--fps", "F", "Frames in a second (default 30; for a GIF 25)", real_into(film.fps, 1e-3, 1e3));
    CLI::Option* speed =
        add(command, "--speed", "X", "Of the scene's clock; 0.25 is slow motion", real_into(film.speed, 1e-6, 1e6));
    add(command, "--steps-per-frame", "K", "The speed, as steps between frames",
        whole_into(film.steps_per_frame, 1, kMostStepsPerFrame))
        ->excludes(speed);
    add_picture(command, "Of the frames (default 1920x1080; for a GIF 640x360)");
    add(command, "--snapshot", "FILE", "Also save the end state",
        [&film](const std::string& text) { film.snapshot = text; });
    command.add_flag("--timed", film.timed, "Wait for each drawing, so that the phases' times are exact");
    add_json(command);
    add_film_look(command, film);
    add_simulation(command);
    command.add_option("SOURCE", film.sources, "A scene or data file; or several snapshots, or their folder")
        ->type_name("")
        ->required();
  }

  static void add_film_look(CLI::App& command, FilmOptions& film) {
    const auto add_switch = [&](const std::string& name, const char* help, std::optional<bool>& target) {
      return command.add_flag_function(
          fmt::format("--{0},!--no-{0}", name), [&target](std::int64_t votes) { target = votes > 0; }, help);
    };
    for (CLI::Option* option : {
             add_choice(command, "--camera", "The scene's path (default), a whole turn, or no move", film.camera),
             add_choice(command, "--colour", "What colours stand for", film.colour),
             add_choice(command, "--tone", "The tone curve", film.tone),
             add(command, "--exposure", "STOPS", "Brighter or darker", real_into(film.exposure, -20, 20)),
             add(command, "--title", "TEXT", "Show this title",
                 [&film](const std::string& text) { film.title = text; }),
             add_switch("clock", "Show the time", film.clock),
             add_switch("scale-bar", "Show a scale bar", film.scale_bar),
             add_switch("axes", "Show the axes", film.axes),
             add(command, "--supersample", "N", "Draw N by N samples for a pixel",
                 whole_into(film.supersampling, 1, 4)),
             add(command, "--motion-blur", "SHARE", "Of a frame's time that the shutter is open, like 0.5",
                 real_into(film.shutter, 0, 1)),
             add(command, "--depth", "8|16", "Bits for a channel of PNG frames",
                 [&film](const std::string& text) {
                   if (text != "8" && text != "16") throw UsageError(fmt::format("'{}' is neither 8 nor 16", text));
                   film.deep = text == "16";
                 }),
             command.add_flag("--transparent", film.transparent, "No sky; for PNG frames, .webm and .mov"),
             command.add_flag("--dome", film.dome, "A 180-degree fisheye dome master (default size 2048x2048)"),
             command.add_flag("--equirectangular,--360", film.equirectangular,
                              "The whole sky, for 360-degree players (default size 4096x2048)"),
             add_choice(command, "--stereo", "Both eyes, the left first; the default size has room for both",
                        film.stereo),
             add_many(command, "--plot", choices_of<PlotKind>(), "Lay a plot over the picture; may be repeated",
                      [&film](const std::string& text) { film.plots.push_back(choice_named<PlotKind>(text)); }),
         }) {
      option->group("Picture");
    }
  }

  void add_scenes() {
    CLI::App& command = add_command("scenes", scenes, "List the built-in scenes, or write one as a file to edit",
                                    "virial scenes\n  virial scenes antennae -o mine.toml");
    CLI::Option* output = add_output(command, "FILE.toml", "Write SOURCE, with the flags in it, as a scene");
    CLI::Option* source = add_source(command)->needs(output);
    output->needs(source);
  }

  void add_run() {
    CLI::App& command = add_command("run", app::run, "Simulate without drawing",
                                    "virial run plummer --until 10 -o end.csv --json\n"
                                    "  virial run table.txt --steps 0 -o table.csv    (converts)");
    CLI::Option* steps = add(command, "--steps", "N", "How many steps (default: a saved take's)",
                             whole_into<std::uint64_t>(options_.steps, 0, kAnyCount));
    CLI::Option* until = add(command, "--until", "T", "The time to end at, exactly, like 10 or 100Myr; or a date",
                             [this](const std::string& text) {
                               options_.until_date = parse_date(text);
                               if (options_.until_date) return;
                               if (std::regex_search(text, std::regex(R"(^\d+[-/]\w+[-/]\d)"))) date_named(text);
                               amount_into(options_.until, options_.until_amount, kOfTime)(text);
                             })
                             ->excludes(steps);
    add(command, "--until-redshift", "Z", "The same for an expanding box, whose time is 1 / (1 + Z)",
        real_into(options_.until_redshift))
        ->excludes(steps)
        ->excludes(until);
    add(command, "--spectrum", "FILE.csv", "Save a periodic box's power spectrum at the end",
        [this](const std::string& text) { options_.spectrum = text; });
    add(command, "--haloes", "FILE.csv", "Save its friends-of-friends haloes at the end",
        [this](const std::string& text) { options_.haloes = text; });
    CLI::Option* output = add_output(command, "FILE", "Save the end state (.hdf5, .tipsy or .csv)");
    CLI::Option* every = add(command, "--every", "K", "Also save every K steps, as FILE_000100.csv",
                             whole_into<std::uint64_t>(options_.every, 1, kAnyCount))
                             ->needs(output);
    add(command, "--every-time", "T", "The same at the first step on or past each interval of time, like 50Myr",
        amount_into(options_.every_time.plain, options_.every_time.amount, kOfTime))
        ->needs(output)
        ->excludes(every);
    command.add_flag("--elements", options_.elements, "Add each body's orbital elements to CSV output and to tracks");
    add_log(command, options_.log);
    add_json(command);
    add_source(command)->required();
  }

  static void add_log(CLI::App& command, LogOptions& log) {
    const auto path_into = [](std::filesystem::path& path) {
      return [&path](const std::string& text) { path = text; };
    };
    CLI::Option* tracks = add(command, "--tracks", "FILE.csv", "Log where single bodies are", path_into(log.tracks));
    for (CLI::Option* option : {
             tracks,
             add_many(command, "--track", "BODY", "A name, or 'id 7'; may be repeated (default: all with names)",
                      [&log](const std::string& text) { log.bodies.push_back(text); })
                 ->needs(tracks),
             add(command, "--log", "FILE.csv", "Log the centre, Lagrangian radii, bound mass and bar strength",
                 path_into(log.summary)),
             add(command, "--profiles", "FILE.csv", "Log profiles of density, dispersion and rotation",
                 path_into(log.profiles)),
             add_many(command, "--part", "PART",
                      "For those two, like 2, halo or '2 halo'; may be repeated (default all)",
                      [&log](const std::string& text) { log.parts.push_back(part_named(text)); }),
             add(command, "--log-every", "T", "Between entries (default: --every-time, or a hundredth of the run)",
                 amount_into(log.every.plain, log.every.amount, kOfTime)),
         }) {
      option->group("Analysis");
    }
  }

  void add_forces_and_info() {
    CLI::App& forces_command = add_command("forces", forces, "Write each body's acceleration and potential",
                                           "virial forces cluster.csv -o forces.csv --softening 0 --precision double");
    add_output(forces_command, "FILE.csv", "Columns id,ax,ay,az,potential")->required();
    add_source(forces_command)->required();

    CLI::App& info_command = add_command("info", info, "Describe a source and the settings it would run with",
                                         "virial info cluster.csv --json");
    add_json(info_command);
    add_source(info_command)->required();
  }

  void add_bench() {
    CLI::App& command =
        add_command("bench", bench, "Time whole steps and measure the force error (default source: plummer)",
                    "virial bench --bodies 1048576 --solver direct --unequal-masses\n"
                    "  virial bench --device cpu --threads 1 --solver direct --scalar");
    add(command, "--steps", "N", "Steps to time (default: a second's worth)",
        whole_into<std::uint64_t>(options_.steps, 1, 10'000'000));
    add(command, "--samples", "N", "Bodies checked against float64 sums (default 2048)",
        whole_into<std::size_t>(options_.samples, 1, kMaxBodies));
    command.add_flag("--unequal-masses", options_.unequal_masses, "Scale each mass by a random 0.5 to 1.5");
    command.add_flag("--scalar", options_.scalar, "Also time a plain scalar loop on one thread");
    add_json(command);
    add_source(command);
  }

  CLI::App app_{"Virial: an interactive gravitational N-body simulator", "virial"};
  Command command_ = open_window;
  std::optional<std::string> source_;
  RunSpec spec_;
  CommandOptions options_;
};

}  // namespace

Request read_request(std::vector<std::string> words) { return CommandLine().read(std::move(words)); }

std::vector<CommandHelp> command_help() { return CommandLine().help(); }

int run_command_line(int argc, const char* const* argv, const Ranks& ranks) {
  os::prepare_program();
  // A kernel that is first loaded when memory has run out could not save the run.
  os::set_default_variable("CUDA_MODULE_LOADING", "EAGER");
  Conclusion end;
  try {
    CommandLine().run(argc, argv, ranks);
    if (std::fflush(stdout) != 0) throw Error(fmt::format("cannot write the results: {}", std::strerror(errno)));
  } catch (const UsageError& error) {
    end = {2, fmt::format("{} (see --help)", error.what())};
    if (!os::is_heard()) os::alert(end.message);
  } catch (const Cancelled&) {
    end.status = 1;
  } catch (const std::exception& error) {
    end = {1, message_for(error)};
  }
  end = ranks.conclude(end);
  if (end.status != 0) tell_user(end.message.empty() ? "interrupted" : end.message);
  return end.status;
}

}  // namespace virial::app
