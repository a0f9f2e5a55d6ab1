// Which rules have met on one message. Most faults need two.
#pragma once

#include "model/schema/vocabulary.hpp"
#include "oracle/judge/judge.hpp"

namespace mqspec::oracle {

/// For each rule, those that it has met, itself among them.
using RulePairs = std::array<RuleSet, RuleSet().size()>;

/// A rule meets a message when it shapes a step that publishes, delivers, returns or removes that message.
RulePairs pairs_met(const Profile& profile, const std::vector<Step>& steps);

class PairCounts {
 public:
  void add(const RulePairs& pairs);
  [[nodiscard]] std::size_t times(Rule one, Rule other) const {
    return times_[index_of(one)][index_of(other)];
  }
  /// Those that have met any message.
  [[nodiscard]] std::vector<Rule> rules() const;
  [[nodiscard]] std::size_t distinct_pairs() const;
  /// How much a case would add, by the pairs that have one of these rules.
  [[nodiscard]] std::size_t novelty(const RulePairs& pairs, const RuleSet& of_interest) const;

 private:
  std::array<RuleCounts, RuleSet().size()> times_{};
};

}  // namespace mqspec::oracle
