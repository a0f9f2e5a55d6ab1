// An order of publishes in which round robin lets each partition's messages leave in order.
#pragma once

#include <chrono>

#include "oracle/history/repair/timeline.hpp"

namespace mqspec::oracle {

struct Deal {
  std::vector<Index> turns;       ///< The messages that take a turn, or the first few if the search gives up.
  std::optional<Index> misfit{};  ///< If no order is possible, a message that none got past.
};

/// It heeds only the times of publishes, deliveries, returns and empty gets, and the partitions that are
/// shown.
Deal deal_turns(const Timeline& timeline, Number partitions, std::chrono::steady_clock::time_point deadline);

}  // namespace mqspec::oracle
