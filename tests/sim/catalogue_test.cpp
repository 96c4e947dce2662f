// Catalogues, against what JPL's Horizons and astropy give for the same objects.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <regex>
#include <sstream>

#include "common/errors.hpp"
#include "sim/core/calendar.hpp"
#include "sim/core/primaries.hpp"
#include "sim/devices.hpp"
#include "sim/io/text_fields.hpp"
#include "sim/io/text_table.hpp"
#include "sim/scene/run.hpp"
#include "sim/sky/solar_system.hpp"
#include "tests/support/program.hpp"
#include "tests/support/property.hpp"

namespace virial::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

BodyFile read_catalogue_text(const std::string& text, const Selection& selection = {}) {
  std::istringstream stream(text);
  return read_text_table(stream, "table", Numbers::in_units, selection);
}

std::string refusal_of(const std::string& text, const Selection& selection = {}) {
  try {
    read_catalogue_text(text, selection);
  } catch (const Error& error) {
    return error.what();
  }
  return "it was read";
}

Vec3 seen_from(const Bodies& bodies, const char* origin, std::size_t body = 0) {
  return bodies.position[body] - bodies.position[body_named(bodies, origin)];
}

std::string replaced(const std::string& text, const char* pattern, const char* by) {
  return std::regex_replace(text, std::regex(pattern), by);
}

// Ceres from the Sun, by Horizons.
constexpr double kJune2022 = 2459740.5;
constexpr Vec3 kCeresInJune{-8.354726583796999E-01, 2.455132459520164E+00, 2.314862198331841E-01};
constexpr Vec3 kCeresInJuly{-1.128387470845915E+00, 2.311682815778683E+00, 2.809145935195726E-01};

std::string horizons(const char* target, const char* centre, const char* units, const char* frame,
                     const std::string& labels, const std::string& rows) {
  return fmt::format(
      "****\nTarget body name: {}   {{source: JPL#48}}\nCenter body name: {}   {{source: DE441}}\nCenter-site name: "
      "BODY CENTER\n"
      "Output units    : {}\nReference frame : {}\n****\n{}\n****\n$$SOE\n{}\n$$EOE\n****\nJDTDB  Julian Day Number\n",
      target, centre, units, frame, labels, rows);
}

std::string ceres_vectors() {
  return horizons("1 Ceres (A801 AA)", "Sun (10)", "AU-D", "Ecliptic of J2000.0",
                  "JDTDB, Calendar Date (TDB), X, Y, Z, VX, VY, VZ,",
                  "2459740.5, A.D. 2022-Jun-10 00:00:00.0000, -8.354726583796999E-01, 2.455132459520164E+00, "
                  "2.314862198331841E-01, "
                  "-1.000026022185188E-02, -4.171663864644086E-03, 1.710462301123233E-03,");
}

constexpr const char* kCeresTable =
    "full_name,epoch,e,q,i,om,w,tp\n"
    "\"  1 Ceres (A801 "
    "AA)\",2458849.5,.07687465013145245,2.556401146697176,10.59127767086216,80.3011901917491,73.80896808746482,2458240."
    "1791309435\n";

constexpr const char* kMpc =
    "ORBITS, with prose above them\n------\n"
    "00001    3.4   0.15 K205V 162.68631   73.73161   80.28698   10.58862  0.0775571  0.21406009   2.7676569  0 "
    "MPO492748  "
    "6751 115 1801-2019 0.60 M-v 30h Williams   0000      (1) Ceres              20190915\n\n"
    "00002    4.2   0.15 K205V 144.97567  310.20237  173.02474   34.83293  0.2299723  0.21334458   2.7738415\n"
    "00003    5.2   0.15 K205V 125.43\n";

constexpr const char* kComets =
    "    CK20F030  2020 07  3.6813  0.294707  0.999191   37.2744   61.0112  128.9373  20200723   7.5  5.2  C/2020 F3 "
    "(NEOWISE)\n"
    "    CK30A010  2030 01  1.0000  5.000000  1.000000   10.0000   20.0000   30.0000             7.5  5.2  C/2030 A1\n";

constexpr const char* kBigIn =
    ")O+_06 Big-body initial data\n) a comment\n style (Cartesian, Asteroidal, Cometary) = Asteroidal\n epoch (in "
    "days) = 2451545.0d0\n"
    " JUPITER m = 9.5d-4 r=3.d0 d=1.33\n 5.2 0.05 90 90 0\n 0 0. 0. 0.\n";

constexpr const char* kPlanets =
    "# COLUMN pl_name: Planet "
    "Name\npl_name,hostname,default_flag,pl_orbper,pl_orbeccen,pl_orbeccenlim,pl_bmasse,pl_rade,pl_tranmid,st_mass,ra,"
    "dec,sy_dist\n"
    "Far c,Far,1,2922.055,0.3,1,,1,,,1,2,3\nFar b,Far,0,300,0.1,0,5,,2455000,1,1,2,3\nFar "
    "b,Far,1,365.2569,,,2,,,,1,2,3\n"
    "Near b,Near,1,3,0,0,100,,,0.5,1,2,3\n";

constexpr const char* kStars =
    "source_id,ra,dec,parallax,pmra,pmdec,radial_velocity,phot_g_mean_mag\n"
    "6636090334814214529,56.75,24.12,7.4,20,-45,6,10.304\n2,56.75,24.12,7.5,20,-45,null,\n3,1,2,-0.1,0,0,,12\n4,1,2,,,,"
    ",12\n";

TEST(Catalogues, HorizonsIsReadInEachFormFrameAndCentre) {
  const Bodies bodies = read_catalogue_text(ceres_vectors()).bodies;
  EXPECT_LT(norm(seen_from(bodies, "Sun") - kCeresInJune), 1e-14);
  EXPECT_EQ(bodies.size(), 11);
  EXPECT_LT(norm(seen_from(read_catalogue_text(ceres_vectors(), {kJune2022 + 30}).bodies, "Sun") - kCeresInJuly),
            kKilometre);

  const std::string elements =
      horizons("1 Ceres", "Sun (10)", "KM-S, deg, Julian Day Number (Tp)", "Ecliptic of J2000.0",
               "JDTDB\n EC QR IN\n OM W Tp\n N MA TA",
               fmt::format("2459740.5 = A.D. 2022-Jun-10 00:00:00.0000 TDB\n EC= 7.857509431507990E-02 QR= {} IN= "
                           "1.058712597794349E+01\n"
                           " OM= 8.026775296710701E+01 W = 7.356968535036279E+01 Tp=  2459920.525171203\n N = 2.5E-06 "
                           "MA= 3.214371287399738E+02 TA= 3.15E+02",
                           2.549012173144731 / kKilometre));
  EXPECT_LT(norm(seen_from(read_catalogue_text(elements).bodies, "Sun") - kCeresInJune), 1e-12);
  EXPECT_LT(norm(read_catalogue_text(elements).bodies.velocity[0] - bodies.velocity[0]), 1e-13);

  const std::string barycentric =
      horizons("1 Ceres", "Solar System Barycenter (0)", "AU-D", "ICRF", "JDTDB\n X Y Z\n VX VY VZ",
               "2458849.5 = A.D. 2020-Jan-01 00:00:00.0000 TDB\n X = 1.003809538235075E+00 Y =-2.383247749677005E+00 Z "
               "=-1.329143994408521E+00\n"
               " VX= 9.193372233864043E-03 VY= 3.368462702825413E-03 VZ=-2.856143780334471E-04");
  EXPECT_LT(norm(seen_from(read_catalogue_text(barycentric, {kJune2022}).bodies, "Sun") - kCeresInJune),
            100 * kKilometre);

  const std::string near_earth =
      horizons("Probe (-1)", "Earth (399)", "KM-S", "Ecliptic of J2000.0", "JDTDB\n X Y Z\n VX VY VZ",
               "2459740.5 = A.D. 2022-Jun-10 00:00:00.0000 TDB\n 42164.2 0 0\n 0 3.07466 0");
  const Bodies both = read_catalogue_text(near_earth + ceres_vectors(), {kJune2022 + 0.99727 / 4}).bodies;
  EXPECT_LT(norm(seen_from(both, "Earth") / kKilometre - Vec3{0, 42164, 0}), 20);
  EXPECT_EQ(both.names.at(1), "1 Ceres (A801 AA)");

  const Bodies with_mars =
      read_catalogue_text(replaced(ceres_vectors(), R"(1 Ceres \(A801 AA\))", "Mars (499)")).bodies;
  EXPECT_TRUE(with_mars.size() == 10 && with_mars.names.at(0) == "Mars" && with_mars.mass[0] > 3e-7);

  for (const auto& [pattern, by, cause] : {std::array{R"(Sun \(10\))", "Io (501)", "its centre, Io"},
                                           {"BODY CENTER", "Mauna Kea", "a site"},
                                           {"Ecliptic of J2000.0", "FK4/B1950.0", "frame"},
                                           {"VX, VY, VZ", "RA, DEC", "observer table"},
                                           {R"(\$\$EOE)", "", "cut short"}})
    EXPECT_THAT(refusal_of(replaced(ceres_vectors(), pattern, by)), HasSubstr(cause));
}

TEST(Catalogues, EachRowIsCarriedFromItsOwnEpoch) {
  const BodyFile file = read_catalogue_text(std::string(kCeresTable) + "other,2459740.5,0.1,3,0,0,0,2459740.5\n");
  EXPECT_EQ(file.units.epoch, kJune2022);
  // On its conic alone, it would be 300,000 km astray.
  EXPECT_LT(norm(seen_from(file.bodies, "Sun") - kCeresInJune), 20 * kKilometre);
  EXPECT_LT(norm(seen_from(file.bodies, "Sun", 1) - Vec3{3, 0, 0}), 1e-14);
}

TEST(Catalogues, TheMinorPlanetCentersColumnsAreRead) {
  const BodyFile file = read_catalogue_text(kMpc, {kJune2022});
  EXPECT_LT(norm(seen_from(file.bodies, "Sun") - kCeresInJune), 1000 * kKilometre);  // its digits allow no less
  EXPECT_EQ(file.bodies.names.at(0), "(1) Ceres");
  EXPECT_EQ(file.bodies.names.at(1), "00002");
  EXPECT_THAT(file.notes, Contains(HasSubstr("1 row is left out")));
  EXPECT_EQ(search_names(file.bodies, "ceRes", 5), std::vector<std::size_t>{0});

  EXPECT_EQ(read_catalogue_text(kComets).units.epoch, parse_date("2020-07-23"));
  EXPECT_NEAR(norm(seen_from(read_catalogue_text(kComets, {parse_date("2020-07-03.6813")}).bodies, "Sun")), 0.294707,
              1e-4);
  EXPECT_NEAR(norm(seen_from(read_catalogue_text(kComets, {parse_date("2030-01-01")}).bodies, "Sun", 1)), 5, 1e-12);
}

TEST(Catalogues, ElementsAreReadHoweverTheyAreNamedAndSaved) {
  for (const char* text :
       {"a,e,i,om,w,ma\n2,0.5,90,90,0,180", "Planets\n\nA;E;I;OM;W;MA\n;;;\n2;0,5;90;90;0;180",
        "x,y,a,e,incl,omega,w,m\n0,-3,2,0.5,90,90,0,180", "# a e inc Omega omega M\n2 0.5 90 90 0 180",
        "q\tQ\te\tincl\tnode\tvarpi\tL\n1\t3\t0.5\t90\t90\t90\t270",
        "semi_major_axis [km],eccentricity,inclination "
        "(rad),node,periapsis,mean_anomaly\n299195741.4,0.5,1.5707963267949,90,0,180",
        "period,e,i,om,w,ma\nyr,,deg,deg,deg,deg\n2.8284805,0.5,90,90,0,180"}) {
    const Bodies bodies = read_catalogue_text(text).bodies;
    ASSERT_EQ(bodies.size(), 2) << text;
    EXPECT_LT(norm(seen_from(bodies, "Sun") - Vec3{0, -3, 0}), 1e-6) << text;
    EXPECT_EQ(bodies.mass[0], 0) << text;
  }
  const BodyFile own = read_catalogue_text("name,m,a,e\nStar,4,,\nA,0.001,1,0\nB,0,2,oops\nC,0,-1,0.5\n");
  EXPECT_EQ(own.bodies.size(), 2);
  EXPECT_NEAR(norm(own.bodies.velocity[1] - own.bodies.velocity[0]), 0.01720209895 * std::sqrt(4.001), 1e-10);
  EXPECT_THAT(own.notes, Contains(HasSubstr("e is not a number (line 4)")));
  EXPECT_EQ(read_catalogue_text("a,e,epoch_mjd\n2,0,\n2,0,\"51,544\"").units.epoch, 2451544.5);
  EXPECT_THAT(refusal_of("a,e,i,omega,omega\n1,0,0,0,0"), HasSubstr("node or the periapsis"));
  EXPECT_THAT(refusal_of("a [furlongs],e\n1,0"), HasSubstr("furlongs"));
  EXPECT_EQ(read_catalogue_text("mass,x,y,a,e\n7,1,2,3,0.5").bodies.mass, std::vector{7.0});
}

TEST(Catalogues, MercurysPlanetsGetTheSunAlone) {
  const BodyFile file = read_catalogue_text(kBigIn);
  ASSERT_EQ(file.bodies.size(), 2);
  EXPECT_LT(norm(seen_from(file.bodies, "Sun") - Vec3{0, 0, 4.94}), 1e-12);
  EXPECT_NEAR(file.bodies.radius_of(0) / kKilometre, 69'800, 200);
  const double half_turn = 180 / mean_motion(5.2, kSolarGravity * 1.00095);
  EXPECT_LT(norm(seen_from(read_catalogue_text(kBigIn, {kJ2000 + half_turn}).bodies, "Sun") - Vec3{0, 0, -5.46}), 1e-8);
}

TEST(Catalogues, AnExoplanetsDefaultRowCountsAndOthersFillItsGaps) {
  const BodyFile file = read_catalogue_text(kPlanets, {.system = "far"});
  const Bodies& bodies = file.bodies;
  ASSERT_EQ(bodies.size(), 3);
  EXPECT_TRUE(bodies.mass[0] == 1 && bodies.names.at(1) == "Far b" && file.catalogue.obstacle.empty());
  EXPECT_NEAR(bodies.mass[1] * 332'946, 2, 1e-4);
  EXPECT_NEAR(bodies.mass[2] * 332'946, 1, 0.05);
  EXPECT_LT(norm(seen_from(bodies, "Far", 1) - Vec3{0, 0.9, 0}), 1e-5);  // in transit, at its periastron
  EXPECT_NEAR(norm(seen_from(bodies, "Far", 2)), 4, 1e-4);
  EXPECT_EQ(read_catalogue_text("pl_hostname,pl_letter,pl_orbsmax,pl_bmassj,st_mass\nOld,b,2,1,1").bodies.names.at(1),
            "Old b");
  EXPECT_THAT(refusal_of(kPlanets, {.system = "Nearr"}), HasSubstr("did you mean 'Near'"));
  const TemporaryFolder folder;
  expect_failure({"run", folder.write("planets.csv", kPlanets), "--steps", "1"}, 1, "--system");
}

void expect_pleiad(const Bodies& bodies) {
  EXPECT_LT(norm(bodies.position[0] - Vec3{-120.52016807, 28.78261344, -53.9254578}), 1e-4);
  EXPECT_LT(norm(bodies.velocity[0] - Vec3{-7.12818012, -27.98523612, -14.04178302}), 1e-4);
  EXPECT_EQ(bodies.id[0], 6636090334814214529ULL);
}

TEST(Catalogues, GaiasStarsAreInGalacticCoordinates) {
  const BodyFile file = read_catalogue_text(kStars);
  ASSERT_EQ(file.bodies.size(), 2);
  expect_pleiad(file.bodies);
  EXPECT_NEAR(file.bodies.mass[0], 1, 0.01);  // as bright as the Sun
  EXPECT_NEAR(dot(file.bodies.velocity[1], file.bodies.position[1]) * 7.5e-3, 6, 1e-9);
  EXPECT_NEAR(file.gravity, 4.30091e-3, 1e-8);
  EXPECT_THAT(file.notes, Contains(HasSubstr("the parallax is negative or zero (line 4)")));
  EXPECT_THAT(refusal_of("<?xml version=\"1.0\"?>\n<VOTABLE>"), HasSubstr("VOTable"));
}

TEST(Catalogues, AClustersRadialVelocityFollowsFromItsProperMotions) {
  const Vec3 common{30, 10, -20};
  std::string table = "ra,dec,parallax,pmra,pmdec\n";
  for (int i = 0; i < 400; ++i) {
    const int ra = i % 20 - 10;
    const int dec = i / 20 - 10;
    table += fmt::format("{},{},20,{},{}\n", ra, dec, dot(common, direction_at(ra + 90, 0)) * 20 / 4.74047,
                         dot(common, direction_at(ra, dec + 90)) * 20 / 4.74047);
  }
  const Bodies bodies = read_catalogue_text(table).bodies;
  EXPECT_NEAR(norm(bodies.velocity[0]), norm(common), 0.1);
  EXPECT_LT(norm(bodies.velocity[0] - bodies.velocity[399]), 0.1);
}

TEST(Catalogues, AstropysFitsAndEcsvAreRead) {
  const TemporaryFolder folder;
  if (!python_has("astropy")) GTEST_SKIP() << "needs astropy";
  const Outcome made = run_program({python_path(), "-c", R"(
import sys
from astropy.table import Table
table = Table.read(sys.argv[1].replace("null", ""), format="ascii.csv")
table["parallax"] = table["parallax"] / 1000
table["parallax"].unit = "arcsec"
for path in sys.argv[2:]: table.write(path))",
                                    kStars, folder / "stars[1].fits", folder / "stars.ecsv"});
  ASSERT_EQ(made.status, 0) << made.err;
  for (const char* name : {"stars[1].fits", "stars.ecsv"}) {
    const Bodies bodies = load_scene({.source = folder / name}).bodies;
    ASSERT_EQ(bodies.size(), 2) << name;
    expect_pleiad(bodies);
  }
  expect_failure({"info", folder.write("cut.fits", read_file(folder / "stars[1].fits").substr(0, 5800))}, 1, "FITS");
}

TEST(Catalogues, InAScenePlacesAreAboutItsSun) {
  const TemporaryFolder folder;
  const auto scene_with = [&](const char* catalogue, const char* text) {
    static_cast<void>(folder.write("rows.txt", catalogue));
    return load_scene({.source = folder.write("scene.toml", text)});
  };
  const Bodies stars = scene_with(kStars,
                                  "units = {length = 'kpc', time = 'Myr', mass = 'Msun'}\ncomponent = [{file = "
                                  "'rows.txt'}]\nfield = [{model = 'milky-way'}]")
                           .bodies;
  EXPECT_LT(norm(stars.position[0] - Vec3{-8.12052, 0.02878, -0.03313}), 1e-4);
  EXPECT_NEAR(stars.velocity[0].y * 977.79, 220 + 12.24 - 27.985, 0.01);

  const Scene own = scene_with(
      kCeresTable,
      "date = 2022-06-10\nunits = {length = 'km', time = 's', mass = 'kg'}\n"
      "component = [{ephemeris = 'Sun', position = [1e9, 0, 0]}, {ephemeris = 'Jupiter'}, {file = 'rows.txt'}]");
  ASSERT_EQ(own.bodies.size(), 3);
  EXPECT_LT(norm(seen_from(own.bodies, "Sun", 2) - kCeresInJune / kKilometre), 20);

  virial::Run run(load_scene({.source = "solar-system", .date = kJune2022 - 3}), find_device("cpu"));
  for (int step = 0; step < 3; ++step) run.step();
  run.apply({.add = Component{.model = Model::file, .file = folder / "rows.txt"}});
  EXPECT_LT(norm(seen_from(run.simulation().bodies(), "Sun", 11) - kCeresInJune), 20 * kKilometre);
}

TEST(Catalogues, ASampleKeepsThePlanetsAndElementsComeOutAsTheyWentIn) {
  const TemporaryFolder folder;
  std::string table = "a,e,i,om,w,ma,epoch\n";
  for (int row = 0; row < 200; ++row) table += "2.5,0.2,10,20,30,40,2451545\n";
  report_of({"run", folder.write("rows.csv", table), "--bodies", "12", "--steps", "0", "--elements", "-o",
             folder / "end.csv", "--tracks", folder / "tracks.csv", "--track", "Moon"});
  const std::string end = read_file(folder / "end.csv");
  EXPECT_EQ(load_scene({.source = folder / "end.csv"}).bodies.names.size(), 10);
  const std::string columns =
      "primary,semi_major_axis,eccentricity,inclination,node,periapsis,mean_anomaly,pericentre,pericentre_time";
  EXPECT_THAT(end, HasSubstr(columns));
  EXPECT_TRUE(std::regex_search(read_file(folder / "tracks.csv"),
                                std::regex(columns + R"(\n(.*\n)*.*,203,0.0025[0-9]*,0.06[0-9]*,5.2)")));
  const std::array given{2.5, 0.2, 10.0, 20.0, 30.0, 40.0, 2.0};
  Fields cells;
  split_fields(std::string_view(end).substr(end.find('\n') + 1), ',', cells);
  for (std::size_t i = 0; i < given.size(); ++i)
    EXPECT_NEAR(std::stod(std::string(cells.at(12 + i))), given.at(i), 1e-9);
}

TEST(Catalogues, DamageGivesAnErrorOrFiniteBodies) {
  const std::array<std::string, 7> samples{
      ceres_vectors(), "a,e,i,om,w,ma\n2,0.5,90,90,0,180\n", kMpc, kComets, kBigIn, kPlanets, kStars};
  check_property(60, [&] {
    std::string text = samples.at(any_between<std::size_t>(0, samples.size() - 1));
    for (int blow = any_between(1, 4); blow > 0; --blow)
      text.replace(any_between<std::size_t>(0, text.size() - 1), any_between(0, 3),
                   *rc::gen::element<std::string>("", ",", "-", "e300", "\n", "nan", " "));
    try {
      RC_ASSERT(is_finite(read_catalogue_text(text).bodies));
    } catch (const Error& error) {
      RC_ASSERT(!std::string(error.what()).empty());
    }
  });
}

}  // namespace
}  // namespace virial::test
