#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

namespace virial::test {

/// Checks a RapidCheck property from a fixed seed, so that a failure repeats.
template <class Property>
void check_property(int cases, Property&& property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1687;
  parameters.maxSuccess = cases;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(std::forward<Property>(property), rc::detail::TestMetadata(), parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

/// From low to high inclusive, however small the test's size.
template <class T>
T any_between(T low, T high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<T>(low, high + 1));
}

}  // namespace virial::test
