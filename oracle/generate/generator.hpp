// Random cases, for `mqspec test`, RapidCheck and libFuzzer alike.
#pragma once

#include "model/schema/features.hpp"
#include "oracle/generate/suiting.hpp"
#include "oracle/io/dice.hpp"

namespace mqspec::oracle {

struct CaseLimits {
  Features features = Features::everything();
  bool real_clock = false;  ///< Waits and restarts are slow, so they are made rare.
  std::size_t most_moves = 80;
  std::size_t deepest_backlog = 600;
  /// Negative sizes and the like. No vendor says what they do, so only our own engine and model are held to
  /// them.
  bool has_odd_values = false;
};

/// Each case switches some features off and reweights the rest, so that some build backlogs and others churn.
Moves generate_case(Dice& dice, const Profile& profile, const CaseLimits& limits);

}  // namespace mqspec::oracle
