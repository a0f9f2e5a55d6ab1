// Cases are written for any queue, in milliseconds. This makes one fit what a profile asks of its clients.
#pragma once

#include "model/schema/features.hpp"
#include "mqspec/profile.hpp"
#include "oracle/generate/moves.hpp"

namespace mqspec::oracle {

/// On a real clock, every deadline is this far from the end of the one wait that a case has, or further.
inline constexpr Number real_slack_ms = 150;
inline constexpr Number real_lifetime_ms = 400;
inline constexpr Number real_wait_ms = 600;

/// Stretches time until its durations are on the profile's grain, keeps them within its limits, and gives
/// each publish a session if it may be refused without one.
Moves suited(Moves moves, const Profile& profile, const Features& offered, bool real_clock);

}  // namespace mqspec::oracle
