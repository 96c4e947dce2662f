// Tables that could be mistaken for something else.

#include <gmock/gmock.h>

#include <sstream>

#include "common/errors.hpp"
#include "sim/io/text_table.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"

namespace virial::test {
namespace {

using testing::HasSubstr;

BodyFile read_table(const std::string& text) {
  std::istringstream stream(text);
  return read_text_table(stream, "table", Numbers::in_units);
}

void expect_refusal(const std::string& text, const char* cause) {
  EXPECT_THAT([&] { read_table(text); }, testing::ThrowsMessage<Error>(HasSubstr(cause))) << text;
}

TEST(AHeaderThatIsNotUnderstood, IsNeverDropped) {
  expect_refusal("source_id,ra,dec,pmra,pmdec,radial_velocity,g\n1,2,3,4,5,6,7\n", "sky");
  expect_refusal("mass a incl node peri anomaly x\n1 2 3 4 5 6 7\n", "elements");
  expect_refusal("brightness;colour;height;width;depth;temperature;pressure\n1;2;3;4;5;6;7\n", "looks like a header");
  EXPECT_EQ(read_table("A small cluster of stars for testing\n1 2 3 4 5 6 7\n").bodies.mass[0], 1);
  EXPECT_EQ(read_table("V1,V2,V3,V4,V5,V6,V7\n1,2,3,4,5,6,7\n").bodies.mass[0], 1);
}

TEST(AColumnM, IsTheMeanAnomalyBesideOtherElements) {
  // By Kepler's equation it is then 3.9525 from the Sun, which comes after it.
  const Bodies orbiting = read_table("x,y,z,a,e,M\n1,2,3,4,0.5,60\n").bodies;
  EXPECT_NEAR(norm(orbiting.position.at(0) - orbiting.position.at(1)), 3.9525, 1e-4);
  expect_refusal("x,y,z,M [deg]\n1,2,3,60\n", "mean anomaly");
  EXPECT_EQ(read_table("x,y,z,a,e,M,mass\n1,2,3,4,0.5,60,7\n").bodies.mass[0], 7);
  EXPECT_EQ(read_table("X,Y,Z,M\n1,2,3,60\n").bodies.mass[0], 60);
}

TEST(AnEphemeris, GivesItsLatestDate) {
  for (const std::string time : {"JDTDB", "MJD", "datetime_jd", "Epoch"}) {
    const Bodies bodies =
        read_table("name," + time + ",mass,x,y\nA,10,1,0,0\nA,20,1,5,0\nB,10,1,1,0\nB,20,1,6,0\n").bodies;
    EXPECT_THAT(bodies.position, testing::ElementsAre(Vec3{5, 0, 0}, Vec3{6, 0, 0})) << time;
  }
}

TEST(ATypeThatIsNotKnown, IsNamed) {
  expect_refusal("type,mass,x,y,internal_energy\ngaz,1,0,0,1\n", "is not a type");
  EXPECT_THAT(read_table("type,mass,x,y\nG2V,1,0,0\n").notes, testing::Contains(HasSubstr("'G2V' is not a type")));
  for (const std::string type : {"7", "-1", "0.5"})
    expect_refusal("type,mass,x,y\n" + type + ",1,0,0\n", "is not a type");
  EXPECT_THAT(read_table("type,mass,x,y\nPartType0,1,0,0\nCDM,1,1,0\nPlanet,1,2,0\n,1,3,0\n").bodies.type,
              testing::ElementsAre(BodyType::gas, BodyType::halo, BodyType::star, BodyType::star));
}

TEST(AnInternalEnergy, MayBeInErgsOrJoules) {
  for (const auto& [unit, expected] : {std::pair("erg/g", 2e-10), {"J kg^-1", 2e-6}, {"km^2/s^2", 2.0}}) {
    const std::string header =
        std::string("mass [Msun],x [pc],y [pc],vx [km/s],vy [km/s],internal_energy [") + unit + "]\n";
    EXPECT_NEAR(read_table(header + "1,0,0,0,0,2\n").bodies.gas[0].energy / expected, 1, 1e-12) << unit;
  }
  EXPECT_THAT(read_table("mass,x,y,internal_energy [erg/g]\n1,0,0,2\n").notes,
              testing::Contains(HasSubstr("is not used")));
}

TEST(ATableWithoutUnits, IsToldTheGravityThatItsSpeedsSuit) {
  const TemporaryFolder folder;
  const auto notes_for = [&](const std::string& rows) {
    return load_scene({.source = folder.write("t.dat", rows)}).info.notes;
  };
  EXPECT_THAT(notes_for("1 0 0 0 0 0 0\n1e-3 1 0 0 0 0.0172 0\n"), testing::ElementsAre(HasSubstr("AU, days")));
  EXPECT_THAT(notes_for("1 0 0 0 0 0 0\n1e-3 1 0 0 0 1 0\n"), testing::IsEmpty());
}

}  // namespace
}  // namespace virial::test
