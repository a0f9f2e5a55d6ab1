// Cases are written for any queue, in milliseconds. This makes one fit what a profile asks of its clients.
#pragma once

#include "model/schema/knob.hpp"
#include "mqspec/profile.hpp"
#include "oracle/generate/case_limits.hpp"
#include "oracle/generate/moves.hpp"

namespace mqspec::oracle {

/// Stretches time until its durations are on the profile's grain and clear of the target's slack, keeps them
/// within the profile's limits, and gives each publish a session if it may be refused without one.
Moves suited(Moves moves, const Profile& profile, const CaseLimits& limits);

/// The largest value of a field that the profile accepts.
Number limit_of(Field field, const Profile& profile);

/// Whether a case that was not drawn for this target has few enough messages, queues and subscribers for it.
bool stays_within(const Limits& limits, const Moves& moves);

/// The features, less those that the profile refuses.
Features accepted_of(Features features, const Profile& profile);
/// The knob by which the profile refuses a feature, if it does.
const Knob* knob_refusing(Feature feature, const Profile& profile);

}  // namespace mqspec::oracle
