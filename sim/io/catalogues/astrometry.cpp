// Stars by their places on the sky, parallaxes and motions, as Gaia's archive and VizieR give them out.

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <charconv>

#include "sim/io/catalogues/readers.hpp"
#include "sim/sky/galactic.hpp"

namespace virial::catalogues {
namespace {

constexpr std::string_view kAscension = "ra raicrs raj2000 rightascension";
constexpr std::string_view kDeclination = "dec deicrs dej2000 decj2000 de declination";
constexpr std::string_view kParallax = "parallax plx";
constexpr std::string_view kDistance = "distance dist rmedgeo";

/// On the main sequence, by the absolute G magnitude (after Pecaut and Mamajek 2013).
double mass_by_light(double magnitude, std::optional<double> colour) {
  constexpr std::array<std::pair<double, double>, 12> kSequence{{{-3.5, 15},
                                                                 {-1.2, 5.4},
                                                                 {1, 2.2},
                                                                 {2.5, 1.6},
                                                                 {4.65, 1},
                                                                 {6.9, 0.7},
                                                                 {8.2, 0.57},
                                                                 {9.3, 0.44},
                                                                 {11.2, 0.23},
                                                                 {12.4, 0.16},
                                                                 {14.3, 0.1},
                                                                 {16, 0.08}}};
  constexpr double kWhiteDwarf = 0.6;
  if (colour && magnitude > 10 + 2.6 * *colour) return kWhiteDwarf;
  const auto* after = std::ranges::upper_bound(kSequence.begin() + 1, kSequence.end() - 1, magnitude, {},
                                               &std::pair<double, double>::first);
  const auto& [brighter, heavier] = *(after - 1);
  return heavier *
         std::pow(after->second / heavier, std::clamp((magnitude - brighter) / (after->first - brighter), 0.0, 1.0));
}

/// Of those that are fully known, axis by axis.
std::optional<Vec3> median_of(std::vector<Vec3> velocities) {
  if (velocities.empty()) return std::nullopt;
  Vec3 median;
  const auto middle = velocities.begin() + std::ssize(velocities) / 2;
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::nth_element(velocities, middle, {}, [&](const Vec3& velocity) { return velocity[axis]; });
    median[axis] = (*middle)[axis];
  }
  return median;
}

class StarReader {
 public:
  explicit StarReader(Table& table) : table_(table) {}

  BodyFile read() && {
    tally_.read_rows(table_, [&] { read_row(); });
    complete_velocities();
    const Units units =
        Units::of(parse_unit("pc").value_or(Measure()), parse_unit("km/s").value_or(Measure()), parse_unit("Msun"));
    BodyFile file{.format = "astrometry in " + table_.format,
                  .gravity = units.gravity().value_or(1),
                  .units = units,
                  .catalogue = {.is_galactic = true},
                  .notes = tally_.notes(table_.name(), bodies_.size())};
    file.bodies = std::move(bodies_);
    check_bodies(table_.name(), file);
    return file;
  }

 private:
  struct Gaps {
    bool is_radial = false;
    bool is_sideways = false;
  };

  [[nodiscard]] double read_distance() const {
    const std::optional<double> parallax = table_.number(parallax_);
    if (parallax > 0) return 1000 / *parallax;
    if (const std::optional<double> distance = table_.number(distance_); distance > 0) return *distance;
    throw BadRow{parallax ? "the parallax is negative or zero" : "there is no parallax"};
  }

  double read_mass(double distance) {
    if (const std::optional<double> mass = table_.number(mass_); mass > 0) return *mass;
    const std::optional<double> magnitude = table_.number(magnitude_);
    std::optional<double> colour = table_.number(colour_);
    if (const auto blue = table_.number(blue_), red = table_.number(red_); blue && red) colour = *blue - *red;
    tally_.assume(magnitude ? "stars have no mass, and get that of a dwarf as bright"
                            : "stars have neither a mass nor a magnitude, and get 0.5 Msun");
    return magnitude ? mass_by_light(*magnitude - 5 * std::log10(distance / 10), colour) : 0.5;
  }

  void read_row() {
    constexpr double kSpeedAtParsec = 4.740470463533348e-3;  // km/s, of a mas in a year
    const std::optional<double> ascension = table_.number(ascension_);
    const std::optional<double> declination = table_.number(declination_);
    if (!ascension || !declination || std::abs(*declination) > 90) throw BadRow{"there is no place on the sky"};
    const double distance = read_distance();
    const std::optional<double> east = table_.number(east_);
    const std::optional<double> north = table_.number(north_);
    const std::optional<double> radial = table_.number(radial_);
    const Vec3 outward = direction_at(*ascension, *declination);
    Vec3 velocity = radial.value_or(0) * outward;
    if (east && north) {
      velocity += kSpeedAtParsec * distance *
                  (*east * direction_at(*ascension + 90, 0) + *north * direction_at(*ascension, *declination + 90));
    }
    if (!is_finite(velocity + distance * outward)) throw BadRow{"a value is too large"};
    if (bodies_.size() == most_bodies_)
      table_.fail(fmt::format("more than the {} stars that can be read here", most_bodies_));
    bodies_.add(read_mass(distance), to_galactic(distance * outward), to_galactic(velocity));
    gaps_.push_back({!radial, !(east && north)});
    const std::string id = table_.text(id_);
    std::from_chars(id.data(), id.data() + id.size(), bodies_.id.back());
    if (const std::string name = table_.text(name_); !name.empty())
      bodies_.names.emplace_hint(bodies_.names.end(), bodies_.size() - 1, shorten_name(name));
  }

  /// The one velocity that best gives all proper motions, as in the moving-cluster method. Where they say little of it,
  /// it tends to the local standard of rest.
  [[nodiscard]] Vec3 fit_to_proper_motions() const {
    constexpr double kFieldVariance = 900;  // of a star's velocity along one axis, in (km/s)^2
    const auto as_column = [](const Vec3& v) { return Eigen::Vector3d(v.x, v.y, v.z); };
    Eigen::Vector3d best = -as_column(kSolarMotion);
    for (int round = 0; round < 3; ++round) {
      Eigen::Matrix3d normal = Eigen::Matrix3d::Zero();
      Eigen::Vector3d sum = Eigen::Vector3d::Zero();
      double scatter = kFieldVariance;
      for (std::size_t i = 0; i < gaps_.size(); ++i) {
        if (gaps_[i].is_sideways) continue;
        const Eigen::Vector3d outward = as_column(bodies_.position[i]).normalized();
        const Eigen::Matrix3d across = Eigen::Matrix3d::Identity() - outward * outward.transpose();
        normal += across;
        sum += across * as_column(bodies_.velocity[i]);
        scatter += (across * (as_column(bodies_.velocity[i]) - best)).squaredNorm();
      }
      const double weight = scatter / (1 + normal.trace()) / kFieldVariance;
      best = (normal + weight * Eigen::Matrix3d::Identity()).ldlt().solve(sum - weight * as_column(kSolarMotion));
    }
    return {best.x(), best.y(), best.z()};
  }

  /// With zeros, a cluster would fly apart.
  void complete_velocities() {
    std::vector<Vec3> whole;
    for (std::size_t i = 0; i < gaps_.size(); ++i) {
      if (!gaps_[i].is_radial && !gaps_[i].is_sideways) whole.push_back(bodies_.velocity[i]);
    }
    const std::optional<Vec3> median = median_of(std::move(whole));
    const Vec3 usual = median ? *median : fit_to_proper_motions();
    const char* source = median ? "the others' median velocity" : "the velocity that best fits the proper motions";
    for (std::size_t i = 0; i < gaps_.size(); ++i) {
      const Vec3 outward = bodies_.position[i] / norm(bodies_.position[i]);
      const Vec3 radial = dot(usual, outward) * outward;
      if (gaps_[i].is_radial) {
        bodies_.velocity[i] += radial;
        tally_.assume(fmt::format("stars have no radial velocity, and get that of {}", source));
      }
      if (gaps_[i].is_sideways) {
        bodies_.velocity[i] += usual - radial;
        tally_.assume(fmt::format("stars have no proper motion, and get that of {}", source));
      }
    }
  }

  Table& table_;
  Tally tally_;
  Bodies bodies_;
  std::vector<Gaps> gaps_;
  std::size_t most_bodies_ = most_readable_bodies();
  Column id_ = table_.column("sourceid source");
  Column name_ = table_.column("name");
  Column ascension_ = table_.column(kAscension, "deg");
  Column declination_ = table_.column(kDeclination, "deg");
  Column parallax_ = table_.column(kParallax, "mas");
  Column distance_ = table_.column(kDistance, "pc");
  Column east_ = table_.column("pmra pmracosdec", "mas/yr");
  Column north_ = table_.column("pmdec pmde", "mas/yr");
  Column radial_ = table_.column("radialvelocity rv dr2radialvelocity rvdr2", "km/s");
  Column mass_ = table_.column("mass massflame", "Msun");
  Column magnitude_ = table_.column("photgmeanmag gmag");
  Column colour_ = table_.column("bprp");
  Column blue_ = table_.column("photbpmeanmag bpmag");
  Column red_ = table_.column("photrpmeanmag rpmag");
};

}  // namespace

bool has_astrometry(const Header& header) {
  return find_heading(header, kAscension) && find_heading(header, kDeclination) &&
         (find_heading(header, kParallax) || find_heading(header, kDistance));
}

BodyFile read_astrometry(Table& table, const Selection& /*selection*/) { return StarReader(table).read(); }

}  // namespace virial::catalogues
