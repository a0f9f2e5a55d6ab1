#include "oracle/history/constructor.hpp"

#include <algorithm>

namespace mqspec::oracle {

Constructor::Constructor(const Profile& profile, const Part& part, Number slack_ms, const Budget& budget)
    : profile_(profile),
      budget_(budget),
      agenda_(part.operations),
      progress_{judge_after_set_up(profile, part, slack_ms, Search::narrow)},
      moments_(agenda_.size()) {}

bool Constructor::pass_next_return() {
  const Index returning = agenda_.by_return()[progress_.returns_passed];
  now_ = at(returning).interval.returned;
  for (Index& next = progress_.calls_passed; next < agenda_.size() && at(next).interval.call < now_; ++next)
    begin(next);
  forces_left_ = 1000 + (8 * progress_.pending.size());
  take_what_can_be_taken();

  std::vector<Index> due;
  std::ranges::copy_if(progress_.pending, std::back_inserter(due),
                       [&](Index index) { return moments_[index] != 0 && moments_[index] <= now_; });
  std::ranges::sort(due, {}, [&](Index index) { return moments_[index]; });
  for (const Index index : due) force(index);

  if (!force(returning)) return false;
  ++progress_.returns_passed;
  return true;
}

void Constructor::go_back_to(const Progress& earlier) {
  progress_ = earlier;
  agenda_.undo_after(earlier.done);
  has_failed_ = false;
}

bool Constructor::must_stop() {
  has_failed_ = has_failed_ || std::chrono::steady_clock::now() > budget_.deadline;
  return has_failed_;
}

void Constructor::begin(Index index) {
  const Operation& operation = at(index);
  const bool is_needless = !operation.is_answered && operation.op == Op::publish &&
                           agenda_.next_delivery(*operation.id()) == no_index;
  if (operation.op == Op::get && !operation.is_answered) {
    progress_.unanswered_gets.push_back(index);
  } else if (operation.op != Op::push && !is_needless) {
    progress_.pending.push_back(index);
  }
}

const model::Subscription* Constructor::subscription_for(Index push) const {
  return model::subscription_of(state(), at(push).pushed_to());
}

const model::Queue* Constructor::queue_for(Index index) const {
  if (at(index).op != Op::push) return queue_named_by(state(), at(index).step.command);
  const model::Subscription* subscription = subscription_for(index);
  return subscription != nullptr ? &state().queues.at(subscription->queue) : nullptr;
}

/// A get needs none.
bool Constructor::has_credit(Index delivery) const {
  if (at(delivery).op != Op::push) return true;
  const model::Subscription* subscription = subscription_for(delivery);
  return subscription != nullptr && model::credit_of(profile_, *subscription) != model::Credit::none;
}

const model::Held* Constructor::find_held(const model::Queue& queue, const Name& id) {
  const auto held = queue.held.lower_bound({id, 0});
  return held != queue.held.end() && held->first.first == id ? &held->second : nullptr;
}

/// The first ready message in the partition of `id`, if `id` is ready at all.
const model::Message* Constructor::head_before(const model::Queue& queue, const Name& id) const {
  if (queue.ready.empty() || !agenda_.has_arrived(id) || find_held(queue, id) != nullptr) return nullptr;
  const model::Home home = progress_.judge.notebook().homes.find(queue, id).value_or(0);
  const auto head = model::start_of(queue, home);
  return head == queue.ready.end() || queue.unavailable.contains(home) ? nullptr : &*head;
}

/// Steps that the next arrival could only spoil.
bool Constructor::is_possible_and_harmless(Index index) const {
  const Operation& operation = at(index);
  const Observation& seen = operation.step.observation;
  const model::Queue* queue = queue_for(index);
  if (queue == nullptr || seen.error || !operation.is_answered) return false;
  if (operation.op == Op::ack || operation.op == Op::reject)
    return find_held(*queue, *operation.id()) != nullptr &&
           agenda_.next_delivery(*operation.id()) == no_index;
  if (operation.op == Op::count) return seen.count == std::ssize(queue->ready);
  if (operation.op == Op::get && !seen.got) return queue->ready.empty() || profile_.get_may_be_empty;
  if (!agenda_.is_delivery(index) || moments_[index] > now_) return false;

  const model::Message* head = head_before(*queue, *operation.id());
  if (head == nullptr || head->id != *operation.id() || agenda_.next_delivery(head->id) != index)
    return false;
  if (moments_[index] == 0 && agenda_.meets_a_count(index, now_)) return false;
  if (operation.op == Op::get) return true;
  const model::Subscription& subscription = *subscription_for(index);
  const bool is_limited = !subscription.ack && subscription.prefetch > 0;
  const Number room =
      is_limited && moments_[index] == 0 ? *subscription.prefetch - subscription.holding : largest_number;
  return has_credit(index) && agenda_.fits_in(index, room, now_);
}

Index Constructor::find_harmless_step() const {
  // A count goes first, since any delivery would spoil it.
  for (const bool wants_a_count : {true, false}) {
    for (const Index index : progress_.pending) {
      if ((at(index).op == Op::count) == wants_a_count && is_possible_and_harmless(index)) return index;
    }
  }
  for (const auto& [name, queue] : state().queues) {
    if (queue.subscribers.empty()) continue;
    for (const model::Home home : model::occupied_homes(queue)) {
      const Index push = agenda_.next_delivery(model::start_of(queue, home)->id);
      if (push != no_index && at(push).op == Op::push && is_possible_and_harmless(push)) return push;
    }
  }
  return no_index;
}

void Constructor::take_what_can_be_taken() {
  for (Index index = 0; !must_stop() && (index = find_harmless_step()) != no_index;)
    apply(index, at(index).step);
}

bool Constructor::apply(Index index, const Step& step) {
  has_failed_ = has_failed_ || progress_.judge.accept(step) != Ruling::fine;
  agenda_.mark_done(index);
  progress_.done = agenda_.count_done();
  std::erase(progress_.pending, index);
  return !has_failed_;
}

}  // namespace mqspec::oracle
