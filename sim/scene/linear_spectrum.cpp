#include <fmt/format.h>

#include <fstream>
#include <numbers>

#include "sim/core/numbers.hpp"
#include "sim/io/text_fields.hpp"
#include "sim/io/text_lines.hpp"
#include "sim/scene/cosmology.hpp"
#include "sim/scene/table.hpp"

namespace virial {
namespace {

using std::pow;

/// Eisenstein and Hu (1998), equations 2 to 24, for k in 1/Mpc.
double transfer(const Cosmology& cosmology, double k) {
  constexpr double kTheta2 = 2.7255 / 2.7 * (2.7255 / 2.7);
  const double matter = cosmology.matter * cosmology.hubble * cosmology.hubble;
  const double baryon_share = std::clamp(cosmology.baryons / cosmology.matter, 1e-4, 1.0);
  const double baryons = baryon_share * matter;
  const double cold_share = 1 - baryon_share;
  const double z_equality = 2.5e4 * matter / (kTheta2 * kTheta2);
  const double k_equality = 7.46e-2 * matter / kTheta2;
  const double z_drag =
      1291 * pow(matter, 0.251) / (1 + 0.659 * pow(matter, 0.828)) *
      (1 + 0.313 * pow(matter, -0.419) * (1 + 0.607 * pow(matter, 0.674)) * pow(baryons, 0.238 * pow(matter, 0.223)));
  const double r_drag = 31.5e3 * baryons / (kTheta2 * kTheta2) / z_drag;
  const double r_equality = r_drag * z_drag / z_equality;
  const double horizon =
      2 / (3 * k_equality) * std::sqrt(6 / r_equality) *
      std::log((std::sqrt(1 + r_drag) + std::sqrt(r_drag + r_equality)) / (1 + std::sqrt(r_equality)));
  const double q = k / (13.41 * k_equality);
  const double ks = k * horizon;
  const auto pressureless = [&](double alpha, double beta) {
    const double log = std::log(std::numbers::e + 1.8 * beta * q);
    return log / (log + (14.2 / alpha + 386 / (1 + 69.9 * pow(q, 1.08))) * q * q);
  };

  const double alpha_cold = pow(pow(46.9 * matter, 0.670) * (1 + pow(32.1 * matter, -0.532)), -baryon_share) *
                            pow(pow(12 * matter, 0.424) * (1 + pow(45 * matter, -0.582)), -pow(baryon_share, 3));
  const double beta_cold =
      1 / (1 + 0.944 / (1 + pow(458 * matter, -0.708)) * (pow(cold_share, pow(0.395 * matter, -0.0266)) - 1));
  const double cold =
      std::lerp(pressureless(alpha_cold, beta_cold), pressureless(1, beta_cold), 1 / (1 + pow(ks / 5.4, 4)));

  const double y = (1 + z_equality) / (1 + z_drag);
  const double root = std::sqrt(1 + y);
  const double alpha = 2.07 * k_equality * horizon * pow(1 + r_drag, -0.75) * y *
                       (-6 * root + (2 + 3 * y) * std::log((root + 1) / (root - 1)));
  const double beta = 0.5 + baryon_share + (3 - 2 * baryon_share) * std::hypot(17.2 * matter, 1);
  const double k_silk = 1.6 * pow(baryons, 0.52) * pow(matter, 0.73) * (1 + pow(10.4 * matter, -0.95));
  const double phase = ks / std::cbrt(1 + pow(8.41 * pow(matter, 0.435) / ks, 3));
  const double baryonic = (pressureless(1, 1) / (1 + pow(ks / 5.2, 2)) +
                           alpha / (1 + pow(beta / ks, 3)) * std::exp(-pow(k / k_silk, 1.4))) *
                          std::sin(phase) / phase;
  return baryon_share * baryonic + cold_share * cold;
}

/// Empty for a comment, and for a title or header before the rows.
std::vector<double> numbers_in(std::string_view line, bool is_among_rows, const Lines& lines) {
  const bool has_blanks =
      trim(line).find_first_of(" \t") != std::string_view::npos && line.find(", ") == std::string_view::npos;
  const char separator = line.find(';') != std::string_view::npos ? ';' : has_blanks ? ' ' : ',';
  Fields fields;
  split_fields(line, separator, fields);
  std::erase_if(fields, [](std::string_view field) { return trim(field).empty(); });
  if (is_spreadsheet_error(trim(line.substr(0, line.find(separator, 1))))) lines.fail("k is a spreadsheet's error");
  const bool is_row = is_among_rows || (separator != ' ' && fields.size() == 2 && parse_number(trim(fields[1])));
  std::vector<double> numbers;
  for (const std::string_view field : fields) {
    const std::optional<Number> number = parse_number(trim(field));
    if (!number && numbers.empty() && !is_row) break;
    if (!number) lines.fail(fmt::format("'{:.40}' is not a number", field));
    numbers.push_back(number->value);
  }
  return numbers;
}

void read_table(const std::string& path, std::vector<double>& log_k, std::vector<double>& log_power) {
  constexpr std::size_t kMostRows = 1'000'000;
  std::ifstream file(path);
  if (!file) throw Error(fmt::format("{}: cannot open the spectrum", path));
  Lines lines(file, path);
  while (const std::optional<std::string_view> line = lines.next()) {
    const std::vector<double> row = numbers_in(*line, !log_k.empty(), lines);
    if (row.empty()) continue;
    if (row.size() != 2)
      lines.fail("expected k in h/Mpc and P(k), as in a matter power file; transfer functions will not do");
    if (!(row[0] > 0 && row[1] > 0 && is_finite(row[0] * row[1])))
      lines.fail("k and P(k) must be positive and finite, and not logarithms");
    if (!log_k.empty() && std::log(row[0]) <= log_k.back()) lines.fail("k must rise from row to row");
    if (log_k.size() == kMostRows) lines.fail(fmt::format("more than {} rows", kMostRows));
    log_k.push_back(std::log(row[0]));
    log_power.push_back(std::log(row[1]));
  }
  if (log_k.size() < 2) lines.fail("a spectrum needs two rows of k and P(k) at least");
}

double fitted_power(const Cosmology& cosmology, double k) {
  return pow(k, cosmology.tilt) * pow(transfer(cosmology, k * cosmology.hubble), 2);
}

/// Codes write non-linear spectra under the header of linear ones, and those have several times the power at 1 h/Mpc.
/// So have logarithms. A power law is meant as it stands.
void require_linear(const LinearSpectrum& table, const Cosmology& cosmology, double last_k) {
  const double high = std::min(1.0, last_k);
  const double low = 0.05;
  const bool is_power_law = std::abs(std::log(table(low / 20) * table(20 * low) / pow(table(low), 2))) < 0.02;
  const double excess = table(high) / table(low) * fitted_power(cosmology, low) / fitted_power(cosmology, high);
  if (high < 0.4 || is_power_law || excess < 1 + 1.3 * high) return;
  throw Error(
      fmt::format("{}: at k = {:g} h/Mpc it has {:.2g} times the power of a linear spectrum with these omegas. {}",
                  cosmology.spectrum, high, excess,
                  excess < 12 ? "It seems to be non-linear; give the linear one (CAMB's do_nonlinear = 0)"
                              : "It seems to hold logarithms, or k^3 P(k); give P(k) itself"));
}

}  // namespace

LinearSpectrum::LinearSpectrum(const Cosmology& cosmology) {
  if (cosmology.spectrum.empty()) {
    for (const double k : log_spaced(1e-5, 1e4, 4000)) {
      log_k_.push_back(std::log(k));
      log_power_.push_back(std::log(fitted_power(cosmology, k) + 1e-300));
    }
  } else {
    read_table(cosmology.spectrum, log_k_, log_power_);
    require_linear(*this, cosmology, std::exp(log_k_.back()));
  }
  const double variance = integrate(std::log(1e-4), std::log(100.0), 4000, [&](double log_k) {
    const double k = std::exp(log_k);
    const double window = 3 * (std::sin(8 * k) - 8 * k * std::cos(8 * k)) / pow(8 * k, 3);
    return (*this)(k)*pow(k, 3) * window * window / (2 * std::numbers::pi * std::numbers::pi);
  });
  if (!std::isnormal(variance)) throw Error("this spectrum cannot be scaled to sigma8");
  for (double& power : log_power_) power += std::log(cosmology.sigma8 * cosmology.sigma8 / variance);
  // Viel et al. (2005).
  if (cosmology.warm_mass > 0)
    free_streaming_ = 0.049 * pow(cosmology.warm_mass, -1.11) * pow(cosmology.matter / 0.25, 0.11) *
                      pow(cosmology.hubble / 0.7, 1.22);
}

// Beyond its ends it goes on as a power law.
double LinearSpectrum::operator()(double k) const {
  const double log_k = std::log(k);
  const std::size_t above =
      std::clamp<std::size_t>(std::ranges::upper_bound(log_k_, log_k) - log_k_.begin(), 1, log_k_.size() - 1);
  const double share = (log_k - log_k_[above - 1]) / (log_k_[above] - log_k_[above - 1]);
  return std::exp(std::lerp(log_power_[above - 1], log_power_[above], share)) *
         pow(1 + pow(free_streaming_ * k, 2.24), -10 / 1.12);
}

}  // namespace virial
