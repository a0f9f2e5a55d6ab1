// What a campaign is asked to do, and what it finds.
#pragma once

#include "oracle/run/campaign/failure.hpp"
#include "oracle/run/campaign/rule_choice.hpp"

namespace mqspec::oracle {

struct Findings;

struct CampaignOptions {
  std::uint64_t seed = 1;
  std::size_t cases = 1000;
  std::optional<Milliseconds> time{};  ///< For the random cases, shrinking included.
  Milliseconds shrink_time{10'000};    ///< For each failure.
  std::size_t most_failures = SIZE_MAX;
  std::size_t shard = 0;  ///< From 0.
  std::size_t shards = 1;
  bool plays_scenarios = true;
  bool goes_deep = false;           ///< Spends a share of `time` on very long cases.
  std::optional<Number> largest{};  ///< The size of the other large cases. By default it goes by the clock.
  RuleChoice rules{};
  std::optional<Rule> only_scenarios_of{};
  std::string save_folder{};  ///< Empty: nothing is saved.
  std::vector<KnownFailure> known{};
  std::function<void(const Findings&)> on_progress{};
  std::function<void(const Failure&)> on_failure{};
};

struct KnownResult {
  enum class State : std::uint8_t { still_fails, passes_now, not_reproduced };
  KnownFailure entry;
  State state = State::not_reproduced;
  std::set<std::string> also{};  ///< The other rules under which it showed.
};

/// How far the cases went.
struct Reach {
  std::size_t backlog = 0;
  std::size_t age = 0;          ///< The most messages that one queue took.
  std::size_t timed_cases = 0;  ///< That waited, and were not discarded.
  std::size_t pairs_met = 0;
  std::size_t pairs = 0;
};

struct Findings {
  std::string target;
  Name profile;
  std::uint64_t seed = 0;
  std::size_t shard = 0;  ///< From 0.
  std::size_t shards = 1;
  std::size_t scenarios = 0;
  std::size_t cases = 0;
  std::size_t steps = 0;
  std::size_t discarded = 0;  ///< Cases cut short by disturbed timing or by the judge's budget.
  Reach reach{};
  RuleCounts exercised{};
  Unchecked unchecked{};
  std::map<Rule, std::string> skipped{};  ///< With what would bring each into play.
  std::vector<Failure> failures{};        ///< One for each fault.
  std::vector<KnownResult> known{};
  std::vector<std::string> notes{};
  std::string trouble{};  ///< Why there is no verdict, unless there is a failure.

  [[nodiscard]] Verdict verdict() const;
};

}  // namespace mqspec::oracle
