// A failed case, made small and confirmed.
#pragma once

#include "oracle/format/settings/known_failures.hpp"
#include "oracle/run/campaign/signature.hpp"

namespace mqspec::oracle {

inline constexpr std::size_t confirmation_replays = 5;

struct Failure {
  Played played;
  Violation violation{};  ///< For a crash or a hang, its rule means nothing.
  Signature signature{};
  std::size_t replays = 0;
  std::size_t replays_failed = 0;
  std::string path{};
  bool is_published = false;
  std::set<std::string> also{};  ///< The other rules under which the fault showed.
};

Failure describe_failure(const Profile& profile, Played played);

/// How many times the usual time it gets for shrinking, since real waits and restarts are slow.
int slowness_of(const Player& player, const Moves& moves);

/// The smallest case found within the time that breaks the same rule.
Played shrink_failure(Player& player, const Profile& profile, Played played, Milliseconds time);

/// From a shrunk case, the plainest one that seems to show the same fault, under whichever rule.
Played plainest_form(Player& player, const Profile& profile, Played played, Milliseconds time,
                     const std::function<bool(const Played&)>& is_of_another_fault);

/// Replays the case, and keeps a replay as the evidence if any failed.
void confirm(Player& player, const Profile& profile, Failure& failure);
/// Whether the replays leave no doubt that the target is to blame.
bool is_proven(const Failure& failure);

/// Whether the target chose other messages or partitions than in `saved`, before its last step.
bool took_another_path(const Trace& saved, std::size_t steps, const Trace& replayed);

/// Writes a case into the folder, under a name made of `label` and its content. Gives the path.
std::string save_case(const Trace& trace, std::string_view label, const std::string& folder);
inline void save_failure(Failure& failure, const std::string& folder) {
  failure.path = save_case(failure.played.trace, failure.signature.rule_id, folder);
}

}  // namespace mqspec::oracle
