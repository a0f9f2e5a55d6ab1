// Depth first, turn by turn. All that the past leaves behind is how soon each line can be clear,
// and by when the queue must next be empty.
#include "oracle/history/repair/turns.hpp"

#include <algorithm>

#include "oracle/history/repair/dead_ends.hpp"
#include "oracle/history/repair/deck.hpp"
#include "oracle/io/dice.hpp"

namespace mqspec::oracle {
namespace {

constexpr std::size_t rounds_looked_back = 12;
constexpr std::size_t longest_retreat = 256;

class TurnDealer {
 public:
  TurnDealer(const Timeline& timeline, Number partitions)
      : timeline_(timeline),
        has_returns_(timeline.periods.size() > timeline.messages.size()),
        partitions_(static_cast<std::size_t>(partitions)),
        cards_(timeline),
        handicaps_(cards_.size()),
        clear_at_(cards_.levels() * partitions_) {
    for (const Act& act : timeline.acts) {
      if (act.finds_it_empty()) empties_.push_back(act.interval);
    }
    empties_.push_back({never, never});
    std::ranges::sort(empties_, {}, &Interval::call);
    for (std::size_t index = empties_.size() - 1; index-- > 0;)
      empties_[index].returned = std::min(empties_[index].returned, empties_[index + 1].returned);
  }

  Deal deal(std::chrono::steady_clock::time_point deadline) {
    const bool can_try_all = cards_.size() <= longest_retreat && !has_returns_;
    const std::size_t patience =
        std::min(std::size_t{200} * cards_.size() * cards_.size(), 8'000'000 / (clear_at_.size() + 4)) *
        (can_try_all ? 16 : 1);
    constexpr std::size_t restart_after = 4096;
    std::size_t furthest = 0;
    Index furthest_left = 0;
    std::size_t next_option = 0;
    for (std::size_t dead_ends = 0; dealt_.size() < cards_.size();) {
      list_options();
      const bool is_ruled_out =
          next_option == 0 && !options_.empty() && failed_.rule_out(fingerprint(), times());
      if (next_option < options_.size() && !is_ruled_out) {
        take(options_[next_option], next_option);
        next_option = 0;
        if (dealt_.size() > furthest) {
          dead_ends = 0;
          failed_.forget_if_many();
          furthest_left = cards_.first();
        }
        furthest = std::max(furthest, dealt_.size());
      } else if (dealt_.empty() && lenient_turns_.empty() && !has_returns_ && !has_skipped_cards_) {
        return {{}, cards_[furthest_left].message};
      } else if (dead_ends % 64 == 0 && std::chrono::steady_clock::now() > deadline) {
        break;
      } else if (dealt_.empty() || ++dead_ends > patience || furthest > dealt_.size() + longest_retreat) {
        lenient_turns_.insert(furthest);
        failed_.clear();
        dead_ends = next_option = 0;
      } else if (can_try_all && dead_ends % restart_after == 0) {
        start_again_in_another_order();
        next_option = 0;
      } else {
        if (next_option > 0) failed_.add(fingerprint(), earliest_equal_times());
        next_option = take_back() + 1;
      }
    }
    std::vector<Index> messages;
    messages.reserve(dealt_.size());
    for (const Dealt& dealt : dealt_) messages.push_back(cards_[dealt.card].message);
    return {std::move(messages)};
  }

 private:
  struct Dealt {
    Index card;
    std::size_t option;
    Rank clear_at;      ///< Of its line, before it.
    Rank all_clear_at;  ///< With it.
    Index empties_met;
  };

  [[nodiscard]] std::uint64_t lateness(Index index) const {
    const Card& card = cards_[index];
    return handicaps_[index] + card.arrives.call + card.arrives.returned + card.leaves.call +
           card.leaves.returned;
  }
  [[nodiscard]] std::size_t line_for(const Card& card) const {
    return (card.level * partitions_) + (dealt_.size() % partitions_);
  }

  /// In this turn's partition. It cannot pass an earlier message while that has certainly come back.
  [[nodiscard]] Rank soonest_leave(const Card& card) const {
    Rank soonest = std::max(clear_at_[line_for(card)], card.leaves.call);
    const std::size_t rounds = has_returns_ ? std::min(rounds_looked_back, dealt_.size() / partitions_) : 0;
    for (std::size_t round = rounds; round > 0; --round) {
      const Card& ahead = cards_[dealt_[dealt_.size() - (round * partitions_)].card];
      const std::span<const Index> periods = timeline_.messages[ahead.message].periods;
      for (const Index index : periods.subspan(1, std::min(periods.size() - 1, rounds_looked_back))) {
        const Period& period = timeline_.periods[index];
        if (ahead.level == card.level && period.placed_by != period.arrival &&
            timeline_.acts[period.arrival].interval.returned < soonest)
          soonest = std::max(soonest, timeline_.leaving_time(period).call);
      }
    }
    return soonest;
  }

  [[nodiscard]] Rank all_clear_at() const { return dealt_.empty() ? 0 : dealt_.back().all_clear_at; }

  /// The queue can be empty from when all lines are clear until the next publish is due.
  void meet_empties(Rank next_publish_by) {
    empties_met_ = dealt_.empty() ? 0 : dealt_.back().empties_met;
    while (all_clear_at() < next_publish_by && empties_[empties_met_].call < next_publish_by) ++empties_met_;
  }

  /// Those that can be published next and fit this turn's partition, the likeliest first.
  void list_options() {
    constexpr std::size_t most_looked_at = 64;
    options_.clear();
    Rank deadline = never;
    for (Index card = cards_.first();
         card != cards_.size() && cards_[card].arrives.call < deadline && options_.size() < most_looked_at;
         card = cards_.after(card)) {
      deadline = std::min(deadline, cards_[card].arrives.returned);
      options_.push_back(card);
    }
    meet_empties(deadline);
    has_skipped_cards_ = has_skipped_cards_ || options_.size() == most_looked_at;
    std::ranges::sort(options_, {}, [&](Index card) { return std::pair(lateness(card), card); });
    if (lenient_turns_.contains(dealt_.size())) return;
    const auto fits_nowhere = [&](Index card) {
      const std::span<const Rank> lines =
          std::span(clear_at_).subspan(cards_[card].level * partitions_, partitions_);
      return std::ranges::none_of(lines,
                                  [&](Rank clear_at) { return clear_at <= cards_[card].leaves.returned; });
    };
    if (fits_nowhere(cards_.first_to_leave()) || std::ranges::any_of(options_, fits_nowhere))
      options_.clear();
    const auto turn = static_cast<Number>(dealt_.size() % partitions_);
    std::erase_if(options_, [&](Index card) {
      return cards_[card].partition.value_or(turn) != turn ||
             soonest_leave(cards_[card]) >
                 std::min(cards_[card].leaves.returned, empties_[empties_met_].returned);
    });
    if (!has_returns_) keep_one_of_a_kind();
  }

  void keep_one_of_a_kind() {
    auto kept = options_.begin();
    for (const Index card : options_) {
      const auto like = std::find_if(options_.begin(), kept,
                                     [&](Index other) { return cards_[card].is_like(cards_[other]); });
      if (like == kept) {
        *kept++ = card;
      } else if (cards_[card].arrives.returned < cards_[*like].arrives.returned) {
        *like = card;
      }
    }
    options_.erase(kept, options_.end());
  }

  std::span<const Rank> times() {
    times_ = clear_at_;
    times_.insert(times_.end(), {all_clear_at(), never - empties_[empties_met_].returned});
    return times_;
  }

  /// The earliest times with the same future. A line's matters only through the cards that it keeps out.
  std::span<const Rank> earliest_equal_times() {
    constexpr std::size_t most_looked_at = 256;
    if (has_returns_) return times();
    times_.assign(clear_at_.size(), 0);
    std::size_t looked_at = 0;
    for (Index card = cards_.first(); card != cards_.size() && cards_[card].arrives.call < all_clear_at();
         card = cards_.after(card)) {
      if (++looked_at > most_looked_at) return times();
      const Rank leaves_by = cards_[card].leaves.returned;
      const std::size_t first = cards_[card].level * partitions_;
      for (std::size_t line = first; leaves_by < all_clear_at() && line < first + partitions_; ++line) {
        if (leaves_by < clear_at_[line]) times_[line] = std::max(times_[line], leaves_by + 1);
      }
    }
    const Interval empty = empties_[empties_met_];
    times_.insert(times_.end(), {all_clear_at() > empty.call ? all_clear_at() : 0, never - empty.returned});
    return times_;
  }

  /// Of the cards that are left, and the messages that have yet to come back to their lines.
  [[nodiscard]] std::uint64_t fingerprint() const {
    std::uint64_t fingerprint = cards_.fingerprint();
    for (std::size_t turn = dealt_.size() - std::min(dealt_.size(), rounds_looked_back * partitions_);
         has_returns_ && turn < dealt_.size(); ++turn) {
      const Card& card = cards_[dealt_[turn].card];
      const std::size_t line = (card.level * partitions_) + (turn % partitions_);
      if (timeline_.leaving_time(timeline_.periods[timeline_.messages[card.message].periods.back()]).call >
          clear_at_[line])
        fingerprint ^= Dice(~line, card.message).below(SIZE_MAX);
    }
    return fingerprint;
  }

  void take(Index card, std::size_t option) {
    const Rank after = std::min(soonest_leave(cards_[card]), cards_[card].leaves.returned);
    const Rank before = std::exchange(clear_at_[line_for(cards_[card])], after);
    dealt_.push_back({card, option, before, std::max(all_clear_at(), after), empties_met_});
    cards_.take(card);
  }

  /// An early mistake can take for ever to undo. The dead ends are kept, so no work is lost.
  void start_again_in_another_order() {
    while (!dealt_.empty()) take_back();
    const std::size_t most = std::size_t{16} << dice_.below(6);
    for (std::uint64_t& handicap : handicaps_) handicap = dice_.below(most);
  }

  std::size_t take_back() {
    const Dealt last = dealt_.back();
    dealt_.pop_back();
    clear_at_[line_for(cards_[last.card])] = last.clear_at;
    cards_.put_back(last.card);
    return last.option;
  }

  const Timeline& timeline_;
  bool has_returns_;
  bool has_skipped_cards_ = false;
  std::size_t partitions_;
  Deck cards_;
  std::vector<std::uint64_t> handicaps_;
  std::vector<Rank> clear_at_;
  std::vector<Interval> empties_;  // By call, each with the first return from there on.
  Index empties_met_ = 0;
  std::vector<Rank> times_;
  std::vector<Dealt> dealt_;
  std::vector<Index> options_;
  std::set<std::size_t> lenient_turns_;  // No way past these was found, so any card will do.
  DeadEnds failed_;
  Dice dice_{1};
};

}  // namespace

Deal deal_turns(const Timeline& timeline, Number partitions, std::chrono::steady_clock::time_point deadline) {
  return TurnDealer(timeline, partitions).deal(deadline);
}

}  // namespace mqspec::oracle
