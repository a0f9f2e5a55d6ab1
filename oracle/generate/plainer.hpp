// Other ways to show the fault that a small case shows. The plainest is the same whichever case led to it.
#pragma once

#include "oracle/generate/edits.hpp"

namespace mqspec::oracle {

/// What a case uses, but for the ops and fields that merely put a message in and fetch it.
Features triggers_of(const Moves& moves);

/// The smaller, the plainer.
std::pair<std::size_t, std::size_t> intricacy_of(const Moves& moves);

/// Each drops a feature or a step, or puts a plainer one in its place, and then looks at all that is left.
std::vector<Edit> plainer_edits(const Moves& moves, const Features& offered);

}  // namespace mqspec::oracle
