// Random cases, for `mqspec test`, RapidCheck and libFuzzer alike.
#pragma once

#include "oracle/generate/suiting.hpp"
#include "oracle/io/dice.hpp"

namespace mqspec::oracle {

/// Each case switches some features off and reweights the rest, so that some build backlogs and others churn.
Moves generate_case(Dice& dice, const Profile& profile, const CaseLimits& limits);

}  // namespace mqspec::oracle
