#include "oracle/history/ranks.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace mqspec::oracle {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;

}  // namespace

void RankBuilder::add_time(Time time, Index slot) {
  const bool is_in_range = time >= -0x1p63L && time < 0x1p63L;
  const std::int64_t whole = is_in_range ? std::llrint(time) : 0;
  if (!has_other_times_ && static_cast<Time>(whole) != time) {
    has_other_times_ = true;
    for (const Stamp& stamp : stamps_)
      other_times_.push_back(static_cast<Time>(static_cast<std::int64_t>(stamp.time ^ sign_bit)));
  }
  if (has_other_times_) other_times_.push_back(time);
  stamps_.push_back({static_cast<std::uint64_t>(whole) ^ sign_bit, slot});
}

void RankBuilder::add(const Entry& entry) {
  const auto slot = static_cast<Index>(2 * is_timed_.size());
  is_timed_.push_back(entry.is_timed());
  if (entry.call) add_time(*entry.call, slot);
  if (entry.returned && entry.step.observation.error != Error::timeout) add_time(*entry.returned, slot + 1);
}

// Spreading the stamps over buckets by time leaves only tiny sorts, unless the times are bunched.
void RankBuilder::sort_stamps() {
  if (has_other_times_) {
    std::vector<Time> distinct = other_times_;
    std::ranges::sort(distinct);
    for (std::size_t index = 0; index < stamps_.size(); ++index) {
      stamps_[index].time = static_cast<std::uint64_t>(
          std::ranges::lower_bound(distinct, other_times_[index]) - distinct.begin());
    }
  }
  if (stamps_.empty()) return;
  const auto [least, most] = std::ranges::minmax(stamps_, {}, &Stamp::time);
  const int spare_bits = static_cast<int>(std::bit_width(most.time - least.time)) -
                         static_cast<int>(std::bit_width(stamps_.size()));
  const auto shift = static_cast<unsigned>(std::clamp(spare_bits + 1, 0, 63));
  const auto bucket_of = [&, origin = least.time](const Stamp& stamp) {
    return (stamp.time - origin) >> shift;
  };

  std::vector<Index> ends(bucket_of(most) + 2);
  for (const Stamp& stamp : stamps_) ++ends[bucket_of(stamp) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<Stamp> spread(stamps_.size());
  for (const Stamp& stamp : stamps_) spread[ends[bucket_of(stamp)]++] = stamp;
  for (Index begin = 0; const Index end : ends) {
    if (end - begin > 1) {
      std::ranges::sort(spread.begin() + begin, spread.begin() + end, {},
                        [](const Stamp& stamp) { return std::pair(stamp.time, stamp.slot % 2); });
    }
    begin = end;
  }
  stamps_ = std::move(spread);
}

void RankBuilder::finish(History& history) {
  sort_stamps();
  Rank rank = 1;
  history.intervals.resize(is_timed_.size());
  for (std::size_t entry = 0; entry < is_timed_.size(); ++entry) {
    history.intervals[entry] = is_timed_[entry] ? Interval{1, never} : Interval{rank + 1, rank + 2};
    if (!is_timed_[entry]) rank += 2;
  }
  for (const Stamp& stamp : stamps_) {
    Interval& interval = history.intervals[stamp.slot / 2];
    (stamp.slot % 2 == 0 ? interval.call : interval.returned) = ++rank;
  }
  history.last_rank = rank;
  history.is_timed = std::move(is_timed_);
  stamps_ = std::vector<Stamp>();
}

}  // namespace mqspec::oracle
