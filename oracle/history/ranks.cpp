#include "oracle/history/ranks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace mqspec::oracle {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

}  // namespace

void RankBuilder::add_time(const std::optional<Time>& time) {
  const std::int64_t whole = time ? std::llrint(*time) : 0;
  if ((time && static_cast<Time>(whole) != *time) || !other_times_.empty()) {
    for (std::size_t slot = other_times_.size(); slot < keys_.size(); ++slot)
      other_times_.push_back(static_cast<Time>(static_cast<std::int64_t>(keys_[slot] ^ sign_bit)));
    other_times_.push_back(time.value_or(0));
  }
  append(keys_, static_cast<std::uint64_t>(whole) ^ sign_bit);
  has_time_.push_back(time.has_value());
}

void RankBuilder::add(const Entry& entry) {
  is_timed_.push_back(entry.is_timed());
  add_time(entry.call);
  entry.step.observation.error == Error::timeout ? add_time(std::nullopt) : add_time(entry.returned);
}

void RankBuilder::number_other_times() {
  BigVector<Time> sorted = other_times_;
  std::ranges::sort(sorted);
  for (std::size_t slot = 0; slot < other_times_.size(); ++slot)
    keys_[slot] =
        static_cast<std::uint64_t>(std::ranges::lower_bound(sorted, other_times_[slot]) - sorted.begin());
  other_times_ = BigVector<Time>();
}

// Spreading the slots over buckets by time leaves only tiny sorts, unless the times are bunched.
BigVector<RankBuilder::Slot> RankBuilder::slots_in_order() const {
  const auto for_each_slot = [&](const auto& visit) {
    for (Slot slot = 0; slot < keys_.size(); ++slot) {
      if (has_time_[slot]) visit(slot);
    }
  };
  std::uint64_t least = UINT64_MAX;
  std::uint64_t most = 0;
  for_each_slot([&](Slot slot) {
    least = std::min(least, keys_[slot]);
    most = std::max(most, keys_[slot]);
  });
  if (least > most) return {};
  const int spare_bits =
      static_cast<int>(std::bit_width(most - least)) - static_cast<int>(std::bit_width(keys_.size()));
  const auto shift = static_cast<unsigned>(std::clamp(spare_bits, 0, 63));

  BigVector<Index> ends(((most - least) >> shift) + 2);
  for_each_slot([&](Slot slot) { ++ends[((keys_[slot] - least) >> shift) + 1]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  BigVector<Slot> slots(ends.back());
  for_each_slot([&](Slot slot) { slots[ends[(keys_[slot] - least) >> shift]++] = slot; });
  for (Index begin = 0; const Index end : ends) {
    if (end - begin > 1) {
      std::ranges::sort(slots.begin() + begin, slots.begin() + end, {},
                        [&](Slot slot) { return std::pair(keys_[slot], slot % 2); });
    }
    begin = end;
  }
  return slots;
}

void RankBuilder::finish(History& history) {
  number_other_times();
  const BigVector<Slot> slots = slots_in_order();
  std::vector<bool> ties_with_the_last(slots.size());
  for (std::size_t index = 1; index < slots.size(); ++index)
    ties_with_the_last[index] =
        slots[index] % 2 == slots[index - 1] % 2 && keys_[slots[index]] == keys_[slots[index - 1]];
  keys_ = BigVector<std::uint64_t>();
  Rank rank = 1;
  history.intervals.resize(is_timed_.size());
  for (std::size_t entry = 0; entry < is_timed_.size(); ++entry) {
    history.intervals[entry] = is_timed_[entry] ? Interval{1, never} : Interval{rank + 1, rank + 2};
    if (!is_timed_[entry]) rank += 2;
  }
  for (std::size_t index = 0; index < slots.size(); ++index) {
    Interval& interval = history.intervals[slots[index] / 2];
    (slots[index] % 2 == 0 ? interval.call : interval.returned) = ties_with_the_last[index] ? rank : ++rank;
  }
  history.last_rank = rank;
  history.is_timed = std::move(is_timed_);
}

}  // namespace mqspec::oracle
