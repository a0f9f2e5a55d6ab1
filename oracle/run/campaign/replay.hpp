// Saved cases, again.
#pragma once

#include "oracle/run/campaign/failure.hpp"

namespace mqspec::oracle {

struct Replayed {
  Report report{};  ///< Without the failures.
  std::vector<Failure> failures{};
};

struct Stage {
  Player& player;
  const Profile& profile;
};

/// `stage_for` is told the profile of each case: `chosen`, else its header's, else none.
/// Throws InputError only for other files than this one.
Replayed replay_file(const std::string& file, const std::optional<Profile>& chosen,
                     const std::function<Stage(const std::optional<Profile>&)>& stage_for);

/// Plays one case, and adds it. The lines of a failure are those of `saved`.
void replay_case(Stage stage, const Trace& saved, bool has_observations, Replayed& replayed);

}  // namespace mqspec::oracle
