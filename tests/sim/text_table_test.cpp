#include "sim/io/text_table.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <sstream>

#include "common/errors.hpp"
#include "sim/io/csv.hpp"
#include "tests/support/program.hpp"
#include "tests/support/property.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

BodyFile read(const std::string& text) {
  std::istringstream stream(text);
  return read_text_table(stream, "t.txt");
}

TEST(TextTable, ReadsOneTableHoweverItIsSaved) {
  Bodies expected;
  expected.add(1.5, {1, 2, 3}, {4, 5, -6});
  expected.add(0, {0.25, 0, 0}, {0, 1e-3, 0});
  for (const char* text : {
           "1.5 1 2 3 4 5 -6\n0 0.25 0 0 0 1e-3 0\n",
           "  1.5\t\t1  2 3 4 5 -6  # first\r\n\r\n0 .25 0 0 0 1.0D-03 +0",
           "1.5 1 2 3 4 5 -6\r0 0.25 0 0 0 1e-3 0\r",
           "-1 1.5 1 2 3 4 5 -6\n-1 0 0.25 0 0 0 1e-3 0\n",
           "Sun 1.5 1 2 3 4 5 -6\nDust 0 0.25 0 0 0 1e-3 0\n",
           "1.5, 1, 2, 3, 4, 5, -6\n0, 0.25, 0, 0, 0, 1e-3, 0\n",
           "1,5;1;2;3;4;5;-6\n0;0,25;0;0;0;0,001;0\n",
           "1,5 1 2 3 4 5 -6\n0 0,25 0 0 0 0,001 0\n",
           "name,m,x,y,z,vx,vy,vz\nA,1.5,1,2,3,4,5,-6\nB,0,0.25,0,0,0,1e-3,0\nTotal,1.5,1.25,2,3,4,5.001,-6\n",
           "2\n1.5 1 2 3 4 5 -6\n0 0.25 0 0 0 1e-3 0\n",
           "Run 7 of 12\n1.5 1 2 3 4 5 -6\n0 0.25 0 0 0 1e-3 0\n",
           "\xef\xbb\xbfmass,x,y,z,vx,vy,vz\n1.5,1,2,3,4,5,\u22126\n0,0.25,0,0,0,1e-3,0\n",
           "Positions x y and speeds,,,\n,,,\nX,Y,Z,VX,VY,VZ,M\n1,2,3,4,5,-6,1.5\n,,,,,,\n0.25,0,0,0,1e-3,0,0,\n",
           "# x y z vx vy vz m\n1 2 3 4 5 -6 1.5\n0.25 0 0 0 1e-3 0 0\n",
           "m [kg] x [m] y [m] z [m] vx vy vz\n1.5 1 2 3 4 5 -6\n0 0.25 0 0 0 1e-3 0\n",
           "Mass (kg)\tpos_x\tpos_y\tpos_z\tv_x\tv_y\tv_z\tnote\nkg\tm\tm\tm\n1.5\t1\t2\t3\t4\t5\t-6\ta "
           "b\n0\t0.25\t0\t0\t0\t1e-3\t0\n",
           "name,mass_kg,x_au,y,z,vx,vy,vz\n\"A, \"\"B\"\"\",\"1,5\",1,2,3,4,5,-6\nC,0,\"0,25\",0,0,0,\"0,001\",0\n",
           ",m,x,y,z,vx,vy,vz\n0,1.5,1,2,3,4,5,-6\n,m,x,y,z,vx,vy,vz\n1,0,0.25,0,0,0,1e-3,0\n",
           "| m | x | y | z | vx | vy | vz "
           "|\n|---|---|---|---|---|---|---|\n|1.5|1|2|3|4|5|-6|\n|0|0.25|0|0|0|1e-3|0|\n",
       }) {
    Bodies bodies = read(text).bodies;
    bodies.names.clear();
    EXPECT_TRUE(bodies == expected) << text;
  }
}

TEST(TextTable, KeepsNames) {
  using testing::Pair;
  EXPECT_THAT(read("Name,m,x,y\n\"A, \"\"B\"\"\",1,0,0\n,1,1,0\nα Cen,1,2,0\n").bodies.names,
              testing::ElementsAre(Pair(0, "A, \"B\""), Pair(2, "α Cen")));
  EXPECT_THAT(read("1\n2.5e11\n1.5e11 0 0 3e4 6e24 earth.gif\n").bodies.names, testing::ElementsAre(Pair(0, "earth")));
}

TEST(TextTable, NamesTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "t.txt:1: no bodies"},
      {"m,x,y\n", "no bodies"},
      {"1 0 0 0 0 0 0\n1 nan 0 0 0 0 0\n", "t.txt:2: x is 'nan', which is not a finite number"},
      {"1 0 0 0 0 0 1e999\n", "t.txt:1: vz is '1e999'"},
      {"1 0 0 O 0 0 0\n1 1 0 0 0 0 0\n", "t.txt:1: z is 'O', which is not a number"},
      {"1 0 0 0 0 0 0\n\n-2 1 0 0 0 0 0\n", "t.txt:3: the mass -2 is negative"},
      {"1 0 0 0 0 0 0\n1 1 0 0 0\n", "t.txt:2: no value for vy"},
      {"1 0 0 0 0 0 0\n1 1 0 0 0 0 0 0\n", "t.txt:2: 8 values"},
      {"1 2 3 4\n", "t.txt:1: 4 columns"},
      {"x,y,z\n1,2,3\n", "t.txt:1: the header has no mass column"},
      {"m,x,y,z,vx,vy\n1,2,3,4,5,6\n", "no vz column"},
      {"m,mass,x,y\n1,2,3,4\n", "two columns hold mass"},
      {"m;x;y\n1,234;2;3\n", "t.txt:2: the comma in '1,234' may mark decimals or thousands"},
      {"m;x;y\n1,5;2.5;3\n", "decimal comma"},
      {"3 0.0\n1 0 0 0 0 0 0\n", "announces 3 bodies, but holds 1"},
      {std::string("m\0,\0x\0", 6), "not UTF-8 text"},
      {std::string(100'000, '1'), "longer than"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT([&text = text] { read(text); }, testing::ThrowsMessage<Error>(testing::HasSubstr(message))) << text;
  }
}

TEST(TextTable, KeepsIdsOnlyWhereTheyAreUnique) {
  EXPECT_THAT(read("id,m,x,y\n18446744073709551615,1,0,0\n7.0,1,1,0\n").bodies.id, testing::ElementsAre(UINT64_MAX, 7));
  EXPECT_THAT(read("id,m,x,y\n5,1,0,0\n5,1,1,0\n").bodies.id, testing::ElementsAre(0, 1));
}

TEST(TextTable, ReadsNemoAndPrincetonLayouts) {
  EXPECT_EQ(read("1 2.5\n3 1 3 0 0 0 0\n").bodies.time, 2.5);
  const BodyFile princeton = read("1\n2.5e11\n1.5e11 0 0 3e4 6e24 earth.gif\nProse with 1 2 3 numbers\n");
  EXPECT_EQ(princeton.gravity, 6.6743e-11);
  EXPECT_THAT(princeton.bodies.mass, testing::ElementsAre(6e24));
  EXPECT_TRUE(princeton.bodies.velocity[0] == (Vec3{0, 3e4, 0}));
}

TEST(TextTable, AnyDamageGivesValidBodiesOrAnError) {
  check_property(3000, [] {
    std::string text = *rc::gen::element<std::string>("id,m,x,y,z,vx,vy,vz\n1,\"2\",3,4,5,6,7,8\n2,1,0,0,0,0,0,0\n",
                                                      "2\n1e3\n1 2 3 4 5 a\n1 2 3 4 5 b\n", "1 0\n1 2 3 4 5 6 7\n");
    for (int edits = any_between(1, 6); edits > 0; --edits) {
      text[any_between<std::size_t>(0, text.size() - 1)] =
          *rc::gen::elementOf(std::string("\"',;|#%-+.eE019 \t\n\rxn[\xff"));
    }
    try {
      const Bodies bodies = read(text).bodies;
      RC_ASSERT(bodies.size() > 0U && total_mass(bodies) >= 0 && is_finite(centre_of_mass(bodies)));
    } catch (const Error& error) {
      RC_ASSERT(std::string_view(error.what()).starts_with("t.txt:"));
    }
  });
}

TEST(Csv, ReadsBackExactly) {
  const TemporaryFolder folder;
  check_property(50, [&] {
    Bodies bodies = random_cloud(any_between<std::size_t>(1, 20));
    for (std::size_t i = 0; i < bodies.size(); ++i) {
      const auto any_double = std::bit_cast<double>(*rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
      if (is_finite(any_double)) bodies.position[i].y = any_double;
      bodies.id[i] = UINT64_MAX - 3 * i;
      bodies.type[i] = static_cast<BodyType>(any_between(0, kBodyTypes - 1));
    }
    write_bodies_csv(folder / "b.csv", bodies);
    RC_ASSERT(read_text_table(folder / "b.csv").bodies == bodies);
  });
  EXPECT_TRUE(read_file(folder / "b.csv").starts_with("id,type,mass,x,y,z,vx,vy,vz\n"));
}

}  // namespace
}  // namespace virial::test
