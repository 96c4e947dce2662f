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
           "# x\t\t\ty\t\tz\tvx\t\tvy\tvz\tm\n1\t2\t3\t4\t5\t-6\t1.5\n0.25\t\t0\t0\t0\t1e-3\t\t0\t0\n",
           "x\t\ty\tz\tvx\tvy\tvz\tm\n1\tspare\t2\t3\t4\t5\t-6\t1.5\n0.25\t\t0\t0\t0\t1e-3\t0\t0\n",
           "x y z vx vy vz m\n1,2,3,4,5,-6,1.5\n0.25,0,0,0,1e-3,0,0\n",
           "# x,y,z,vx,vy,vz,m\n1 2 3 4 5 -6 1.5\n0.25 0 0 0 1e-3 0 0\n",
           "# Columns: x y z vx vy vz m\n1 2 3 4 5 -6 1.5\n0.25 0 0 0 1e-3 0 0\n",
           "# 1:x 2:y 3:z 4:vx 5:vy 6:vz 7:m\n1 2 3 4 5 -6 1.5\n0.25 0 0 0 1e-3 0 0\n",
           "# Positions x y and speeds\n1.5 1 2 3 4 5 -6\n0 0.25 0 0 0 1e-3 0\n",
           "# Plummer sphere with total mass of one\n1.5 1 2 3 4 5 -6\n0 0.25 0 0 0 1e-3 0\n",
           "# u x y z vx vy vz GM mass Z T\n9 1 2 3 4 5 -6 9 1.5 9 1\n9 0.25 0 0 0 1e-3 0 9 0 9 2\n",
           "id,m,x,y,z,vx,vy,vz\n#N/A,1.5,1,2,3,4,5,-6\n#7,9,9,9,9,9,9,9\n#REF!,0,0.25,0,0,0,1e-3,0 # last\n",
           "name,m,x,y,z,vx,vy,vz\n!Kung,1.5,1,2,3,4,5,-6\n#Pluto,9,9,9,9,9,9,9\n#2,0,0.25,0,0,0,1e-3,0\n",
           "m,x,y,z,vx,vy,vz,t\n1.5,1,2,3,4,5,-6,3\n0,0.25,0,0,0,1e-3,0,4\n",
           ",m,x,y,z,vx,vy,vz\n0,1.5,1,2,3,4,5,-6\n,m,x,y,z,vx,vy,vz\n1,0,0.25,0,0,0,1e-3,0\n",
           "| m | x | y | z | vx | vy | vz "
           "|\n|---|---|---|---|---|---|---|\n|1.5|1|2|3|4|5|-6|\n|0|0.25|0|0|0|1e-3|0|\n",
       }) {
    Bodies bodies = read(text).bodies;
    bodies.names.clear();
    EXPECT_TRUE(bodies == expected) << text;
  }
}

TEST(TextTable, CountsLinesThroughALongFile) {
  std::string text;
  for (int row = 0; row < 40'000; ++row) text += std::to_string(row) + " 0 0 0 0 0 0\r\n";
  EXPECT_EQ(global_mass(read(text).bodies), 40'000.0 * 39'999 / 2);
  EXPECT_THAT([&] { read(text + "1 x"); }, testing::ThrowsMessage<Error>(testing::HasSubstr("t.txt:40001: ")));
}

TEST(TextTable, KeepsNames) {
  using testing::Pair;
  EXPECT_THAT(read("Name,m,x,y\n\"A, \"\"B\"\"\",1,0,0\n,1,1,0\nα Cen,1,2,0\n").bodies.names,
              testing::ElementsAre(Pair(0, "A, \"B\""), Pair(2, "α Cen")));
  EXPECT_THAT(read("1\n2.5e11\n1.5e11 0 0 3e4 6e24 earth.gif\n").bodies.names, testing::ElementsAre(Pair(0, "earth")));
}

TEST(TextTable, JoinsTheLinesOfAQuotedCell) {
  const Bodies bodies = read("name,m,x,y,note\n\"Alpha\nCen\",1,2,3,\"a \"\"b\"\"\r\nc\"\nB\u00a0Ori,4,5,6,\n").bodies;
  EXPECT_THAT(bodies.mass, testing::ElementsAre(1, 4));
  EXPECT_EQ(bodies.names.at(0), "Alpha Cen");
  EXPECT_EQ(bodies.names.at(1), "B Ori");
  EXPECT_EQ(read("m,x,y,note\n1,2,3,\"\n4,5,6,\"\n").bodies.size(), 2) << "those are ditto marks";
}

TEST(TextTable, AHashInANameIsText) {
  using testing::Pair;
  for (const char* text : {"name,m,x,y\nStar #2,1,0,0\nB,1,1,0 # C\n", "m;x;y;name\n1;0;0;Star #2\n1;1;0;B # C\n",
                           "name m x y\n\"Star #2\" 1 0 0\nB 1 1 0 #3\n"}) {
    EXPECT_THAT(read(text).bodies.names, testing::ElementsAre(Pair(0, "Star #2"), Pair(1, "B"))) << text;
  }
  EXPECT_THAT(read("m,x,y\n1,0,0\n# 1,2,3\n").notes, testing::Contains(testing::HasSubstr("from line 3 on")));
}

TEST(TextTable, ReadsGroupsOfThousands) {
  for (const char* row : {"1,234;1,000.5;-2,000,000", "1.234;1.000,5;-2.000.000", "1 234;1\u00a0000,5;-2 000 000",
                          "1'234;1'000.5;-2'000'000", "1,234;1000.5;-2e6"}) {
    const Bodies bodies = read(std::string("m;x;y\n") + row).bodies;
    EXPECT_EQ(bodies.mass[0], 1234) << row;
    EXPECT_TRUE(bodies.position[0] == (Vec3{1000.5, -2e6, 0})) << row;
  }
  EXPECT_EQ(read("m,x,y\n\"1,000.5\",1.234,0\n").bodies.position[0].x, 1.234);
  EXPECT_EQ(read("m;x;y\n1.000,5;1,234;0\n").bodies.position[0].x, 1.234);
}

TEST(TextTable, OfSeveralTimesTheLatestCounts) {
  for (const char* text : {"id,time,m,x,y,name\n0,0,1,0,0,A\n0,2.5,1,7,0,A\n5,0,1,1,0,C\n1,0,2,1,0,B\n1,2.5,2,8,0,B\n",
                           "name,m,x,y,t\nA,1,0,0,0\nB,2,1,0,0\nA,1,7,0,2.5\nB,2,8,0,2.5\n",
                           "name m x y\n# t = 0\nA 1 0 0\nB 2 1 0\n# t = 2.5\nA 1 7 0\nB 2 8 0\n"}) {
    const BodyFile file = read(text);
    EXPECT_TRUE(file.bodies == (Bodies{2.5,
                                       {0, 1},
                                       {BodyType::star, BodyType::star},
                                       {1, 2},
                                       {{7, 0, 0}, {8, 0, 0}},
                                       {{}, {}},
                                       {},
                                       {},
                                       {},
                                       {},
                                       {{0, "A"}, {1, "B"}}}))
        << text;
    EXPECT_THAT(file.notes, testing::Contains(testing::HasSubstr("several times")));
  }
}

TEST(TextTable, ReadsPhiGrapeAndMcLuster) {
  const Bodies grape = read("000022\n2\n6.25E-01\n0 3 1 2 3 4 5 6\n1 4 0 0 0 0 0 0\n").bodies;
  EXPECT_EQ(grape.time, 0.625);
  EXPECT_THAT(grape.mass, testing::ElementsAre(3, 4));
  const BodyFile cluster = read(
      "#Mass_[Msun]\tx_[pc]\t\t\ty_[pc]\t\t\tz_[pc]\t\tvx_[km/s]\tvy_[km/s]\tvz_[km/"
      "s]\tMass(t=0)_[Msun]\tZ\t\tV_[mag]\n"
      "0.5\t1\t2\t3\t4\t5\t6\t0.75\t\t0.02\t9\n");
  EXPECT_TRUE(cluster.bodies == (Bodies{0, {0}, {BodyType::star}, {0.5}, {{1, 2, 3}}, {{4, 5, 6}}}));
  EXPECT_NEAR(cluster.gravity, 4.300917e-3, 1e-9);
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
      {"m,x,y\n1,2,3\n#DIV/0!,2,3\n", "t.txt:3: mass is '#DIV/0!'"},
      {"#DIV/0! 0 0 0 0 0 0\n1 0 0 0 0 0 0\n", "t.txt:1: mass is '#DIV/0!'"},
      {"m x y\n1 #WERT! 3\n", "t.txt:2: x is '#WERT!'"},
      {"name m x y\nA 1 2 3\nStar #2 1 2 3\n", "t.txt:3: no value for mass; a '#' starts a comment"},
      {"id,m,x,y\n#1,1,2,3\n", "some rows start as comments do"},
      {"# charge x y z vx vy vz\n1 2 3 4 5 6 7\n", "t.txt:1: the header has no mass column"},
      {"# q1 q2 q3 v1 v2 v3 mass\n1 2 3 4 5 6 7\n", "t.txt:1: this looks like a header"},
      {"# x y z vx vy vz m\n1 2 3 4 5 6 7 8\n", "8 values, but the table has 7 columns"},
      {"t,m,x,y\n0,1,0,0\n0,1,1,0\n0,1,2,0\n1,2,0,0\n1,1,1,0\n", "column 't' holds several times"},
      {"1 0\n1 0 0 0 0 0 0\n1 1\n1 0 0 0 0 0 0\n", "t.txt:3: the table goes on with another time"},
      {"# position velocity mass\n1 2 3 4 5 6 7\n", "t.txt:1: this looks like a header"},
      {"m\tx\t\ty\ta\tb\tc\n1\t2\t3\t4\t5\n", "t.txt:2: its tabs do not line up"},
      {"id,t,m,x,y\n0,5,1,0,0\n0,#N/A,1,0,0\n", "t.txt:3: column 't' holds several times, but not all are numbers"},
      {"m;x;y\n1,000.5;1.000,5;3\n", "decimal comma"},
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
    std::string text = *rc::gen::element<std::string>(
        "id,m,x,y,z,vx,vy,vz\n1,\"2\",3,4,5,6,7,8\n2,1,0,0,0,0,0,0\n", "2\n1e3\n1 2 3 4 5 a\n1 2 3 4 5 b\n",
        "1 0\n1 2 3 4 5 6 7\n", "#t\t\tm[kg]\tx\ty_au\n#s kg km * s**-1\n0\t1\t\t2\t3\n1\t1,000.5\t2\t3\n");
    for (int edits = any_between(1, 6); edits > 0; --edits) {
      text[any_between<std::size_t>(0, text.size() - 1)] =
          *rc::gen::elementOf(std::string("\"',;|#%-+.eE019 \t\n\rxn[\xff"));
    }
    try {
      const Bodies bodies = read(text).bodies;
      RC_ASSERT(bodies.size() > 0U && global_mass(bodies) >= 0 && is_finite(global_centre_of_mass(bodies)));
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
  EXPECT_TRUE(read_file(folder / "b.csv").starts_with("id,type,mass,x,y,z,vx,vy,vz"));
}

}  // namespace
}  // namespace virial::test
