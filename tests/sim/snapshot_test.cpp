// The binary formats.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "common/errors.hpp"
#include "sim/io/binary_file.hpp"
#include "sim/io/formats.hpp"
#include "sim/io/hdf5_file.hpp"
#include "sim/scene/scene.hpp"
#include "tests/support/program.hpp"
#include "tests/support/property.hpp"
#include "tests/support/systems.hpp"

namespace virial::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void expect_refusal(const std::string& path, const std::string& cause) {
  EXPECT_THAT([&] { read_body_file(path); }, testing::ThrowsMessage<Error>(HasSubstr(cause)));
}

/// A halo body with its mass in the table, and a star with its own. Values count up from `base`.
template <class Real, class Id>
std::string gadget_file(std::endian order, bool labelled, int parts = 1, int base = 0) {
  Bytes file{.order = order};
  const auto block = [&](const std::string& payload) {
    file.append<std::uint32_t>(payload.size());
    file.data += payload;
    file.append<std::uint32_t>(payload.size());
  };
  const auto named = [&](const std::string& label, const auto&... values) {
    Bytes payload{.order = order};
    (payload.append(values), ...);
    if (label == "HEAD") payload.data.resize(256);
    if (labelled) block(label + "....");
    block(payload.data);
  };
  named("HEAD", 0, 1, 0, 0, 1, 0, 0.0, 2.5, 0.0, 0.0, 0.0, 0.0, 0.75, 0.0, 0, 0, 0, 0, 0, 0, 0, 0, 0, parts);
  const auto real = [base](int value) { return static_cast<Real>(base + value); };
  named("POS ", real(1), real(2), real(3), real(4), real(5), real(6));
  if (labelled) named("ODD ", 1, 2, 3);
  named("VEL ", real(7), real(8), real(9), real(10), real(11), real(12));
  named("ID  ", static_cast<Id>(base + 20), static_cast<Id>(base + 10));
  named("MASS", real(13));
  return file.data;
}

TEST(Gadget, ReadsBothFormatsByteOrdersAndWidths) {
  const TemporaryFolder folder;
  const Bodies expected{
      0.75, {20, 10}, {BodyType::halo, BodyType::star}, {2.5, 13}, {{1, 2, 3}, {4, 5, 6}}, {{7, 8, 9}, {10, 11, 12}}};
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    for (const bool labelled : {false, true}) {
      EXPECT_TRUE(read_body_file(folder.write("a", gadget_file<float, std::uint64_t>(order, labelled))).bodies ==
                  expected);
      EXPECT_TRUE(read_body_file(folder.write("b", gadget_file<double, std::uint32_t>(order, labelled))).bodies ==
                  expected);
    }
  }
}

TEST(Gadget, AnyPartOpensTheWholeSnapshot) {
  const TemporaryFolder folder;
  const std::string second = folder.write("snap.1", gadget_file<float, int>(std::endian::little, false, 2, 100));
  expect_refusal(second, "snap.0: this part of a snapshot in 2 files is missing");
  const std::string first = folder.write("snap.0", gadget_file<float, int>(std::endian::little, false, 2));
  for (const std::string& part : {first, second})
    EXPECT_THAT(read_body_file(part).bodies.id, ElementsAre(20, 10, 120, 110));
}

/// Blocks in the machine's byte order, without labels.
class GadgetBlocks {
 public:
  template <class... Values>
  GadgetBlocks& add(std::size_t least_bytes, Values... values) {
    Bytes payload;
    (payload.append(values), ...);
    payload.data.resize(std::max(least_bytes, payload.data.size()));
    bytes_.append<std::uint32_t>(payload.data.size());
    bytes_.data += payload.data;
    bytes_.append<std::uint32_t>(payload.data.size());
    return *this;
  }
  GadgetBlocks& add_two_bodies() { return add(0, 1.F, 2.F, 3.F, 4.F, 5.F, 6.F).add(24).add(0, 20, 10); }
  [[nodiscard]] const std::string& data() const { return bytes_.data; }

 private:
  Bytes bytes_;
};

TEST(Gadget, ReadsGadget4sHeader) {
  const TemporaryFolder folder;
  GadgetBlocks blocks;
  blocks.add(24 * 3 + 48, 0LL, 1LL, 1LL, 0LL, 2LL, 2LL, 0.0, 2.5, 0.0, 0.75, 0.0, 0.0, 1).add_two_bodies().add(0, 13.F);
  const BodyFile file = read_body_file(folder.write("a", blocks.data()));
  EXPECT_TRUE(file.bodies ==
              (Bodies{0.75, {20, 10}, {BodyType::halo, BodyType::disc}, {2.5, 13}, {{1, 2, 3}, {4, 5, 6}}, {{}, {}}}));
  EXPECT_THAT(file.notes, testing::Contains(HasSubstr("2 of the 4 bodies")));
}

TEST(Gadget, TellsAMassBlockOfAllTypesFromOneOfDoubles) {
  const TemporaryFolder folder;
  const auto masses = [&](auto... listed) {
    GadgetBlocks blocks;
    blocks.add(256, 0, 1, 0, 0, 1, 0, 0.0, 2.5).add_two_bodies().add(0, listed...);
    return read_body_file(folder.write("a", blocks.data())).bodies.mass;
  };
  EXPECT_THAT(masses(2.5F, 13.F), ElementsAre(2.5, 13));
  EXPECT_THAT(masses(2.5, 13.0), ElementsAre(2.5, 13));
  EXPECT_THAT(masses(13.1), ElementsAre(2.5, 13.1));
  EXPECT_THAT([&] { masses(0.F, 13.F); }, testing::ThrowsMessage<Error>(HasSubstr("mass block may hold")));
}

TEST(Gadget, TheMeanDensityTellsMegaparsecsFromKiloparsecs) {
  const TemporaryFolder folder;
  for (const auto& [box, length, gravity] : {std::tuple(50.0, "Mpc/h", 43.0071), {5e4, "kpc/h", 43007.1}}) {
    GadgetBlocks blocks;
    blocks.add(256, 0, 2, 0LL, 0LL, 0.0, 5.2e5, 0LL, 0LL, 0LL, 0LL, 1.0, 0.0, 0LL, 0LL, 0LL, 0LL, 0, 1, box, 0.3, 0.7,
               0.7);
    const BodyFile file = read_body_file(folder.write("a", blocks.add_two_bodies().data()));
    EXPECT_TRUE(file.cosmological);
    EXPECT_EQ(file.units.length, length);
    EXPECT_EQ(file.units.cosmic.hubble, 0.7);
    EXPECT_DOUBLE_EQ(file.gravity, gravity);
  }
}

TEST(Gadget, AFolderOrABaseNameOpensItsParts) {
  const TemporaryFolder folder;
  for (const int part : {0, 1})
    static_cast<void>(folder.write(part == 0 ? "snap_7.0" : "snap_7.1",
                                   gadget_file<float, int>(std::endian::big, true, 2, 100 * part)));
  static_cast<void>(folder.write("notes.txt", "none"));
  for (const std::string& name : {folder.path().string(), folder / "snap_7"})
    EXPECT_THAT(load_scene({.source = name}).bodies.id, ElementsAre(20, 10, 120, 110));
  std::filesystem::remove(folder / "snap_7.0");
  expect_refusal(folder.path().string(), "snap_7.0: this part of a snapshot in 2 files is missing");
}

TEST(Tipsy, ReadsPositionsAndVelocitiesInDoublePrecision) {
  const TemporaryFolder folder;
  const auto read = [&](auto... record) {
    Bytes file{.order = std::endian::big};
    file.append(2.0);
    for (const int word : {1, 3, 1, 0, 0, 0}) file.append(word);
    (file.append(record), ...);
    for (const float value : {1.F, 1e4F, 0.25F, 0.F, -1.F}) file.append(value);
    return read_body_file(folder.write("a", file.data));
  };
  Bodies expected{2, {0}, {BodyType::gas}, {5}, {{0.1, 2, 3}}, {{4, 5, 6}}};
  expected.softening = {0.25};
  expected.gas = {{1e4}};
  for (const BodyFile& file : {read(5.F, 0.1, 2.0, 3.0, 4.F, 5.F, 6.F), read(5.F, 0.1, 2.0, 3.0, 4.0, 5.0, 6.0)}) {
    EXPECT_TRUE(file.bodies == expected);
    EXPECT_EQ(file.softening, 0.25);
  }
}

TEST(Tipsy, ReadsNativeFilesWithBonsaisIds) {
  const TemporaryFolder folder;
  Bytes file{.order = std::endian::little};
  file.append(2.0);
  for (const int word : {1, 3, 0, 1, 0}) file.append(word);
  for (const float value : {5.F, 1.F, 2.F, 3.F, 4.F, 5.F, 6.F}) file.append(value);
  Bytes newer = file;
  file.append(0.25F);
  file.append(200000007);
  const BodyFile older = read_body_file(folder.write("old", file.data));
  Bodies expected{2, {200000007}, {BodyType::halo}, {5}, {{1, 2, 3}}, {{4, 5, 6}}};
  expected.softening = {0.25};
  EXPECT_TRUE(older.bodies == expected);
  EXPECT_EQ(older.softening, 0.25);
  newer.append(std::uint64_t{4'000'000'000'000'000'009});
  EXPECT_EQ(read_body_file(folder.write("new", newer.data)).bodies.id[0], 4'000'000'000'000'000'009);
}

TEST(Tipsy, WritesFloat32ByFamily) {
  const TemporaryFolder folder;
  Bodies bodies = random_cloud(4);
  bodies.type = {BodyType::gas, BodyType::halo, BodyType::disc, BodyType::black_hole};
  write_snapshot(folder / "a.tipsy", bodies, {.physics = {.gravity = {.softening = 0.5}}});
  EXPECT_EQ(read_file(folder / "a.tipsy").size(), 32 + 4 * (12 + 9 + 2 * 11));
  const BodyFile file = read_body_file(folder / "a.tipsy");
  EXPECT_LT(largest_difference(file.bodies.velocity, bodies.velocity), 1e-7);
  EXPECT_EQ(file.softening, 0.5);
}

TEST(BinaryFiles, EveryTruncationIsRefusedAndNoDamageCrashes) {
  const TemporaryFolder folder;
  write_snapshot(folder / "a.tipsy", random_cloud(3), {});
  const std::vector<std::string> files{gadget_file<float, int>(std::endian::big, false),
                                       gadget_file<double, int>(std::endian::little, true),
                                       read_file(folder / "a.tipsy")};
  for (const std::string& whole : files) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      if (whole == files.back() && size == whole.size() - 4) continue;  // a valid Tipsy file without padding
      EXPECT_THROW(read_body_file(folder.write("cut", whole.substr(0, size))), Error) << size;
    }
  }
  check_property(3000, [&] {
    std::string bytes = *rc::gen::elementOf(files);
    for (int edits = any_between(1, 4); edits > 0; --edits)
      bytes[any_between<std::size_t>(0, bytes.size() - 1)] = static_cast<char>(any_between(0, 255));
    try {
      RC_ASSERT(read_body_file(folder.write("bad", bytes)).bodies.size() <= 3U);
    } catch (const Error& error) {
      RC_ASSERT(std::string_view(error.what()).starts_with(folder.path().string()));
    }
  });
}

TEST(Hdf5, ReadsAnotherCodesLayoutAndRefusesWhatItCannot) {
  const TemporaryFolder folder;
  const auto write = [&](const std::string& name, const auto& change) {
    Hdf5File file(folder / name, Hdf5File::Mode::create, name);
    for (const char* group : {"Header", "PartType0", "PartType1"}) file.add_group(group);
    file.set("Header", "MassTable", std::array{0.0, 4.0}, H5T_NATIVE_FLOAT);
    file.set("Header", "UnitLength_in_cm", std::array{100.0}, H5T_NATIVE_DOUBLE);
    file.set("Header", "UnitMass_in_g", std::array{1000.0}, H5T_NATIVE_DOUBLE);
    file.set("Header", "UnitVelocity_in_cm_per_s", std::array{100.0}, H5T_NATIVE_DOUBLE);
    file.write("PartType1/Coordinates", H5T_NATIVE_FLOAT, std::array{1.F, 2.F, 3.F}.data(), 1, 3);
    change(file);
    return folder / name;
  };
  const BodyFile file = read_body_file(write("si", [](Hdf5File& f) {
    f.write("PartType1/Velocities", H5T_NATIVE_INT, std::array{4, 5, 6}.data(), 1, 3);
    f.add_group("Parameters");
    f.set("Parameters", "SofteningClassOfPartType1", std::array{2.0}, H5T_NATIVE_INT);
    f.set("Parameters", "SofteningComovingClass2", std::array{0.75}, H5T_NATIVE_DOUBLE);
  }));
  EXPECT_TRUE(file.bodies == (Bodies{0, {0}, {BodyType::halo}, {4}, {{1, 2, 3}}, {{4, 5, 6}}}));
  EXPECT_DOUBLE_EQ(file.gravity, 6.6743e-11);
  EXPECT_EQ(file.softening, 0.75);
  expect_refusal(write("still", [](Hdf5File&) {}), "cannot find PartType1/Velocities");
  expect_refusal(write("newer",
                       [](Hdf5File& f) {
                         f.add_group("Virial");
                         f.set("Virial", "FormatVersion", std::array{4.0}, H5T_NATIVE_INT);
                       }),
                 "format version is 4");
  expect_refusal(folder.write("cut", read_file(folder / "si").substr(0, 1500)), "cut short");
  expect_refusal(folder.write("paper.h5", "%PDF-1.4\n"), "a PDF document");
}

TEST(BodyFiles, OnlyRepeatedIdsAreReplaced) {
  for (const std::uint64_t far : {std::uint64_t{9}, ~std::uint64_t{0}}) {
    Bodies unique{.id = {5, far, 0}};
    Bodies repeated{.id = {far, 5, far}};
    make_ids_unique(unique);
    make_ids_unique(repeated);
    EXPECT_THAT(unique.id, ElementsAre(5, far, 0));
    EXPECT_THAT(repeated.id, ElementsAre(0, 1, 2));
  }
}

TEST(Hdf5, KeepsUnitsNamesAndLineage) {
  const TemporaryFolder folder;
  Bodies bodies = random_cloud(3);
  bodies.type[1] = BodyType::gas;
  bodies.lineage = {{0, 7}, {1, 0}, {2, 200}};
  bodies.names = {{0, "α Centauri A"}, {1, " 2 spaces"}};
  write_snapshot(folder / "a.hdf5", bodies, {.steps = 12, .units = {"pc", "Myr", "Msun"}});
  const BodyFile file = read_body_file(folder / "a.hdf5");
  EXPECT_TRUE(file.bodies == bodies);
  EXPECT_EQ(file.units, (Units{"pc", "Myr", "Msun"}));
  EXPECT_EQ(file.saved.value_or(SavedRun()).steps, 12);
}

TEST(Hdf5, H5pyAndYtReadOurSnapshots) {
  const std::string python = python_path();
  if (!python_has("h5py, yt")) GTEST_SKIP() << "needs h5py and yt";
  const TemporaryFolder folder;
  const Bodies bodies{1.5,
                      {7, 8, 9},
                      {BodyType::star, BodyType::halo, BodyType::star},
                      {0.1, 2, 3},
                      {{1, -2, 3}, {4, 5, 6}, {-7, 8, 0.3}},
                      {{0.1, 0, 0}, {0, 2, 0}, {0, 0, -3}}};
  write_snapshot(folder / "s.hdf5", bodies, {});
  const Outcome outcome = run_program({python, "-c", R"(
import sys, h5py, yt
with h5py.File(sys.argv[1]) as f:
    print(f["Header"].attrs["Time"][0], f["Header"].attrs["NumPart_Total"].tolist(), f["PartType4/Coordinates"][1].tolist())
data = yt.load(sys.argv[1], bounding_box=[[-10, 10]] * 3).all_data()
print(*(data["PartType4", name].d.tolist() for name in ("ParticleIDs", "Masses", "particle_position_y", "particle_velocity_z")))
)",
                                       folder / "s.hdf5"});
  EXPECT_EQ(outcome.out, "1.5 [0, 1, 0, 0, 2, 0] [-7.0, 8.0, 0.3]\n[7.0, 9.0] [0.1, 3.0] [-2.0, 8.0] [0.0, -3.0]\n")
      << outcome.err;
}

TEST(RealFiles, GiveTheirKnownTotals) {
  const auto list = real_input("expected.json");
  if (!list) GTEST_SKIP() << "VIRIAL_TEST_DATA is not set";
  const auto files = nlohmann::json::parse(read_file(list.value_or("")));
  EXPECT_FALSE(files.empty());
  for (const auto& file : files.items()) {
    SCOPED_TRACE(file.key());
    const std::string path = real_input(file.key()).value_or("");
    const nlohmann::json& expected = file.value();
    if (!expected.contains("bodies")) {
      expect_refusal(path, "PDF");
      continue;
    }
    const Bodies bodies = load_scene({.source = path}).bodies;
    const Vec3 centre{expected["centre_of_mass"][0], expected["centre_of_mass"][1], expected["centre_of_mass"][2]};
    EXPECT_EQ(bodies.size(), expected["bodies"]);
    EXPECT_NEAR(global_mass(bodies) / expected["mass"].get<double>(), 1, 1e-11);
    EXPECT_LT(norm(global_centre_of_mass(bodies) - centre), 1e-11 * (1 + norm(centre)));
  }
}

using Snapshot = OnEveryDevice;

TEST_P(Snapshot, AResumedRunIsBitIdentical) {
  const TemporaryFolder folder;
  for (const auto& [solver, integrator] : {std::pair(Solver::direct, Integrator::yoshida4),
                                           {Solver::fmm, Integrator::leapfrog},
                                           {Solver::direct, Integrator::adaptive}}) {
    Bodies bodies = random_cloud(integrator == Integrator::adaptive ? 9 : 2000);
    for (std::size_t i = 0; i < bodies.size(); ++i) bodies.type[i] = static_cast<BodyType>(i % kBodyTypes);
    Simulation whole(bodies, {{2, 0.03, {solver, Precision::float32, Accuracy::high}}, 0.01, integrator}, device());
    for (int step = 0; step < 7; ++step) whole.step();
    write_snapshot(folder / "run.hdf5", whole.bodies(), whole.saved());
    const Scene scene = load_scene({.source = folder / "run.hdf5"});
    Simulation resumed(scene.bodies, scene.info.physics, device(), 0, scene.saved);
    for (int step = 0; step < 7; ++step) {
      whole.step();
      resumed.step();
    }
    EXPECT_TRUE(resumed.bodies() == whole.bodies()) << name_of(integrator);
  }
}

VIRIAL_ON_EVERY_DEVICE(Snapshot);

}  // namespace
}  // namespace virial::test
