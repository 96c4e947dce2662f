// What Virial wrote reads back as the same physics, in any format and wherever it is put.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

class RoundTrip : public testing::Test {
 protected:
  std::string saved(const std::string& source, const std::string& name) {
    end = report_of({"run", source, "--bodies", "512", "--steps", "2", "--device", "cpu", "-o", folder / name});
    return folder / name;
  }

  TemporaryFolder folder;
  nlohmann::json end;
};

TEST_F(RoundTrip, TablesAndTipsyKeepTheirUnitsFieldsGasAndBox) {
  for (const char* source : {"stream", "gas-spiral", "cosmic-web"}) {
    const SceneInfo native = load_scene({.source = saved(source, "a.hdf5")}).info;
    for (const char* name : {"a.csv", "a.tipsy"}) {
      const SceneInfo info = load_scene({.source = saved(source, name)}).info;
      EXPECT_TRUE(info.physics == native.physics && info.units == native.units) << source << name;
      EXPECT_THAT(info.notes, testing::IsEmpty());
      const nlohmann::json again = report_of({"run", folder / name, "--steps", "0", "--device", "cpu"});
      EXPECT_EQ(again["time"], end["time"]);
      for (const std::string energy : {"kinetic", "potential", "thermal"}) {
        const double before = end[energy + "_end"];
        EXPECT_NEAR(again[energy + "_start"], before, 1e-3 * std::abs(before)) << source << name << energy;
      }
    }
  }
}

TEST_F(RoundTrip, ATableIsStillPlainNumbersUnderOneHeader) {
  const std::string text = read_file(saved("stream", "a.csv"));
  EXPECT_THAT(text, testing::StartsWith("id,type,mass,x,y,z,vx,vy,vz,time {"));
  EXPECT_EQ(std::ranges::count(text, ','), 9 * 513);
  EXPECT_EQ(text.find_first_not_of("0123456789,.-+e\n", text.find('\n')), std::string::npos);
  std::string capitals = text;
  for (char& c : capitals) c = static_cast<char>(std::toupper(c));
  EXPECT_TRUE(load_scene({.source = folder.write("b.csv", capitals)}).info.physics ==
              load_scene({.source = folder / "a.csv"}).info.physics);
}

TEST_F(RoundTrip, TheSettingsOfOtherBodiesAreNotUsed) {
  std::filesystem::rename(saved("stream", "a.tipsy") + "-settings", folder / "kept");
  std::filesystem::rename(folder / "kept", saved("plummer", "a.tipsy") + "-settings");
  const SceneInfo info = load_scene({.source = folder / "a.tipsy"}).info;
  EXPECT_EQ(info.physics.gravity.constant, 1);
  EXPECT_THAT(info.notes, testing::Contains(HasSubstr("of other bodies")));
}

TEST_F(RoundTrip, ASnapshotThatIsMovedJoinedOrConvertedKeepsItsPhysics) {
  const Physics physics = load_scene({.source = saved("stream", "a.hdf5")}).info.physics;
  const auto physics_of = [&](const std::string& scene) {
    return load_scene({.source = folder.write("s.toml", scene)}).info.physics;
  };
  const std::string units = "units = {length = 'kpc', time = 'Myr', mass = 'Msun'}\n";
  EXPECT_TRUE(physics_of("component = [{file = 'a.hdf5', velocity = [0, 0, 1e-9]}]") == physics);
  EXPECT_TRUE(physics_of("component = [{file = 'a.hdf5'}, {model = 'body', position = [3, 0, 0]}]") == physics);
  EXPECT_TRUE(physics_of(units + "component = [{model = 'body'}, {file = 'a.hdf5'}]") == physics);
  const Physics converted =
      physics_of("units = {length = 'pc', time = 'Gyr', mass = 'Msun'}\ncomponent = [{file = 'a.hdf5'}]");
  EXPECT_NEAR(converted.dt, physics.dt / 1000, 1e-15);
  EXPECT_NEAR(converted.gravity.softening, 1000 * physics.gravity.softening, 1e-9);
  ASSERT_EQ(converted.gravity.fields.size(), 1);
  EXPECT_NEAR(converted.gravity.fields[0].size, 8000, 1e-6);
  EXPECT_NEAR(converted.gravity.fields[0].speed, 1e6 * physics.gravity.fields[0].speed, 1e-6);
}

}  // namespace
}  // namespace virial::test
