// Units in tables, scenes and flags.

#include <gmock/gmock.h>

#include <numbers>
#include <sstream>

#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/text_table.hpp"
#include "sim/scene/run.hpp"
#include "sim/scene/scene_file.hpp"
#include "tests/support/program.hpp"
#include "tests/support/property.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

constexpr double kMyrInKpcSecondsPerKm = 977.7922216807891;
constexpr double kGalacticGravity = 4.300917270e-6;

BodyFile table_of(const std::string& text, Numbers numbers = Numbers::in_units) {
  std::istringstream stream(text);
  return read_text_table(stream, "t.txt", numbers);
}

TEST(UnitNames, AreReadAsPeopleWriteThem) {
  const std::vector<std::tuple<Dimension, double, std::vector<const char*>>> sizes{
      {kOfSpeed,
       1e3,
       {"km/s", "KM / S", "km s^-1", "km s-1", "km s⁻¹", "km * s**-1", "km.s-1", "kms", "km_per_s", "(km/s)",
        "1000 m/s"}},
      {kOfSpeed, 1.731456837e6, {"au/d", "AU/day", "au_per_day", "auday"}},
      {kOfSpeed, 1 / 3.6, {"km/h", "km/hr", "kilometres per hour"}},
      {kOfMass, 1.98840987e30, {"Msun", "M_sun", "M☉", "solMass", "solar masses", "$M_{\\odot}$"}},
      {kOfMass, 1.98840987e40, {"1e10 Msun", "10^10 Msun", "1e10Msol"}},
      {kOfLength, 9.460730473e15, {"ly", "light years", "light-year"}},
      {kOfTime, 3.085677581e16, {"kpc s/km", "kpc/(km/s)"}}};
  for (const auto& [dimension, si, names] : sizes) {
    for (const char* name : names)
      EXPECT_NEAR(parse_unit(name, dimension).value_or(Measure()).si / si, 1, 1e-8) << name;
  }
  for (const char* name : {"furlong", "km/", "km^999", "-2 km", "0 km", "1e999 km", "km s"})
    EXPECT_FALSE(parse_unit(name, kOfLength)) << name;
}

TEST(UnitNames, AnySizeHasANameThatReadsBack) {
  check_property(300, [] {
    const Measure size{std::pow(10.0, any_between(-20'000, 50'000) / 1000.0),
                       *rc::gen::element(kOfLength, kOfTime, kOfMass), any_between(-1, 0)};
    const Measure read = parse_unit(name_unit(size), size.dimension).value_or(Measure{0});
    RC_ASSERT(std::abs(read.si / size.si - 1) < 1.1e-3 && read.hubble == size.hubble);
  });
}

TEST(TableUnits, GiveGWhereverTheyAreWritten) {
  for (const char* head :
       {"mass [Msun], x [kpc], y [kpc], vx [km/s], vy [km/s]\n", "m (M_sun),x (kpc),y,vx (km s^-1),vy\n",
        "m_msun,pos_x_kpc,pos_y_kpc,vx_km_s,vy_kms\n", "m/Msun,x/kpc,y/kpc,vx/(km/s),vy in km/s\n",
        "m,x,y,vx,vy\nMsun,kpc,kpc,km/s,km/s\n", "m,x,y,vx,vy\n# [Msun],[kpc],[kpc],[km/s],[km/s]\n",
        "#m x y vx vy\n#MSun kpc kpc km * s**-1 km * s**-1\n", "# m [1 Msun] x [kpc] y vx [km / s] vy\n"}) {
    const BodyFile file = table_of(std::string(head) + "1e11,8,0,0,220\n");
    EXPECT_NEAR(file.gravity / kGalacticGravity, 1, 1e-9) << head;
    EXPECT_TRUE(file.units == (Units{"kpc", "kpc s/km", "Msun"})) << head;
    EXPECT_EQ(file.bodies.velocity[0].y, 220) << head;
    EXPECT_THAT(file.notes, testing::IsEmpty()) << head;
  }
  EXPECT_NEAR(table_of("id m x y\n Msun au au\n7 1 0 0\n").gravity, 4 * std::numbers::pi * std::numbers::pi, 2e-3);
  EXPECT_NEAR(table_of("m[Msun/h],x[kpc/h],y\n1,0,0\n").gravity / kGalacticGravity, 1, 1e-9);
  EXPECT_NEAR(table_of("GM [km^3/s^2],x[m],y,vx[m/s],vy\n1,0,0,0,0\n").gravity, 1e9, 1e-3);
}

TEST(TableUnits, AxesAreBroughtToTheFirstUnlessGIsGiven) {
  const std::string text = "m[Msun],x[kpc],y[pc]\n1,2,3000\n";
  EXPECT_DOUBLE_EQ(table_of(text).bodies.position[0].y, 3);
  EXPECT_EQ(table_of(text, Numbers::as_they_stand).bodies.position[0].y, 3000);
}

TEST(TableUnits, WhatIsUnknownOrMissingGetsANote) {
  for (const auto& [head, note] : {std::pair("m[stone],x[kpc],y,vx[km/s],vy\n", "'stone' in column mass"),
                                   {"m,x,y,vx,vy\nkg,league,league,m/s,m/s\n", "'league' in column x"},
                                   {"m[kg],x[m],y,vx[km],vy\n", "not a known unit of speed"},
                                   {"m x y vx vy\n# in units of kg m m m/s\n", "line 2 names units"},
                                   {"m[kg],x[m],y,vx,vy\n", "column vx has no unit"},
                                   {"m[Msun],x[Mpc/h],y,vx[km/s],vy\n", "G does not follow"}}) {
    const BodyFile file = table_of(std::string(head) + "1,2,3,4,5\n");
    EXPECT_EQ(file.gravity, 1);
    EXPECT_THAT(file.notes, testing::ElementsAre(testing::HasSubstr(note)));
  }
}

TEST(TableUnits, TheEarthGoesRoundInAYearAndComesBackInTheTablesUnits) {
  const TemporaryFolder folder;
  const std::string table =
      folder.write("t.csv", "mass [kg],x [AU],y [AU],vx [km/s],vy [km/s]\n1.98841e30,0,0,0,0\n0,1,0,0,29.78469\n");
  const auto report = report_of({"run", table, "--until", "182.628days", "--dt", "1hr", "-o", folder / "end.csv"});
  EXPECT_EQ(report["steps"], 4384);
  const Bodies end = read_body_file(folder / "end.csv").bodies;
  EXPECT_LT(norm(end.position[1] - Vec3{-1, 0, 0}), 1e-4);
  EXPECT_NEAR(end.velocity[1].y, -29.78469, 1e-3);
  EXPECT_EQ(report_of({"info", table, "--gravity", "2"})["gravity"], 2);
}

TEST(FlagUnits, AreConvertedOrRefusedByName) {
  const auto report =
      report_of({"run", "spiral", "--bodies", "50", "--until", "0.002Gyr", "--softening", "50pc", "--dt", "500 kyr"});
  EXPECT_DOUBLE_EQ(report["time"], 2);
  EXPECT_DOUBLE_EQ(report["softening"], 0.05);
  EXPECT_DOUBLE_EQ(report["dt"], 0.5);
  expect_failure({"info", "spiral", "--softening", "50Myr"}, 2, "unit of length");
  expect_failure({"info", "spiral", "--bodies", "50", "--softening=-1pc"}, 2, "not negative");
  expect_failure({"run", "plummer", "--bodies", "50", "--until", "1Myr"}, 2, "no known units");
}

constexpr const char* kGalacticScene = "[units]\nlength = 'kpc'\ntime = 'Myr'\nmass = 'Msun'\n";

TEST(SceneUnits, ValuesTakeAUnit) {
  const auto body_with = [](const std::string& keys) {
    return parse_scene(std::string("[[component]]\nmodel = 'body'\n") + keys + '\n' + kGalacticScene, "s")
        .components[0];
  };
  EXPECT_DOUBLE_EQ(body_with("mass = '4.3 1e10 Msun'").mass.value_or(0), 4.3e10);
  constexpr double kSpeed = 220 / kMyrInKpcSecondsPerKm;
  EXPECT_LT(norm(body_with("velocity = '220 km/s'").placement.velocity - Vec3{kSpeed, 0, 0}), 1e-15);
  for (const char* keys :
       {"velocity = [0, '-220 km/s', 0]", "velocity = '0, -220, 0 km/s'", "velocity = '[0 -220] km/s'"})
    EXPECT_LT(norm(body_with(keys).placement.velocity - Vec3{0, -kSpeed, 0}), 1e-15) << keys;
  for (const auto& [keys, message] : {std::pair("mass = '3 kpc'", "s:3: component.mass: 'kpc' is not a unit of mass"),
                                      {"position = '1,5 kpc'", "three numbers"},
                                      {"position = '3'", "three numbers"},
                                      {"position = '1 kpc/h'", "needs h"}}) {
    EXPECT_THAT(([&, keys = keys] { body_with(keys); }), testing::ThrowsMessage<Error>(testing::HasSubstr(message)));
  }
}

TEST(SceneUnits, AFileIsConvertedUnlessGIsGiven) {
  const TemporaryFolder folder;
  write_snapshot(folder / "g.hdf5", {2, {0}, {BodyType::star}, {46.5}, {{3000, 0, 0}}, {{0, 220, 0}}},
                 {.physics = {{43.0e6, 50}}, .units = {"pc", "pc s/km", "1e10 Msun"}});
  const std::string part = "[[component]]\nfile = 'g.hdf5'\n";
  const std::string scene =
      folder.write("s.toml", kGalacticScene + part + "[[event]]\nadd = {file = 'g.hdf5', share = 1}\n");
  virial::Run run(load_scene({.source = scene}), find_device("cpu"), 1);
  run.apply_due_events();
  const Bodies bodies = run.simulation().bodies();
  EXPECT_THAT(bodies.mass, testing::ElementsAre(testing::DoubleEq(4.65e11), testing::DoubleEq(4.65e11)));
  EXPECT_DOUBLE_EQ(bodies.position[1].x, 3);
  EXPECT_NEAR(bodies.velocity[0].y * kMyrInKpcSecondsPerKm, 220, 1e-10);
  EXPECT_NEAR(bodies.time, 2e-3 * kMyrInKpcSecondsPerKm, 1e-12);
  EXPECT_DOUBLE_EQ(run.simulation().physics().gravity.softening, 0.05);

  const Scene literal = load_scene({.source = scene, .physics = {setting::kGravity(1)}});
  EXPECT_EQ(literal.bodies.mass[0], 46.5);
  EXPECT_THAT(literal.info.notes, testing::ElementsAre(testing::HasSubstr("as they stand, because G is given")));
  EXPECT_DOUBLE_EQ(load_scene({.source = scene, .physics = {setting::kGravity(0)}, .convert = true}).bodies.mass[0],
                   4.65e11);
  const std::string in_files_units = folder.write("f.toml", part + "position = '1 kpc'\n");
  EXPECT_DOUBLE_EQ(load_scene({.source = in_files_units}).bodies.position[0].x, 4000);
}

}  // namespace
}  // namespace virial::test
