// The states from which a search found no way on.
#pragma once

#include <algorithm>
#include <span>
#include <unordered_map>

#include "oracle/history/history.hpp"

namespace mqspec::oracle {

/// A state is a fingerprint and some times, of which a later one is never better.
class DeadEnds {
 public:
  void add(std::uint64_t fingerprint, std::span<const Rank> times) {
    std::vector<Rank>& known = by_fingerprint_[fingerprint];
    known.insert(known.end(), times.begin(), times.end());
    times_kept_ += times.size();
  }

  /// Whether the state is no better than one of them.
  [[nodiscard]] bool rule_out(std::uint64_t fingerprint, std::span<const Rank> times) const {
    const auto found = by_fingerprint_.find(fingerprint);
    if (found == by_fingerprint_.end()) return false;
    for (std::span<const Rank> known = found->second; !known.empty(); known = known.subspan(times.size())) {
      if (std::ranges::equal(known.first(times.size()), times, std::less_equal())) return true;
    }
    return false;
  }

  void clear() { *this = {}; }
  void forget_if_many() {
    constexpr std::size_t many = 1'000'000;
    if (times_kept_ > many) clear();
  }

 private:
  std::unordered_map<std::uint64_t, std::vector<Rank>> by_fingerprint_;
  std::size_t times_kept_ = 0;
};

}  // namespace mqspec::oracle
