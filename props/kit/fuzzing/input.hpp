// A fuzzer's input as moves, and back.
#pragma once

#include <span>

#include "mqspec/profile.hpp"
#include "oracle/generate/case_limits.hpp"
#include "oracle/generate/moves.hpp"

namespace mqspec::kit {

/// A target that states no limits is spared numbers that few would expect.
oracle::CaseLimits fuzzing_limits(const Capabilities& capabilities);

/// A script, without the lines that are broken or ask too much. Any other bytes are rolls of dice.
oracle::Moves moves_in(std::span<const std::uint8_t> bytes, const Profile& profile,
                       const oracle::CaseLimits& limits);

/// A script, with a comment above each move that is more than its command.
std::string input_for(const oracle::Moves& moves);

bool asks_too_much(const Command& command, const Profile& profile, const oracle::CaseLimits& limits);

}  // namespace mqspec::kit
