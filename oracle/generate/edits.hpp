// Ways to make a case simpler.
#pragma once

#include <functional>

#include "oracle/generate/moves.hpp"

namespace mqspec::oracle {

using Edit = std::function<void(Moves&)>;

/// Each makes `moves` strictly simpler, the boldest first. Deleting a publish shifts every later round-robin
/// placement, so there are also edits that delete runs and pairs, and that reduce numbers. Long repetitions
/// are left to the shrinker.
std::vector<Edit> edits_for(const Moves& moves);

/// Each does without one queue, op or field altogether.
std::vector<Edit> edits_of_whole_features(const Moves& moves);

/// The fields and values of the numbers above 0. Durations are left out, since they must stay well apart.
std::set<std::pair<Field, Number>> numbers_in(Moves moves);
void replace_number(Moves& moves, Field changed, Number from, Number to);
void erase_run(Moves& moves, std::size_t start, std::size_t length);

}  // namespace mqspec::oracle
