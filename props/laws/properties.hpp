// What the RapidCheck tests share.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <algorithm>

#include "oracle/drivers/local/local_targets.hpp"
#include "oracle/generate/edits.hpp"
#include "oracle/generate/generator.hpp"
#include "oracle/run/play/player.hpp"

namespace mqspec::oracle {

inline void showValue(const Move& move, std::ostream& out) { out << op_names[index_of(op_of(move.command))]; }

}  // namespace mqspec::oracle

namespace mqspec::props {

/// Seeded, unless RC_PARAMS says otherwise.
template <class Property>
void check_property(int cases, Property property) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  if (std::getenv("RC_PARAMS") == nullptr) parameters = {.seed = 1, .maxSuccess = cases};
  rc::detail::TestListenerAdapter quiet;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata(), parameters, quiet);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

inline rc::Gen<std::uint64_t> any_seed() {
  return rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<std::uint64_t>()));
}

/// The cases that `generate(profile, seed)` gives.
template <class Generate>
rc::Gen<oracle::Moves> shrinkable(Generate generate, const Profile& profile) {
  using oracle::Moves;
  const auto generated =
      rc::gen::map(any_seed(), [=](std::uint64_t seed) { return generate(profile, seed); });
  return rc::gen::shrink(generated, [](const Moves& moves) {
    return rc::seq::map(rc::seq::fromContainer(oracle::edits_for(moves)), [moves](const oracle::Edit& edit) {
      Moves simpler = moves;
      edit(simpler);
      return simpler;
    });
  });
}

inline rc::Gen<oracle::Moves> any_case(const Profile& profile,
                                       const Features& features = Features::everything(),
                                       bool has_odd_values = false) {
  const auto generate = [=](const Profile& chosen, std::uint64_t seed) {
    oracle::Dice dice(seed);
    return oracle::generate_case(dice, chosen,
                                 {.features = features, .largest = 150, .has_odd_values = has_odd_values});
  };
  return shrinkable(generate, profile);
}

/// Direct publishes to queues with priorities, partitions and consumers, and the ops and fields in `more`.
inline Features basic_features_and(const std::vector<std::string>& more) {
  Capabilities basic{"",
                     {"declare", "publish", "get", "consume", "ack", "reject", "requeue", "cancel", "close",
                      "count", "purge"},
                     {"max_priority", "partitions", "priority", "key", "consumer", "ack", "prefetch"}};
  for (const std::string& name : more)
    (std::ranges::count(op_names, name) > 0 ? basic.ops : basic.fields).push_back(name);

  return oracle::features_of(basic);
}

using oracle::record;

/// For a law that is to hold of both.
class ModelAndEngine : public testing::TestWithParam<std::string> {
 protected:
  static std::unique_ptr<Target> make_subject(std::uint64_t seed = 1) {
    if (GetParam() == "model") return std::make_unique<oracle::Simulator>(Profile(), seed);
    return std::make_unique<oracle::EngineTarget>(Profile());
  }
};

}  // namespace mqspec::props
