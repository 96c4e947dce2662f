#include "sim/sky/stored_state.hpp"

#include "sim/core/axes.hpp"
#include "sim/sky/solar_system.hpp"

namespace virial {
namespace {

struct Stored {
  BodyKind kind;
  double gm;       // with its moons, but for the Earth's
  double equator;  // km
  double polar;
  double j2;
  double right_ascension;  // of the north pole
  double declination;
  double turning;  // degrees in a day
  Vec3 position;
  Vec3 velocity;
};

// Masses and states are from JPL's DE440 (Park et al. 2021), and radii, poles and days from the IAU's report (Archinal
// et al. 2018). The Moon's pole is its mean one.
//
// DE440 also has the Kuiper belt and the Earth's tides. To make up for those, the states of Uranus, Neptune and the
// Moon are least-squares fits to its positions in every half year from 1800 to 2200, under our forces.
// clang-format off
constexpr std::array<Stored, kEphemerisNames.size()> kStored{{
    {BodyKind::star, 2.9591220828411956e-04, 695700, 695700, 0, 286.13, 63.87, 14.1844,  // Sun
     {-0.007137179161607904, -0.0027959974955676114, 0.0002062985061910257},
     {5.378460339618783e-06, -7.4069162079735155e-06, -9.434293432137483e-08}},
    {BodyKind::planet, 4.9125001948893182e-11, 2440.53, 2438.26, 0, 281.0103, 61.4155, 6.1385108,  // Mercury
     {-0.1372307845370601, -0.4500836156309239, -0.024392008451860764},
     {0.021371774128355784, -0.006455396660044872, -0.0024879577577714826}},
    {BodyKind::planet, 7.2434523326441187e-10, 6051.8, 6051.8, 0, 272.76, 67.16, -1.4813688,  // Venus
     {-0.7254394755069968, -0.03545030569537367, 0.04122048053303723},
     {0.0008034959761149406, -0.020302625618441778, -0.0003235458586621562}},
    {BodyKind::planet, 8.8876924467071022e-10, 6378.1366, 6356.7519, 0.0010826254, 0, 90, 360.9856235,  // Earth
     {-0.18427227833829263, 0.9644456889432296, 0.00020221317185730036},
     {-0.01720224658138891, -0.003166188994326405, 1.072174743372511e-08}},
    {BodyKind::planet, 9.5495488297258119e-11, 3396.19, 3376.2, 0.0019566, 317.681, 52.887, 350.891982,  // Mars
     {1.3835787425846793, -0.01621231564790753, -0.034261364269663225},
     {0.0006768779813732038, 0.015179841174942322, 0.0003015574196696522}},
    {BodyKind::planet, 2.8253458252257917e-07, 71492, 66854, 0.0146965, 268.0566, 64.4953, 870.536,  // Jupiter
     {3.994039981964449, 2.9357801094705347, -0.10157897812755311},
     {-0.004562935066413099, 0.006435799094013334, 7.54851773234229e-05}},
    {BodyKind::planet, 8.4597059933762903e-08, 60268, 54364, 0.0162906, 40.589, 83.537, 810.7939024,  // Saturn
     {6.399271680371201, 6.567193619416988, -0.36887012773866235},
     {-0.004286973413503631, 0.00388290878180689, 0.00010285350646465937}},
    {BodyKind::planet, 1.2920265649682399e-08, 25559, 24973, 0.0035107, 257.311, -15.175, -501.1600928,  // Uranus
     {14.424719436937066, -13.737117493002762, -0.2379353926201076},
     {0.0026834840592937226, 0.0026652889846754, -2.4866404864741466e-05}},
    {BodyKind::planet, 1.5243573478851939e-08, 24764, 24341, 0.0035363, 299.334, 42.95, 541.1397757,  // Neptune
     {16.804910276241102, -24.994558854125703, 0.12742909141155823},
     {0.002584652721857547, 0.0017694939502849814, -9.600395855053964e-05}},
    {BodyKind::moon, 1.0931894624024351e-11, 1737.4, 1737.4, 0, 269.9949, 66.5392, 13.17635815,  // Moon
     {-0.18622156789090114, 0.9626075898757792, 0.00044467548718486407},
     {-0.01683057832622185, -0.0035883730196847635, -6.641057935190956e-06}},
    {BodyKind::dwarf_planet, 2.1750964648933581e-12, 1188.3, 1188.3, 0, 132.993, -6.163, 56.3625225,  // Pluto
     {-9.882489409085188, -27.961592623685924, 5.85065221499273},
     {0.003034129306353884, -0.001545193083508789, -0.0007122969936787858}},
}};
// clang-format on

// DE440's barycentre has those bodies in it too. This keeps the Sun within 4 km of its place from 1950 to 2050.
constexpr Vec3 kDrift{-9.7e-13, -7.26e-12, 7.5e-13};

}  // namespace

Bodies stored_solar_system() {
  Bodies bodies;
  for (const Stored& body : kStored) {
    const Vec3 north = to_ecliptic(direction_at(body.right_ascension, body.declination));
    bodies.names[bodies.size()] = kEphemerisNames.at(bodies.size());
    bodies.globes[bodies.size()] = {body.equator * kKilometre,
                                    body.kind,
                                    {1 - body.polar / body.equator, body.j2, std::copysign(1.0, body.turning) * north,
                                     360 / std::abs(body.turning)}};
    bodies.add(body.gm / kSolarGravity, body.position, body.velocity + kDrift);
  }
  return bodies;
}

}  // namespace virial
