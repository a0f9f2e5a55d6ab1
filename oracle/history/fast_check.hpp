// Judges one queue of a concurrent case by the interval methods.
#pragma once

#include "oracle/history/set_up.hpp"

namespace mqspec::oracle {

/// Exact for plain FIFO, priority and partitioned use. For anything else the same methods serve as a
/// filter: a violation is still certain, and otherwise the finding is `undecided`.
Finding check_quickly(const History& history, const SetUp& set_up, const Profile& profile, const Name& queue);

}  // namespace mqspec::oracle
