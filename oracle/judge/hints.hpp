// Which design would explain a violation. A hint never excuses a fault by what the case does not show.
#pragma once

#include "model/schema/knob.hpp"
#include "oracle/judge/sequential_case.hpp"

namespace mqspec::oracle {

/// False if `profile` differs from `start` in a knob that needs a feature which is not `offered`.
bool may_be_proposed(const Features& offered, const Profile& profile, const Profile& start);
/// For example: which gives up requeue.position
std::string what_it_gives_up(const Knob& knob, const Profile& profile, const Profile& start);

/// The single knob settings under which the whole case conforms. Those that only promise less are a last
/// resort.
std::vector<Variant> explaining_variants(const SequentialCase& subject);
/// The same as sentences, and the built-in profiles that explain the case in the same way.
std::vector<std::string> hints_for(const SequentialCase& subject);

}  // namespace mqspec::oracle
