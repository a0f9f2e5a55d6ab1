// Makes a failing case smaller.
#pragma once

#include <functional>

#include "oracle/generate/moves.hpp"

namespace mqspec::oracle {

using Edit = std::function<void(Moves&)>;

/// Each makes `moves` strictly simpler, the boldest first. Deleting a publish shifts every later round-robin
/// placement, so there are also edits that delete runs and pairs, and that reduce numbers.
std::vector<Edit> edits_for(const Moves& moves);

/// `attempt` plays a candidate. If that still fails, it gives the moves that were really made.
Moves shrink(Moves moves, const std::function<std::optional<Moves>(const Moves&)>& attempt,
             const std::function<bool()>& has_time);

}  // namespace mqspec::oracle
