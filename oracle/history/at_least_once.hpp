// Loss and phantoms only, for brokers under faults, which may reorder and repeat.
#pragma once

#include "oracle/history/history.hpp"

namespace mqspec::oracle {

/// A message is lost if its publish succeeded, it was never delivered, and a later get found the queue empty.
Finding count_deliveries(const History& history, Tally& tally);

}  // namespace mqspec::oracle
