// From times to ranks.
#pragma once

#include "oracle/history/history.hpp"

namespace mqspec::oracle {

class RankBuilder {
 public:
  /// For each entry in turn.
  void add(const Entry& entry);
  /// Equal times overlap, so on a tie calls rank before returns. Fills in the intervals and the last rank.
  void finish(History& history);

 private:
  struct Stamp {
    std::uint64_t time;
    Index slot;  ///< Twice the entry for a call, and one more for a return.
  };
  void add_time(Time time, Index slot);
  void sort_stamps();

  std::vector<Stamp> stamps_;
  std::vector<Time> other_times_;  // Every time, once one does not fit a signed 64-bit integer.
  bool has_other_times_ = false;
  std::vector<bool> is_timed_;
};

}  // namespace mqspec::oracle
