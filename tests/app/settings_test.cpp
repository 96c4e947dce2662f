// What comes from the declarations of settings and columns.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "app/command_line.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/setting_keys.hpp"
#include "sim/scene/scene_file.hpp"
#include "sim/settings/refusals.hpp"
#include "tests/support/program.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

TEST(Settings, EachHasItsFlagKeyEventAndPlaceInFiles) {
  const TemporaryFolder folder;
  for (const SettingDescription* setting : all_settings()) {
    if (setting->kind == SettingKind::fields) continue;
    SCOPED_TRACE(setting->name);
    const bool is_number = setting->kind == SettingKind::number;
    const double number = is_number                            ? std::max(setting->range.low, 0.0) + 0.25
                          : setting->kind == SettingKind::flag ? 1
                                                               : static_cast<double>(setting->choices.size() - 1);
    const SettingValue value =
        setting->kind == SettingKind::parts ? SettingValue(std::vector{part_named("1 star")}) : number;
    const std::string text = is_number                             ? fmt::format("{}", number)
                             : setting->kind == SettingKind::flag  ? "true"
                             : setting->kind == SettingKind::parts ? "1 star"
                                                                   : setting->choices.back();
    const std::string flag = "--" + setting->flag() + (setting->kind == SettingKind::flag ? "" : "=" + text);
    EXPECT_TRUE(app::read_request({"info", "plummer", flag}).spec.physics.value_of(*setting) == value);

    const std::string key = fmt::format("{}.{}", setting->table, setting->scene_key());
    EXPECT_TRUE(describe({.source = "plummer", .overrides = {{key, text}}}).physics.value_of(*setting) == value);
    const RunSpec later{.source = "plummer",
                        .overrides = {{"event.1." + (key.starts_with("physics.") ? key.substr(8) : key), text}}};
    if (setting->is_live) {
      EXPECT_TRUE(describe(later).events.at(0).physics.value_of(*setting) == value);
    } else {
      EXPECT_ANY_THROW(describe(later));
    }

    SavedRun run{.steps = 1};
    setting->write(run.physics, value);
    for (const char* name : {"a.hdf5", "a.csv", "a.tipsy"}) {
      write_snapshot(folder / name, random_cloud(3), run);
      EXPECT_TRUE(read_body_file(folder / name).saved.value_or(SavedRun()).physics == run.physics) << name;
    }
  }
  expect_failure({"info", "evrard", "--gamma", "1"}, 2, "--gamma: 1 is not between 1.001 and 3");
}

TEST(Settings, TheManualHasTheirTables) {
  const std::string page = read_file(VIRIAL_ROOT "/docs/settings.md");
  EXPECT_THAT(page, HasSubstr(settings_as_markdown() + "\n")) << "'virial settings' prints it";
  EXPECT_THAT(page, testing::EndsWith(refusals_as_markdown())) << "'virial settings' prints it";
}

TEST(Settings, AMisspeltPartBodyOrKeyIsAnError) {
  for (const auto& [change, message] :
       {std::pair("look.centre_on=Jupitre", "no body is called that"),
        {"look.turn_with=id 99", "no body is called that"},
        {"camera.follow=Erth", "no body is called that"},
        {"camera.follow='40'", "there is no part '40'"},
        {"physics.weightless=['40 star']", "there is no part '40 star'"},
        {"look.part=[{of = '40', hide = true}]", "there is no part '40'"},
        {"event=[{step = 9, weightless = ['40']}]", "there is no part '40'"},
        {"event=[{seconds = 9, look = {centre_on = 'Marz'}}]", "no body is called that"},
        {"gas.gama=2", "gamma"},
        {"look.colour=metalicity", "metallicity"}}) {
    SCOPED_TRACE(change);
    const Outcome outcome = run_virial({"run", "solar-system", "--steps", "1", "--set", change});
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST(Columns, AnyNumberOfBodiesKeepTheirNamesAndRadii) {
  const TemporaryFolder folder;
  Bodies bodies = random_cloud(9000);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    bodies.names[i] = fmt::format("=Asteroid, no. {}", i);
    bodies.globes[i] = {1e-6 * static_cast<double>(i + 1)};
  }
  write_snapshot(folder / "a.hdf5", bodies, {.physics = multipole(0.1)});
  for (const char* name : {"b.hdf5", "b.csv"}) {
    report_of({"run", folder / "a.hdf5", "--steps", "1", "-o", folder / name});
    EXPECT_TRUE(read_body_file(folder / name).bodies.names == bodies.names) << name;
  }
  EXPECT_TRUE(read_body_file(folder / "b.hdf5").bodies.globes == bodies.globes);
}

TEST(Columns, MetallicityIsAColour) {
  const TemporaryFolder folder;
  const auto middle = [&](const char* efficiency) {
    report_of({"record", "gas-spiral", "--bodies", "1500", "--efficiency", efficiency, "--colour", "metallicity",
               "--frames", "2", "--steps-per-frame", "4", "--size", "96x96", "--device", "cpu", "--overwrite", "-o",
               folder / "frames/"});
    return read_png(folder / "frames/frame_00001.png").pixels.at(48 * 96 + 48);
  };
  const auto poor = middle("0");
  const auto rich = middle("1");
  EXPECT_GT(poor.b, 1.5 * poor.g);  // the ramp runs from violet through green
  EXPECT_GT(rich.g, rich.b);
}

}  // namespace
}  // namespace virial::test
