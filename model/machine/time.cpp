// The virtual clock, its deadlines, and expiry.
#include <algorithm>

#include "model/machine/machine.hpp"

namespace mqspec::machine {
namespace {

/// Within the slack of a real clock, either answer is right. The first option is the exact clock's.
bool has_passed_by(CurrentStep& step, Number deadline_ms, Number now_ms) {
  const bool exactly = deadline_ms <= now_ms;
  const Number slack_ms = step.state.slack_ms;
  const bool near = slack_ms > 0 && std::abs(deadline_ms - now_ms) <= slack_ms;
  return near && !step.either() ? !exactly : exactly;
}

/// On a real clock, a lease or another queue's expiry may overtake the earliest deadline by up to the slack.
bool is_near_the_earliest(const CurrentStep& step, const Deadline& deadline) {
  const State& state = step.state;
  const Deadline& earliest = *state.deadlines.begin();
  return deadline.at_ms <= std::min(earliest.at_ms, step.until_ms) + state.slack_ms &&
         (state.slack_ms > 0 || deadline.order == earliest.order);
}

/// A queue's expiries keep the order of their arrivals, and its delays that in which they began.
Number turn_in_line(const Deadline& deadline) {
  return deadline.rule == Rule::delay_wait ? deadline.order : deadline.message.arrival;
}

/// Whether all that are near the earliest are in one such line, and in its order.
bool are_in_line(CurrentStep& step) {
  const std::set<Deadline>& deadlines = step.state.deadlines;
  auto last = deadlines.begin();
  if (step.in_line_until > *last) last = std::prev(deadlines.upper_bound(*step.in_line_until));
  for (auto next = std::next(last); next != deadlines.end() && is_near_the_earliest(step, *next);
       last = next++) {
    if (is_of_a_lease(last->rule) || next->rule != last->rule || last->queue != next->queue ||
        turn_in_line(*last) > turn_in_line(*next))
      return false;
    step.in_line_until = *next;
  }
  return true;
}

/// The earliest deadline or one near it, but none before an earlier one that is ahead of it in its line.
Deadline choose_deadline(CurrentStep& step) {
  if (are_in_line(step) || step.either()) return *step.state.deadlines.begin();
  std::vector<const Deadline*> options;
  std::map<std::pair<std::string_view, Rule>, Number> first_in_line;
  for (const Deadline& deadline : step.state.deadlines) {
    if (!options.empty() && !is_near_the_earliest(step, deadline)) break;
    if (!is_of_a_lease(deadline.rule)) {
      Number& first =
          first_in_line.try_emplace({deadline.queue, deadline.rule}, turn_in_line(deadline)).first->second;
      if (first < turn_in_line(deadline)) continue;
      first = turn_in_line(deadline);
    }
    options.push_back(&deadline);
  }
  return options.size() == 1 ? *options.front() : *options[1 + step.pick(options.size() - 1)];
}

bool has_a_deadline_by_now(const State& state) {
  return !state.deadlines.empty() && state.deadlines.begin()->at_ms <= state.now_ms;
}

const Message* any_unnoticed(CurrentStep& step, const Queue& queue) {
  const auto chosen = static_cast<std::ptrdiff_t>(step.pick(queue.unnoticed.size()));
  return &*queue.ready.find(*std::next(queue.unnoticed.begin(), chosen));
}

const Message* expired_level_head(const Queue& queue) {
  for (auto head = queue.ready.begin(); head != queue.ready.end();
       head = queue.ready.lower_bound(
           MessageRef{{0, head->place.lane, head->place.rank + 1, -largest_number}})) {
    if (head->expired) return &*head;
  }
  return nullptr;
}

// ttl.notice
const Message* next_noticed(CurrentStep& step, Queue& queue) {
  if (queue.unnoticed.empty()) return nullptr;
  if (step.profile.expiry == Expiry::at_head && queue.partitions() == 1) {
    if (!queue.unavailable.empty()) return nullptr;
    const std::vector<const Message*> heads = next_in(step, queue, 0, nullptr);
    const Message* head =
        std::ranges::any_of(heads, &Message::expired) ? heads[step.pick(heads.size())] : nullptr;
    return head != nullptr && head->expired ? head : nullptr;
  }
  if (step.profile.expiry == Expiry::at_level_head && queue.partitions() == 1)
    return queue.unavailable.empty() ? expired_level_head(queue) : nullptr;
  if (step.profile.expiry != Expiry::at_once) return step.chooser.notice(step, queue);
  return any_unnoticed(step, queue);
}

}  // namespace

const Message* Chooser::notice(CurrentStep& step, Queue& queue) {
  return step.either() ? any_unnoticed(step, queue) : nullptr;
}

void apply(CurrentStep& step, const Advance& command) {
  if (command.ms < 0 || command.ms > largest_number - step.state.now_ms) {
    step.refuses({{Error::invalid, Rule::declare_range}});
  } else {
    step.until_ms += command.ms;
  }
}

void add_deadline(CurrentStep& step, Deadline deadline) {
  if (step.in_line_until > deadline) step.in_line_until.reset();
  step.state.deadlines.insert(step.state.deadlines.end(), std::move(deadline));
}

/// A lifetime of 0 ends before any other deadline, but after the pushes that follow the arrival.
std::optional<Deadline> expiry_of(const Queue& queue, const Message& message) {
  if (!message.ttl_ms || message.expired) return std::nullopt;
  const Number order = *message.ttl_ms == 0 ? 0 : message.published;
  return Deadline{message.arrived_at_ms + *message.ttl_ms, order, Rule::ttl_expiry, queue.name(), message};
}

bool has_passed(CurrentStep& step, Number deadline_ms) {
  return has_passed_by(step, deadline_ms, step.state.now_ms);
}

void check_duration(CurrentStep& step, std::optional<Number> ms, Number most, Refusals& refusals) {
  if (!ms) return;
  const bool is_awkward = *ms > most || *ms % step.profile.time_grain_ms != 0;
  if (*ms < 0 || *ms > largest_number || (is_awkward && step.chooser.objects(step, Error::invalid)))
    refusals.push_back({Error::invalid, Rule::declare_range});
}

Number on_the_grain(CurrentStep& step, Number ms) {
  const Number beyond = ms == 0 ? 0 : ms % step.profile.time_grain_ms;
  if (beyond == 0) return ms;
  return std::array{ms, ms - beyond + step.profile.time_grain_ms, ms - beyond}.at(step.pick(3));
}

// ttl.expiry. The age matters while other deadlines of the same instant fire first.
bool has_expired(const State& state, const Message& message) {
  const Number ttl_ms = message.ttl_ms.value_or(0);
  return message.expired || (ttl_ms > 0 && (state.slack_ms == 0 || state.is_punctual) &&
                             message.arrived_at_ms + ttl_ms <= state.now_ms);
}

bool expired_while_held(CurrentStep& step, const Message& message) {
  return message.ttl_ms && has_passed(step, message.arrived_at_ms + *message.ttl_ms);
}

void notice_expiry(CurrentStep& step, Queue& queue) {
  while (const Message* message = next_noticed(step, queue)) {
    step.cite(Rule::ttl_notice);
    // One that comes back expired has no order with those that the same close brought to their limit.
    const auto letters = step.in_transit.find(queue.name());
    const bool dies_with_them =
        letters != step.in_transit.end() &&
        (message->ready_by == Rule::close_returns || message->ready_by == Rule::cancel_keeps);
    kill(step, queue, take_in_order(step, queue, *message), Rule::ttl_expiry,
         dies_with_them ? letters->second.back().batch : 0);
  }
}

// ttl.expiry, lease.expiry, delay.wait
bool fire_deadline(CurrentStep& step) {
  State& state = step.state;
  state.is_punctual = state.is_punctual && has_a_deadline_by_now(state);
  if (state.deadlines.empty() ||
      (!state.is_punctual && !has_passed_by(step, state.deadlines.begin()->at_ms, step.until_ms)))
    return false;
  const Deadline deadline = choose_deadline(step);
  state.now_ms = std::clamp(deadline.at_ms, state.now_ms, step.until_ms);
  Queue& queue = state.queues.at(deadline.queue);
  if (deadline.rule != Rule::ttl_expiry) {
    deadline.rule == Rule::delay_wait ? end_delay(step, queue, copy_of(deadline.message))
                                      : end_lease(step, queue, deadline);
    // The push that this makes room for may pass over what expires in the same instant.
    if (state.slack_ms > 0 && !state.is_punctual && !queue.subscribers.empty() &&
        has_a_deadline_by_now(state))
      state.is_punctual = step.either();
  } else {
    Message message = take_ready(step, queue, deadline.message);
    message.expired = true;
    make_ready(step, queue, std::move(message));
    step.mark_changed(queue);
  }
  return true;
}

}  // namespace mqspec::machine
