// Makes a failing case smaller.
#pragma once

#include "oracle/generate/edits.hpp"

namespace mqspec::oracle {

struct Attempted {
  std::optional<Moves> best{};  ///< The moves really made by the smallest candidate that is an improvement.
  std::vector<std::size_t> fail_alike{};
};

struct Attempts {
  /// Plays some candidates. If one still fails, it gives the moves that were really made.
  std::function<Attempted(const std::vector<Moves>&)> play;
  std::function<bool()> has_time;
  std::function<std::size_t()> at_once;  ///< How many candidates take no longer than one.
};

/// Tries the edits in turn, until none is left that keeps the case failing.
Moves apply_edits(Moves moves, const std::function<std::vector<Edit>(const Moves&)>& edits_of,
                  const Attempts& attempts);

/// The same with `edits_for`. Also finds the threshold of each long repetition, large number and long text.
Moves shrink(Moves moves, const Attempts& attempts);

}  // namespace mqspec::oracle
