// What becomes of a campaign's failed cases: each fault is reported once, and only if it is proven.
#pragma once

#include <filesystem>

#include "oracle/run/campaign/case_source.hpp"
#include "oracle/run/campaign/causes.hpp"

namespace mqspec::oracle {

class Triage {
 public:
  Triage(Player& player, const Profile& profile, const CampaignOptions& options, Findings& findings)
      : player_(player), profile_(profile), options_(options), findings_(findings), causes_(profile) {}

  void replay_known_failures();
  void note_pass(const Played& played) { causes_.note_pass(played.trace); }
  void investigate(Played original);
  /// For the failure in hand when the run is interrupted.
  void keep_unfinished_failure();
  /// Saves and announces the findings that are new.
  void publish();
  void add_notes();

  [[nodiscard]] const Avoided& avoided() const { return avoided_; }
  /// Once a target is known to run out deadlines, waiting for each in full would use up the run.
  [[nodiscard]] Patience patience() const { return runs_out_deadlines_ ? Patience::hasty : Patience::normal; }

 private:
  std::optional<Played> replay_known(const KnownFailure& known);
  bool is_worth_shrinking(const Played& played, const std::string& rule_id);
  Failure smallest_failure(Played played, std::optional<std::size_t>& cause);
  void count_under(std::size_t cause, const std::string& rule_id);
  void add_finding(Failure failure);
  void avoid(const Signature& signature, const Moves& moves);
  void set_aside(Failure failure, bool was_hasty);

  Player& player_;
  const Profile& profile_;
  const CampaignOptions& options_;
  Findings& findings_;
  Causes causes_;  // Those of `failing_known_`, and then those of the findings.
  std::vector<std::size_t> failing_known_;
  Avoided avoided_;
  std::map<std::string, std::size_t> repeats_;  // By rule, the failures that were put down to an earlier one.
  std::set<std::string> left_out_;
  std::optional<Played> unfinished_;
  std::filesystem::path draft_path_;
  bool runs_out_deadlines_ = false;
};

}  // namespace mqspec::oracle
