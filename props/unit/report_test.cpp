// What a report says, beyond the verdict.
#include "oracle/judge/sequential_case.hpp"
#include "props/unit/written_steps.hpp"

namespace mqspec::oracle {
namespace {

Violation violation_in(const std::vector<std::string>& steps) {
  return check_steps("", steps).violations.at(0);
}

TEST(Reports, ShowWhatWaitedTheStepsThatMatterAndTheKnob) {
  const Report report =
      check_steps("", {"'declare'", "'declare','queue':'other'", "'publish','id':'A'", "'publish','id':'B'",
                       "'get','got':'A'", "'count','count':1", "'requeue','id':'A'", "'get','got':'B'"});
  ASSERT_EQ(report.violations.size(), 1U);
  const Violation& violation = report.violations[0];
  std::vector<std::size_t> lines;
  lines.reserve(violation.exhibits.size());
  for (const Exhibit& exhibit : violation.exhibits) lines.push_back(exhibit.line);
  EXPECT_EQ(lines, (std::vector<std::size_t>{1, 3, 4, 5, 7, 8}));
  EXPECT_EQ(violation.waiting, (std::vector<std::string>{"'A' (returned)", "'B'"}));
  EXPECT_TRUE(violation.hints.at(0).starts_with(
      "this case would conform with requeue = \"back\", which gives up requeue.position"));
}

TEST(Reports, LeaveOutAFirstStepThatDoesNotMatter) {
  const Violation violation =
      violation_in({"'declare','queue':'other'", "'declare'", "'publish','id':'A'", "'get','got':null"});
  EXPECT_EQ(violation.exhibits.front().line, 2U);
}

TEST(Reports, BlameACountOfZeroOnWhatShouldHaveReturned) {
  const Violation violation =
      violation_in({"'declare'", "'publish','id':'A'", "'get','consumer':'c','got':'A'",
                    "'close','consumer':'c'", "'count','count':0"});
  EXPECT_EQ(violation.rule, Rule::close_returns);
}

TEST(Reports, ProposeNoPartitionsWhereOnlyTheFirstWasSeen) {
  const Violation violation = violation_in(
      {"'declare'", "'publish','id':'A','partition':0", "'publish','id':'B'", "'get','got':'B'"});
  for (const std::string& hint : violation.hints)
    EXPECT_EQ(hint.find("default_partitions"), std::string::npos);
}

TEST(Reports, SayThatAMessageFromTheWrongPartitionWasPushed) {
  const Violation violation =
      check_steps("placement = 'unspecified'",
                  {"'declare','partitions':3", "'fail','partition':0", "'publish','id':'A'",
                   "'recover','partition':0",
                   "'consume','consumer':'c','pushed':[{'consumer':'c','id':'A','partition':0}]"})
          .violations.at(0);
  EXPECT_TRUE(violation.observed.starts_with("'A' was pushed to 'c'")) << violation.observed;
}

TEST(Reports, TellOvertakingFromADeliveryTooMany) {
  const auto effect_of_getting = [](const Name& id) {
    const std::vector<Step> steps{
        {Declare{"q"}}, {Publish{"q", "A"}}, {Publish{"q", "B"}}, {Get{"q"}, {.got = Delivery{id}}}};
    const Profile profile;
    return judge_case({profile, 0, replay_of(steps)}).mismatch.effect;
  };
  EXPECT_EQ(effect_of_getting("B"), Effect::order);
  EXPECT_EQ(effect_of_getting("C"), Effect::surplus);
}

}  // namespace
}  // namespace mqspec::oracle
