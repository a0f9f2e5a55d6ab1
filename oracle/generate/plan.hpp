// What one random case is about.
#pragma once

#include <map>
#include "oracle/generate/generator.hpp"

namespace mqspec::oracle {

struct Plan {
  Features features;  ///< Those left switched on.
  bool makes_mistakes = false;
  bool is_timed = false;
  bool has_leases = false;
  std::vector<Declare> queues;
  std::vector<Exchange> exchanges;
  std::vector<Number> priorities;
  std::size_t keys = 0;
  std::size_t consumers = 1;
  std::size_t backlog = 0;  ///< Publishes that come before everything else.
  std::size_t moves = 0;
  std::map<std::size_t, Command>
      slow_moves;       ///< On a real clock: each wait or restart, by the move before it.
  std::vector<Op> bag;  ///< Each op as often as its weight.
};

Plan draw_plan(Dice& dice, const Profile& profile, const CaseLimits& limits);
Number draw_lifetime_ms(Dice& dice, const CaseLimits& limits, bool may_be_zero);

}  // namespace mqspec::oracle
