#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "sim/core/bodies.hpp"
#include "sim/core/diagnostics.hpp"
#include "sim/core/frame.hpp"
#include "sim/core/parameters.hpp"
#include "sim/core/profile.hpp"

namespace virial {

enum class Quantity : std::uint8_t { acceleration, potential };

/// One pass of a solver over the bodies. It writes the one quantity, so measuring energy never changes a run.
struct FieldRequest {
  Quantity quantity = Quantity::acceleration;
  double gravity = 1;
  double softening = 0;
  Frame frame;
  std::stop_token stop;
  Profile* profile = nullptr;  ///< optional

  /// What takes a pull or a well's depth that was summed in `summed_in` with G = 1 to the requested quantity.
  [[nodiscard]] double unit_in(const Frame& summed_in) const {
    return quantity == Quantity::potential ? -summed_in.potential_unit(gravity) : summed_in.acceleration_unit(gravity);
  }

  void end_phase(std::string_view name) const {
    if (profile != nullptr) profile->end_phase(name);
  }
};

struct Field {
  std::vector<Vec3> acceleration;
  std::vector<double> potential;
};

struct Motion {
  Vec3 position;
  Vec3 velocity;
  Vec3 acceleration;  ///< zero unless it was asked for
};

/// Positions or velocities as float32, less an origin and over a unit.
struct VectorRequest {
  bool velocities = false;
  Vec3 origin;
  double unit = 1;

  [[nodiscard]] constexpr float convert(const Vec3& vector, int axis) const {
    return static_cast<float>((vector[axis] - origin[axis]) * (1 / unit));
  }
};

/// Bodies on a device: float64, in their source's units and order.
///
/// A step is a transaction. It opens with kick_drift() or set_state(), which leave the committed state untouched, and
/// ends with commit() or roll_back(). Every result is a function of the state and the arguments alone, bit for bit.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Sets up the solver, which must not be `automatic`. If that fails, the former one stays.
  virtual void use(const ForceMethod& method) = 0;

  /// Throws Cancelled within milliseconds of a stop request.
  virtual void evaluate(const FieldRequest& request) = 0;

  /// v += kick * a, then x += drift * v, in one pass over memory.
  virtual void kick_drift(double kick, double drift) = 0;
  /// v += dt * a, within an open step.
  virtual void kick(double dt) = 0;

  /// Opens a step that was computed elsewhere. The caller checks that it is finite.
  virtual void set_state(const Bodies& bodies) = 0;

  /// Waits for the step and keeps it, unless it left a position or velocity that is not finite: then returns false.
  [[nodiscard]] virtual bool commit() = 0;
  virtual void roll_back() = 0;

  /// Needs the potential evaluated.
  virtual Diagnostics diagnostics() = 0;
  /// Needs both quantities evaluated.
  virtual Field read_field() = 0;
  virtual void read_state(std::vector<Vec3>& position, std::vector<Vec3>& velocity) = 0;

  /// Of a few chosen bodies. Accelerations must have been evaluated if they are asked for.
  virtual std::vector<Motion> read_motion(std::span<const std::uint32_t> bodies, bool accelerations) = 0;

  /// Writes x, y, z for each body to memory that this device can address, and waits for that.
  virtual void write_vectors(float* vectors, const VectorRequest& request) = 0;

  [[nodiscard]] virtual std::size_t bytes_in_use() const = 0;
};

}  // namespace virial
