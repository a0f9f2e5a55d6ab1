// Limits on the number of ready messages.
#include <algorithm>
#include <tuple>

#include "model/rules.hpp"

namespace mqspec::model {
namespace {

bool is_too_long(const Queue& queue) {
  return queue.declared.max_length && std::ssize(queue.ready) > *queue.declared.max_length;
}

/// A message that could be delivered next. The first option is the most urgent and then the oldest.
const Message* choose_head(Turn& turn, Queue& queue) {
  std::vector<const Message*> heads;
  for (const Home home : occupied_homes(queue)) {
    if (queue.unavailable.contains(home)) continue;
    const std::vector<const Message*> next = next_in(turn, queue, home, nullptr);
    heads.insert(heads.end(), next.begin(), next.end());
  }
  std::ranges::sort(heads, {},
                    [](const Message* head) { return std::tuple(head->place.rank, head->arrival); });
  while (!heads.empty()) {
    const Message* head = heads[turn.pick(heads.size())];
    if (turn.chooser.is_available(turn, queue, head->place.home)) return head;
    std::erase_if(heads, [&](const Message* other) { return other->place.home == head->place.home; });
  }
  return nullptr;
}

// length.drop-head
void drop_heads(Turn& turn, Queue& queue) {
  while (queue.declared.overflow == Overflow::drop_head && is_too_long(queue)) {
    const Message* head = choose_head(turn, queue);
    if (head == nullptr) return;
    kill(turn, queue, take_in_order(turn, queue, *head), Rule::length_drop_head);
  }
}

}  // namespace

// length.reject
bool is_over_length_limit(Turn& turn, const Queue& queue, const Message& newcomer) {
  if (!queue.declared.max_length || queue.declared.overflow != Overflow::reject) return false;
  if (turn.profile.reject_overflow == RejectOverflow::exact)
    return std::ssize(queue.ready) >= *queue.declared.max_length;
  // A lagging queue tells its publishers to stop. A dead letter has no publisher, and one that is new is told
  // only while the queue is still too long.
  return queue.overflowing && newcomer.deaths.empty() && (is_too_long(queue) || turn.either());
}

/// A return can put a queue over its limit while a subscriber has credit. The profile says which acts first.
void drop_heads_before_pushes(Turn& turn, Queue& queue) {
  if (!is_too_long(queue) || queue.declared.overflow != Overflow::drop_head) return;
  if (turn.profile.expiry != Expiry::at_head) notice_expiry(turn, queue);
  const DropHead knob = turn.profile.drop_head;
  if (knob == DropHead::before_pushes || (knob == DropHead::unspecified && turn.either()))
    drop_heads(turn, queue);
}

void enforce_length(Turn& turn, Queue& queue) {
  if (!queue.declared.max_length) return;
  drop_heads(turn, queue);
  notice_expiry(turn, queue);
  if (turn.profile.reject_overflow == RejectOverflow::lagging) {
    const bool reopens = std::ssize(queue.ready) <= *queue.declared.max_length * 4 / 5;
    queue.overflowing = is_too_long(queue) || (queue.overflowing && !reopens);
  }
}

}  // namespace mqspec::model
