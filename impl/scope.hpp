// What the engine handles. Engine::covers says the same of profiles.
#pragma once

#include "model/schema/features.hpp"
#include "mqspec/profile.hpp"

namespace mqspec::impl {

const Features& handled_features();
/// Where a profile leaves a knob unspecified, the engine does as `reference` has it.
Profile resolved(Profile profile);

}  // namespace mqspec::impl
