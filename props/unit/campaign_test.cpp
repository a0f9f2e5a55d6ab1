// The teeth: random cases reach every rule, catch every faulty target, and shrink what they find.
#include <gtest/gtest.h>

#include <algorithm>

#include "oracle/drivers/local/local_targets.hpp"
#include "oracle/report/summary.hpp"
#include "oracle/run/campaign/campaign.hpp"
#include "props/faults/faults.hpp"

namespace mqspec::oracle {
namespace {

using props::Fault;

Findings random_campaign(Target& target, std::size_t cases, std::size_t most_failures = SIZE_MAX) {
  Player player(target, {.push = Milliseconds(60), .quiet = Milliseconds(1)});
  return run_campaign(player, {},
                      {.cases = cases,
                       .shrink_time = std::chrono::minutes(5),
                       .most_failures = most_failures,
                       .plays_scenarios = false});
}

TEST(Generator, ReachesEveryRule) {
  EngineTarget engine({});
  const Findings findings = random_campaign(engine, 1500);
  EXPECT_EQ(findings.verdict(), Verdict::conforms) << summary_text(findings, Colours());
  for (const RuleText& rule : all_rules()) EXPECT_GE(findings.exercised[index_of(rule.rule)], 5U) << rule.id;
}

class EachFault : public testing::TestWithParam<std::size_t> {};

TEST_P(EachFault, IsCaughtByRandomCasesAndShrunk) {
  const Fault& fault = props::all_faults()[GetParam()];
  if (fault.depth == props::Depth::deep) GTEST_SKIP() << "the deep cases have a test of their own";
  const Findings findings = random_campaign(*props::make_faulty_target(fault), 8000, 1);
  ASSERT_EQ(findings.failures.size(), 1U);
  const Failure& failure = findings.failures.front();
  EXPECT_EQ(failure.played.ending, Ending::violates) << failure.played.trouble;
  EXPECT_EQ(failure.replays_failed, confirmation_replays);
  EXPECT_EQ(judge({}, failure.played.trace).verdict, Verdict::violates);
  EXPECT_LE(failure.played.trace.steps.size(), fault.depth == props::Depth::large ? 600U : 10U)
      << to_text(failure.played.trace);
}

INSTANTIATE_TEST_SUITE_P(Faults, EachFault, testing::Range<std::size_t>(0, props::all_faults().size()),
                         [](const auto& index) {
                           std::string name(props::all_faults()[index.param].name);
                           std::ranges::replace(name, '-', '_');
                           return name;
                         });

TEST(Disguises, RaiseNoFalseAlarm) {
  for (const props::Disguise disguise : {props::Disguise{true, -1}, props::Disguise{true, 0}}) {
    const Findings findings = random_campaign(*props::make_faulty_target({"correct"}, disguise),
                                              disguise.push_delay_ms < 0 ? 300 : 60);
    EXPECT_EQ(findings.verdict(), Verdict::conforms) << summary_text(findings, Colours());
  }
}

// With no time at all for a push, the one poll that is always made has to find it.
TEST(Disguises, AreNotBlamedForThePlayersOwnDelay) {
  const auto target = props::make_faulty_target({"correct"}, {.push_delay_ms = 0});
  Player player(*target, {.push = Milliseconds(0)});
  EXPECT_EQ(player.play({}, {{Declare{"q"}}, {Consume{"q", "c"}}, {Publish{"q", "A"}}}).ending,
            Ending::conforms);
}

TEST(Disguises, LetABrokerCloseItsConsumersOneByOneAsItStops) {
  struct SlowToStop : EngineTarget {
    using EngineTarget::EngineTarget;
    Capabilities capabilities() override {
      Capabilities all = EngineTarget::capabilities();
      all.real_clock = true;
      return all;
    }
    Observation apply(const Command& command) override {
      if (op_of(command) == Op::restart) EngineTarget::apply(Close{"holder"});
      return EngineTarget::apply(command);
    }
  } broker{Profile()};
  const Played played = Player(broker).play({}, {{Declare{"q"}},
                                                 {Publish{"q", "A"}},
                                                 {Get{"q", "holder"}},
                                                 {Consume{.queue = "q", .consumer = "greedy", .ack = true}},
                                                 {Restart{}},
                                                 {Count{"q"}}});
  EXPECT_EQ(played.ending, Ending::conforms) << to_text(played.trace);
  EXPECT_EQ(played.trace.steps.back().observation.count, 1);
}

TEST(Steering, FindsAFaultBehindAShallowOne) {
  const auto named = [](std::string_view name) {
    return *std::ranges::find(props::all_faults(), name, &Fault::name);
  };
  Fault both = named("count-includes-held");
  both.after = named("lease-loses-priority").after;
  std::set<std::string> rules;
  for (const Failure& failure : random_campaign(*props::make_faulty_target(both), 1500, 6).failures)
    rules.insert(failure.signature.rule_id);
  EXPECT_TRUE(rules.contains("count.ready"));
  EXPECT_TRUE(rules.contains("priority.order"));
}

}  // namespace
}  // namespace mqspec::oracle
