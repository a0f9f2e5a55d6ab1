// Each message's events, put in the only order that they can have.
#pragma once

#include "oracle/history/stays.hpp"

namespace mqspec::oracle {

struct Life {
  const Event* publish = nullptr;
  Index first_stay = 0;
  Index stays = 0;
  std::int32_t partition = -1;  ///< As shown anywhere.
  Index partition_entry = no_index;
};

struct Lives {
  BigVector<Life> lives;  ///< Of the messages that were certainly published.
  BigVector<Stay> stays;  ///< Without level and lane.
  BigVector<EmptyGet> empties;
  std::vector<Rank> unanswered_gets;  ///< Their calls.
  bool has_unseen_publishes = false;  ///< Unanswered, and never delivered.
  bool has_returns = false;
  std::optional<Conflict> conflict;
  /// Set if some message was left out, or a settle could not be placed. Then only a conflict is certain.
  bool is_incomplete = false;
};

struct LifeRules {
  const Profile& profile;
  bool has_other_returns = false;  ///< A close, a lease or a restart may return messages too.
};

Lives trace_lives(const History& history, const BigVector<Event>& events, const LifeRules& rules);

}  // namespace mqspec::oracle
