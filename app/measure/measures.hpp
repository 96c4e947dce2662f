#pragma once

#include "app/measure/survey.hpp"
#include "app/view/plot.hpp"
#include "sim/scene/run.hpp"

namespace virial::app {

/// What has been measured of a run, for the window and for films. Copies share their contents.
struct Measures {
  /// If it throws, nothing has changed.
  void take(Run& run, const Appearance& appearance, const std::stop_token& stop);

  std::optional<Diagnostics> baseline;  ///< of the energy; reset it when the forces or the bodies change
  std::shared_ptr<const std::vector<Reading>> history = std::make_shared<std::vector<Reading>>();
  std::shared_ptr<const Survey> survey;  ///< null at first, as are the rest
  std::shared_ptr<const WebSurvey> web;
  std::shared_ptr<const Plots> plots;
};

/// Those that suit the run, on axes that hold the earlier ones.
Plots make_plots(const Measures& measures, const Run& run, const Scales& scales);

}  // namespace virial::app
