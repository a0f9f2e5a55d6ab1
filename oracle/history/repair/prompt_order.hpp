// The order that goes with a deal of turns, on a queue with one level and no returns.
#pragma once

#include "oracle/history/repair/timeline.hpp"

namespace mqspec::oracle {

/// Publishes, first deliveries and empty gets go as early as the turns let them, and other acts last.
std::vector<Index> prompt_order(const Timeline& timeline, const std::vector<Index>& turns, Number partitions);

}  // namespace mqspec::oracle
