#include "hypercircle/suite.h"

#include <gmock/gmock.h>

namespace hypercircle::comparison {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<std::string> names(const SuiteChoice& choice) {
  std::vector<std::string> found;
  for (const Problem& problem : built_in_suite(choice)) found.push_back(problem.name);
  return found;
}

Vector readings(const SuiteChoice& choice) {
  return built_in_suite(choice).at(0).model.basis().samples().y;
}

TEST(Suite, EachChosenProblemComesOnceForEachSize) {
  EXPECT_THAT(names({.names = {"box-rough", "rough", "rough"}, .samples = {40, 10, 40}}),
              ElementsAre("rough-10", "rough-40", "box-rough-10", "box-rough-40"));
  EXPECT_EQ(readings({.names = {"spline"}, .samples = {7}}).size(), 7);
  EXPECT_EQ(names({.samples = {1}}).size(), suite_names().size());
}

TEST(Suite, TheSeedAloneDecidesTheData) {
  const Vector usual = readings({.names = {"rough"}});
  EXPECT_EQ(readings({.names = {"rough"}, .samples = {usual.size()}}), usual);
  EXPECT_NE(readings({.names = {"rough"}, .seed = 1}), usual);
  EXPECT_EQ(readings({.names = {"rough"}, .seed = 1}), readings({.names = {"rough"}, .seed = 1}));
}

TEST(Suite, ABadChoiceNamesItsCause) {
  const auto refused = [](const SuiteChoice& choice, const auto& message) {
    EXPECT_THAT([&] { return names(choice); }, ThrowsMessage<InputError>(message));
  };
  refused({.names = {"ruff"}}, AllOf(HasSubstr("ruff"), HasSubstr("rough, spline")));
  refused({.noise = Noise::linf, .names = {"rough"}}, HasSubstr("has l2 noise"));
  refused({.samples = {0}}, HasSubstr("not 0"));
  refused({.samples = {kMostSuiteSamples + 1}}, HasSubstr("not 100001"));
}

}  // namespace
}  // namespace hypercircle::comparison
