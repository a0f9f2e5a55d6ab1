#include "mqspec/props.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "oracle/io/spelling.hpp"
#include "oracle/report/summary.hpp"
#include "oracle/run/campaign/campaign.hpp"

namespace mqspec {
namespace {

std::uint64_t from_environment(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  if (text == nullptr) return otherwise;
  const Number number = oracle::whole_number(std::string_view(text)).value_or(-1);
  if (number < 0) throw InputError(name, 0, "expected a whole number, 0 or more");
  return static_cast<std::uint64_t>(number);
}

/// These letters mean something in --gtest_filter.
std::string test_name(std::string name) {
  std::ranges::replace_if(
      name, [](char letter) { return letter == '.' || letter == '-' || letter == ':'; }, '_');
  return name;
}

class CampaignTest final : public testing::Test {
 public:
  CampaignTest(std::function<std::unique_ptr<Target>()> make_target, TestOptions options,
               std::optional<Rule> rule)
      : make_target_(std::move(make_target)), options_(std::move(options)), rule_(rule) {}

  void TestBody() override {
    const std::unique_ptr<Target> target = make_target_();
    oracle::Player player(*target);
    const oracle::Findings findings =
        oracle::run_campaign(player, options_.profile,
                             {.seed = from_environment("MQSPEC_SEED", options_.seed),
                              .cases = rule_ ? 0 : from_environment("MQSPEC_CASES", options_.cases),
                              .plays_scenarios = rule_.has_value(),
                              .only_scenarios_of = rule_,
                              .save_folder = options_.save_folder});
    for (const oracle::Failure& failure : findings.failures) {
      ADD_FAILURE() << oracle::failure_text(failure, oracle::Colours())
                    << "To play the same cases again: MQSPEC_SEED=" << findings.seed;
    }
    if (!findings.failures.empty()) return;
    if (rule_ && findings.scenarios == 0) GTEST_SKIP() << findings.skipped.at(*rule_);
    if (!findings.trouble.empty()) FAIL() << findings.trouble;
    Report report;
    oracle::add_unchecked(report, findings.unchecked);
    std::string unchecked;
    for (const std::string& line : oracle::unchecked_lines(report)) unchecked += "unchecked: " + line + "\n";
    if (!unchecked.empty() && options_.strict) FAIL() << unchecked;
    if (!unchecked.empty()) GTEST_SKIP() << unchecked;
    if (rule_ && findings.exercised[index_of(*rule_)] == 0) GTEST_SKIP() << findings.skipped.at(*rule_);
  }

 private:
  std::function<std::unique_ptr<Target>()> make_target_;
  TestOptions options_;
  std::optional<Rule> rule_;
};

}  // namespace

bool register_tests(const std::string& suite, const std::function<std::unique_ptr<Target>()>& make_target,
                    const TestOptions& options) {
  const auto add = [&](std::string name, std::optional<Rule> rule) {
    testing::RegisterTest(test_name(suite).c_str(), test_name(std::move(name)).c_str(), nullptr, nullptr,
                          __FILE__, __LINE__,
                          [=]() -> testing::Test* { return new CampaignTest(make_target, options, rule); });
  };
  for (const RuleText& rule : all_rules()) add(std::string(rule.id), rule.rule);
  add("random_cases", std::nullopt);
  return true;
}

}  // namespace mqspec
