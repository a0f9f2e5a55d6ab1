// This is focused Metropolis search: a move that makes things worse is kept now and then, so that a flaw can
// wander until it meets room or its opposite.
#include "oracle/history/repair/flaw_removal.hpp"

#include <algorithm>
#include <bit>

#include "oracle/io/dice.hpp"

namespace mqspec::oracle {
namespace {

class FlawRemover {
 public:
  FlawRemover(const Timeline& timeline, TrialOrder& order) : timeline_(timeline), order_(order) {}

  bool run(std::chrono::steady_clock::time_point deadline) {
    const std::size_t size = std::min<std::size_t>(timeline_.acts.size(), 200);
    const std::size_t most_tries = 25 * size * size;
    std::size_t flaws_before = SIZE_MAX;
    for (std::size_t tries = 16;;) {
      std::vector<Flaw> flaws = order_.find_flaws();
      if (flaws.empty()) return true;
      if (4 * flaws.size() > 3 * std::min(std::exchange(flaws_before, flaws.size()), SIZE_MAX / 4))
        tries *= 3;
      if (tries * flaws.size() > (3 * most_tries) + (100 * timeline_.acts.size())) return false;
      for (const Flaw& flaw : flaws) {
        for (std::size_t left = tries; left > 0 && order_.has(flaw);) {
          if (std::chrono::steady_clock::now() > deadline) return false;
          const std::size_t length = std::min(
              left, std::size_t{16} << dice_.below(static_cast<std::size_t>(std::bit_width(tries / 16))));
          left -= std::min(length, chase(flaw, length, tries > 100));
        }
      }
    }
  }

 private:
  /// Works on a flaw and on those that its moves cause, until all is better than before. If that takes more
  /// than `tries`, it takes everything back that made things worse. Says how many it used.
  std::size_t chase(const Flaw& first, std::size_t tries, bool is_stubborn) {
    constexpr Number hopeless = 12;
    heat_ = static_cast<std::size_t>(is_stubborn ? dice_.one_of({5, 15, 30, 50}) : 10);
    stirs_ = static_cast<std::size_t>(is_stubborn ? dice_.one_of({0, 50, 80}) : 0);
    turn_changes_ =
        static_cast<std::size_t>(order_.turns().empty() ? 0 : dice_.one_of({0, 10, is_stubborn ? 60 : 0}));
    open_ = {first};
    TrialOrder::Mark no_worse = order_.start_afresh();
    std::size_t used = 0;
    while (used < tries && !open_.empty() && order_.cost() >= 0 && order_.cost() < hopeless) {
      Flaw& flaw = open_[dice_.below(open_.size())];
      if (!order_.has(flaw)) {
        flaw = open_.back();
        open_.pop_back();
        continue;
      }
      ++used;
      const TrialOrder::Mark before = order_.mark();
      try_a_move(flaw) && is_bearable(order_.cost() - before.cost) ? order_.add_new_flaws_to(open_)
                                                                   : order_.go_back_to(before);
      if (order_.cost() <= 0) no_worse = order_.mark();
    }
    order_.go_back_to(no_worse);
    return std::max<std::size_t>(used, 1);
  }

  bool is_bearable(Number added_cost) {
    while (added_cost > 0 && dice_.percent(heat_)) --added_cost;
    return added_cost <= 0;
  }

  /// 1 or more, and mostly small.
  Index short_distance() {
    Index distance = 1;
    while (dice_.percent(60)) ++distance;
    return distance;
  }

  /// Either may be the one that moves.
  bool reverse(Index one, Index other) {
    return dice_.percent(50) ? order_.move_past(one, other, turns_) : order_.move_past(other, one, turns_);
  }

  bool try_a_move(const Flaw& flaw) {
    turns_ = flaw.kind == Flaw::Kind::turn || dice_.percent(turn_changes_) ? Turns::free : Turns::kept;
    if (dice_.percent(stirs_)) return stir_near(act_of(flaw));
    if (flaw.kind == Flaw::Kind::number) return change_number(flaw.one);
    if (flaw.kind == Flaw::Kind::turn) return change_turn(flaw.one);
    const Period& leaving = timeline_.periods[flaw.one];
    const Period& waiting = timeline_.periods[flaw.other];
    if (turns_ == Turns::free && dice_.percent(70))
      return change_turn(dice_.percent(50) ? leaving.message : waiting.message);
    const bool share_a_level =
        leaving.place.lane == waiting.place.lane && leaving.place.rank == waiting.place.rank;
    if (dice_.percent(40)) return reverse(leaving.delivery, waiting.delivery);
    if (share_a_level && (waiting.placed_by == waiting.arrival || dice_.percent(50)))
      return reverse(leaving.placed_by, waiting.placed_by);
    return reverse(leaving.delivery, waiting.arrival);
  }

  Index act_of(const Flaw& flaw) {
    if (flaw.kind != Flaw::Kind::overtaking)
      return flaw.kind == Flaw::Kind::number ? flaw.one : timeline_.publish_of(flaw.one);
    const Period& period = timeline_.periods[dice_.percent(50) ? flaw.one : flaw.other];
    return period.delivery == no_index || dice_.percent(30) ? period.arrival : period.delivery;
  }

  /// What is in the way may be something that no flaw points at.
  bool stir_near(Index act) {
    const auto near = [&](Index place, Index distance) {
      return dice_.percent(50) ? place + distance : place - distance;
    };
    const Index one =
        near(order_.place_of(act), static_cast<Index>(dice_.below(std::size_t{5} * short_distance())));
    const Index other = near(one, short_distance());
    return std::max(one, other) < order_.acts().size() &&
           order_.move_past(order_.acts()[one], order_.acts()[other], turns_);
  }

  bool change_number(Index act) {
    constexpr Index furthest = 200;
    const bool forwards = dice_.percent(50);
    const bool wants_more = (order_.excess_of(act) < 0) == forwards;
    Index place = order_.place_of(act);
    for (Index left = short_distance(), looked = 0; left > 0; ++looked) {
      place += forwards ? 1 : no_index;
      if (place >= order_.acts().size() || looked == furthest) return false;
      if (TrialOrder::effect_on(timeline_.acts[act], timeline_.acts[order_.acts()[place]]) ==
          (wants_more ? 1 : -1))
        --left;
    }
    return reverse(act, order_.acts()[place]);
  }

  /// Passing another publish shifts all between them, and changing places with it does not.
  bool change_turn(Index message) {
    const Index turn = order_.turn_of(message);
    const bool forwards = dice_.percent(50);
    const Index other_turn = forwards ? turn + short_distance() : turn - short_distance();
    if (turn == no_index || other_turn >= order_.turns().size()) return false;
    const auto publish_at = [&](Index at) { return timeline_.publish_of(order_.turns()[at]); };
    const Index own = publish_at(turn);
    const Index other = publish_at(other_turn);
    const Index neighbour = publish_at(forwards ? turn + 1 : turn - 1);
    if (!reverse(own, other)) return false;
    if (neighbour == other || dice_.percent(30)) return true;
    const bool is_still_beyond = (order_.place_of(other) > order_.place_of(neighbour)) == forwards;
    const bool is_still_short = (order_.place_of(own) < order_.place_of(neighbour)) == forwards;
    return is_still_beyond ? order_.move_past(other, neighbour, turns_)
                           : !is_still_short || order_.move_past(own, publish_at(other_turn), turns_);
  }

  const Timeline& timeline_;
  TrialOrder& order_;
  std::vector<Flaw> open_;
  // Percentages, drawn anew for each chase.
  std::size_t heat_ = 0;
  std::size_t stirs_ = 0;
  std::size_t turn_changes_ = 0;
  Turns turns_ = Turns::kept;
  Dice dice_{1};
};

}  // namespace

bool remove_flaws(const Timeline& timeline, TrialOrder& order,
                  std::chrono::steady_clock::time_point deadline) {
  return FlawRemover(timeline, order).run(deadline);
}

}  // namespace mqspec::oracle
