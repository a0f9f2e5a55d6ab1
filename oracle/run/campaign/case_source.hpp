// The random cases of a campaign: away from what has failed, and towards pairs of rules that have not met.
#pragma once

#include "oracle/generate/large_cases.hpp"
#include "oracle/run/campaign/findings.hpp"
#include "oracle/run/campaign/pairs.hpp"

namespace mqspec::oracle {

/// What each failure so far has needed.
using Avoided = std::vector<std::vector<Feature>>;

/// It steers by what the model does with a case, not the target. So a seed gives the same cases in every run
/// without failures, and its shards add up.
class CaseSource {
 public:
  CaseSource(const Profile& profile, const CaseLimits& limits, const CampaignOptions& options,
             const Avoided& avoided);

  /// To be called for each index in turn. Empty if the case is another shard's.
  std::optional<Moves> draw(std::size_t index);

  /// The next very long case, cut to what the target can do in about `time`.
  Moves draw_deep(double steps_per_second, Milliseconds time);

 private:
  CaseLimits limits_for_one_case(Dice& dice) const;
  void want(Dice& dice, Rule rule, CaseLimits& limits) const;
  Moves draw_steered(Dice& dice, bool learns);

  const Profile& profile_;
  CaseLimits limits_;
  const CampaignOptions& options_;
  const Avoided& avoided_;
  std::vector<Rule> focus_;
  PairCounts pairs_;
  std::size_t steered_ = 0;
  std::size_t deep_ = 0;
};

}  // namespace mqspec::oracle
