// Rows of orbits into bodies. All counts in AU, days and solar masses.
#pragma once

#include <deque>
#include <variant>

#include "sim/core/elements.hpp"
#include "sim/io/body_file.hpp"
#include "sim/io/catalogues/table.hpp"
#include "sim/sky/solar_system.hpp"

namespace virial::catalogues {

/// Centres besides the bodies of the ephemeris.
inline constexpr std::size_t kSolarBarycentre = kEphemerisNames.size();
inline constexpr std::size_t kEarthMoonBarycentre = kSolarBarycentre + 1;

struct State {
  Vec3 position;
  Vec3 velocity;
};

struct Orbiter {
  std::string name;
  std::variant<State, Elements> orbit;  ///< a pericentre_time is a date, if there is an epoch
  std::optional<double> epoch;
  double mass = 0;
  double radius = 0;
  double period = 0;  ///< if it is given in place of the semi-major axis
  std::size_t centre = kSun;
  BodyKind kind = BodyKind::asteroid;
  bool is_epoch_stated = true;  ///< or else it is the time of a pericentre, which may be far ahead

  /// `gm` is G times the two masses. With a `date`, it has followed its conic from its epoch.
  [[nodiscard]] State state(double gm, std::optional<double> date = {}) const;
};

/// As many as a machine can hold.
class Orbiters {
 public:
  Orbiters(std::string name, std::string format) : name_(std::move(name)), format_(std::move(format)) {}

  /// Throws BadRow for elements that describe no orbit.
  void add(Orbiter row);
  [[nodiscard]] std::size_t size() const { return rows_.size(); }

  /// The selection's, or else the latest epoch; unset if the rows have none.
  [[nodiscard]] std::optional<double> date_for(const Selection& selection) const;
  /// Of the rows that have one name, the one nearest to that date.
  void drop_other_epochs(const Selection& selection);

  /// They all have epochs, and are carried to the date. The Sun, the planets and the Moon come after them.
  BodyFile among_planets(const Selection& selection) &&;
  /// They go round `star`, and round those before them that are its companions inside their orbits. It is the first
  /// body; or, if it is not given, it is the Sun and the last.
  BodyFile about_star(const std::optional<Orbiter>& star, const Selection& selection) &&;

  Tally tally;

 private:
  [[nodiscard]] BodyFile finish(Bodies bodies, std::optional<double> date, std::size_t kept) const;

  std::string name_;
  std::string format_;
  std::deque<Orbiter> rows_;
  std::size_t most_rows_ = most_readable_bodies() / 2;
  std::vector<std::string> notes_;
};

/// For a body whose phase is not known: successive ones are a golden angle apart, so that none start together.
inline double spread_angle(std::size_t row) { return std::fmod(137.50776405003785 * static_cast<double>(row), 360); }

/// As "1P/Halley", "C/2020 F3" or "Hale-Bopp (C/1995 O1)".
bool is_comet_name(std::string_view name);

/// The body of the ephemeris that a catalogue means by a name like "Mars", "Mars Barycenter (4)" or "(134340) Pluto".
std::optional<std::size_t> known_body(std::string_view name);

}  // namespace virial::catalogues
