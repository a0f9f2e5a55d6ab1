// A wrong field in each delivery, such as a random sequence number, would end every case before any other
// fault showed. So such cases are played again without that field.
#pragma once

#include "oracle/run/campaign/triage.hpp"

namespace mqspec::oracle {

/// The field of a delivery for which a case failed, if that was all.
inline std::optional<Field> wrong_field_in(const Profile& profile, const Played& played) {
  return played.ending == Ending::violates ? field_judged_by(rule_id_of(profile, played)) : std::nullopt;
}

class SecondLooks {
 public:
  void consider(const Profile& profile, const Moves& moves, const Played& played) {
    constexpr std::size_t most = 64;
    constexpr std::size_t longest = 200;
    const std::optional<Field> field = wrong_field_in(profile, played);
    if (!field || moves.size() > longest) return;
    auto& [which, cases] = waiting_.try_emplace(field->index(), *field, std::vector<Moves>()).first->second;
    if (cases.size() < most) cases.push_back(moves);
  }

  /// The field stays overlooked while `note` runs, which may shrink the case.
  void take(Player& player, const Profile& profile, Patience patience, Clock::time_point end,
            const std::function<void(Played)>& note) {
    for (const auto& [index, entry] : std::exchange(waiting_, {})) {
      player.overlook(entry.first);
      for (Played& played : player.play_each(profile, entry.second, patience, end)) note(std::move(played));
    }
    player.overlook(std::nullopt);
  }

 private:
  std::map<std::size_t, std::pair<Field, std::vector<Moves>>> waiting_;
};

}  // namespace mqspec::oracle
