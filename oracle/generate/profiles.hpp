// Random profiles.
#pragma once

#include "model/schema/knob.hpp"
#include "oracle/io/dice.hpp"

namespace mqspec::oracle {

inline bool has_ranges_in_order(const Profile& profile) {
  return profile.least_priority <= profile.most_priority &&
         profile.least_max_priority <= profile.most_max_priority;
}

/// Half the time the reference, and otherwise a built-in profile, perhaps with a knob or two changed.
inline Profile draw_profile(Dice& dice) {
  Profile profile = dice.percent(50) ? dice.among(built_in_profiles()) : Profile();
  for (Number changes = dice.one_of({0, 0, 0, 1, 1, 2}); changes > 0; --changes) {
    const Knob& knob = dice.among(all_knobs());
    Profile other = profile;
    knob.type.set(other, dice.among(knob.type.common));
    if (has_ranges_in_order(other)) profile = other;
  }
  return profile;
}

}  // namespace mqspec::oracle
