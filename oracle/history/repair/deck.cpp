#include "oracle/history/repair/deck.hpp"

#include <algorithm>
#include <numeric>

#include "oracle/io/dice.hpp"

namespace mqspec::oracle {

Deck::Deck(const Timeline& timeline) {
  std::map<Number, Index> levels;
  for (Index index = 0; index < timeline.messages.size(); ++index) {
    const TimelineMessage& message = timeline.messages[index];
    if (!message.takes_a_turn) continue;
    const Period& period = timeline.periods[message.periods.front()];
    cards_.push_back({index, timeline.acts[period.arrival].interval, timeline.leaving_time(period),
                      levels.try_emplace(period.place.rank, levels.size()).first->second,
                      message.shown_partition});
  }
  levels_ = levels.size();
  std::ranges::sort(cards_, {}, [](const Card& card) { return std::pair(card.arrives.call, card.message); });
  for (Index card = 0; card <= size(); ++card)
    links_.push_back({card == 0 ? size() : card - 1, card == size() ? 0 : card + 1});
  is_taken_.resize(links_.size());
  by_leaving_.resize(links_.size());
  std::iota(by_leaving_.begin(), by_leaving_.end(), 0);
  std::ranges::sort(by_leaving_.begin(), by_leaving_.end() - 1, {},
                    [&](Index card) { return cards_[card].leaves.returned; });
}

void Deck::take(Index card) {
  links_[links_[card].previous].next = links_[card].next;
  links_[links_[card].next].previous = links_[card].previous;
  is_taken_[card] = true;
  Index place = first_left_.back();
  while (is_taken_[by_leaving_[place]]) ++place;
  first_left_.push_back(place);
  fingerprint_ ^= Dice(card).below(SIZE_MAX);
}

void Deck::put_back(Index card) {
  links_[links_[card].previous].next = links_[links_[card].next].previous = card;
  is_taken_[card] = false;
  first_left_.pop_back();
  fingerprint_ ^= Dice(card).below(SIZE_MAX);
}

}  // namespace mqspec::oracle
