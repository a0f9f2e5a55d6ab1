// Whatever takes from a queue happens as early as it can, and whatever adds to it as late as it must.
// This is only a guess, but the model checks every step of it.
#include <algorithm>
#include <unordered_map>

#include "oracle/history/parts.hpp"

namespace mqspec::oracle {
namespace {

class Constructor {
 public:
  Constructor(const Profile& profile, const Part& part, Number slack_ms, const Budget& budget)
      : profile_(profile),
        budget_(budget),
        operations_(part.operations),
        judge_(judge_after_set_up(profile, part, slack_ms, Search::narrow)),
        is_done_(operations_.size()) {
    for (Index index = 0; index < operations_.size(); ++index) {
      if (at(index).interval.returned != never) by_return_.push_back(index);
    }
    std::ranges::sort(by_return_, {}, [&](Index index) { return at(index).interval.returned; });
    for (Index index = 0; index < operations_.size(); ++index) {
      if (is_delivery(index)) deliveries_[*at(index).id()].push_back(index);
    }
    for (auto& [id, deliveries] : deliveries_)
      std::ranges::sort(deliveries, std::greater{}, [&](Index index) { return at(index).interval.returned; });
  }

  std::optional<Finding> run() {
    Index next_call = 0;
    for (const Index index : by_return_) {
      now_ = at(index).interval.returned;
      for (; next_call < operations_.size() && at(next_call).interval.call < now_; ++next_call)
        begin(next_call);
      take_what_can_be_taken();
      if (!force(index) || has_failed_) return std::nullopt;
    }
    return Finding{.unchecked = judge_.notebook().unchecked};
  }

 private:
  [[nodiscard]] const Operation& at(Index index) const { return operations_[index]; }
  [[nodiscard]] bool is_delivery(Index index) const {
    return at(index).op == Op::push || at(index).step.observation.got.has_value();
  }
  [[nodiscard]] bool is_arrival(Index index) const {
    return at(index).op == Op::publish || at(index).op == Op::requeue;
  }

  void begin(Index index) {
    if (at(index).op == Op::get && !at(index).is_answered) {
      unanswered_gets_.push_back(index);
    } else if (at(index).op != Op::push && (at(index).is_answered || at(index).op != Op::publish ||
                                            next_delivery(*at(index).id()) != no_index)) {
      pending_.push_back(index);
    }
  }

  [[nodiscard]] const model::Queue* queue_for(Index index) const {
    const model::State& state = judge_.state();
    const Name* name = queue_of(at(index).step.command);
    if (at(index).op == Op::push) {
      const auto consumer = state.consumers.find(at(index).step.observation.pushed.front().consumer);
      name = consumer != state.consumers.end() && consumer->second.subscription
                 ? &consumer->second.subscription->queue
                 : nullptr;
    }
    const auto queue = name != nullptr ? state.queues.find(*name) : state.queues.end();
    return queue == state.queues.end() ? nullptr : &queue->second;
  }

  Index next_delivery(const Name& id) {
    const auto found = deliveries_.find(id);
    if (found == deliveries_.end()) return no_index;
    while (!found->second.empty() && is_done_[found->second.back()]) found->second.pop_back();
    return found->second.empty() ? no_index : found->second.back();
  }

  static bool is_held(const model::Queue& queue, const Name& id) {
    const auto held = queue.held.lower_bound({id, 0});
    return held != queue.held.end() && held->first.first == id;
  }

  /// The first ready message in the partition of `id`, if `id` is ready at all.
  [[nodiscard]] const model::Message* head_before(const model::Queue& queue, const Name& id) const {
    if (!arrived_.contains(id) || is_held(queue, id) || queue.ready.empty()) return nullptr;
    const auto head = model::start_of(queue, judge_.notebook().homes.find(queue, id).value_or(0));
    return head == queue.ready.end() ? nullptr : &*head;
  }

  /// Steps that the next arrival could only spoil.
  [[nodiscard]] bool is_possible_and_harmless(Index index) {
    const Observation& seen = at(index).step.observation;
    const model::Queue* queue = queue_for(index);
    if (queue == nullptr || seen.error || !at(index).is_answered) return false;
    if (at(index).op == Op::ack || at(index).op == Op::reject)
      return is_held(*queue, *at(index).id()) && next_delivery(*at(index).id()) == no_index;
    if (at(index).op == Op::count) return seen.count == std::ssize(queue->ready);
    if (at(index).op != Op::get) return false;
    if (!seen.got) return queue->ready.empty() || profile_.get_may_be_empty;
    const model::Message* head = head_before(*queue, seen.got->id);
    return head != nullptr && head->id == seen.got->id && next_delivery(head->id) == index;
  }

  void take_what_can_be_taken() {
    for (std::size_t place = 0; place < pending_.size() && !has_failed_;) {
      const Index index = pending_[place];
      place = is_possible_and_harmless(index) && apply(index, at(index).step) ? 0 : place + 1;
    }
  }

  bool apply(Index index, const Step& step) {
    has_failed_ = has_failed_ || judge_.accept(step) != Ruling::fine;
    is_done_[index] = true;
    std::erase(pending_, index);
    if (at(index).op == Op::publish) arrived_.insert(*at(index).id());
    return !has_failed_;
  }

  /// Does the operation now, after whatever has to come before it.
  bool force(Index index) {
    constexpr std::size_t deepest = 200;
    has_failed_ = has_failed_ || std::chrono::steady_clock::now() > budget_.deadline;
    if (is_done_[index] || has_failed_) return !has_failed_;
    if (at(index).interval.call > now_ || forcing_.size() > deepest ||
        std::ranges::count(forcing_, index) > 0)
      return false;
    forcing_.push_back(index);
    const bool is_prepared = prepare(index);
    forcing_.pop_back();
    if (is_prepared && !is_done_[index]) apply(index, at(index).step);
    take_what_can_be_taken();
    return is_done_[index] && !has_failed_;
  }

  template <class Suits>
  bool force_a_pending(const Suits& suits) {
    std::vector<Index> candidates;
    std::ranges::copy_if(pending_, std::back_inserter(candidates),
                         [&](Index index) { return suits(at(index)); });
    std::ranges::sort(candidates, {}, [&](Index index) { return at(index).interval.returned; });
    return std::ranges::any_of(candidates, [&](Index index) { return force(index); });
  }

  bool prepare(Index index) {
    const Operation& operation = at(index);
    if (queue_for(index) == nullptr)
      force_a_pending(
          [](const Operation& other) { return other.op == Op::declare || other.op == Op::consume; });
    const model::Queue* queue = queue_for(index);
    if (operation.step.observation.error || (queue == nullptr && operation.op != Op::push)) return true;
    if (queue == nullptr) return false;
    if (is_delivery(index)) return prepare_delivery(index, *queue);
    if (std::holds_alternative<Settle>(operation.step.command) && !is_held(*queue, *operation.id())) {
      const Index delivery = next_delivery(*operation.id());
      if (delivery == no_index || !force(delivery)) return false;
    }
    if (is_arrival(index)) return prepare_arrival(index, *queue);
    const std::optional<Number> count = operation.op == Op::get ? 0 : operation.step.observation.count;
    while (count && !is_done_[index] && *count != std::ssize(queue->ready)) {
      const bool got_nearer = *count < std::ssize(queue->ready)
                                  ? remove_head(*queue, *queue->ready.begin())
                                  : force_a_pending([](const Operation& other) {
                                      return other.op == Op::publish || other.op == Op::requeue;
                                    });
      if (!got_nearer) return false;
    }
    return true;
  }

  bool remove_head(const model::Queue& queue, const model::Message& head) {
    if (const Index delivery = next_delivery(head.id); delivery != no_index) return force(delivery);
    const auto get = std::ranges::find_if(
        unanswered_gets_, [&](Index index) { return !is_done_[index] && queue_for(index) == &queue; });
    return get != unanswered_gets_.end() && apply(*get, {at(*get).step.command, {.got = Delivery{head.id}}});
  }

  bool prepare_delivery(Index index, const model::Queue& queue) {
    const Name& id = *at(index).id();
    const auto brings_it = [&](const Operation& other) {
      return ((other.op == Op::publish || other.op == Op::requeue) && *other.id() == id) ||
             (other.op == Op::close && is_held(queue, id));
    };
    while (!is_done_[index] && head_before(queue, id) == nullptr) {
      if (!force_a_pending(brings_it)) return false;
    }
    for (const model::Message* head = nullptr;
         !is_done_[index] && (head = head_before(queue, id)) != nullptr && head->id != id;) {
      // Where the profile does not serve the first message first, the model may allow this one anyway.
      if (!remove_head(queue, *head)) return forcing_.size() == 1;
    }
    if (at(index).op != Op::push || is_done_[index]) return true;
    const Name& consumer = at(index).step.observation.pushed.front().consumer;
    const auto frees_credit = [&](const Operation& other) {
      const auto held = std::holds_alternative<Settle>(other.step.command)
                            ? queue.held.lower_bound({*other.id(), 0})
                            : queue.held.end();
      return held != queue.held.end() && held->first.first == *other.id() &&
             held->second.consumer == consumer;
    };
    const auto has_credit = [&] {
      return model::credit_of(profile_, judge_.state().consumers.at(consumer).subscription.value()) !=
             model::Credit::none;
    };
    return has_credit() ||
           (force_a_pending(frees_credit) && queue_for(index) != nullptr && prepare_delivery(index, queue));
  }

  /// When the message that this operation brings has to leave, or else the operation's own time.
  Interval leaving_time(Index index) {
    const Index delivery = is_arrival(index) ? next_delivery(*at(index).id()) : index;
    if (delivery == no_index) return {never, never};
    const Interval interval = at(delivery).interval;
    return at(delivery).op == Op::push ? Interval{interval.returned, interval.returned} : interval;
  }

  [[nodiscard]] std::optional<Number> partition_of(Index index) {
    const Index delivery = next_delivery(*at(index).id());
    const std::optional<Delivery>& got =
        delivery == no_index ? std::nullopt : at(delivery).step.observation.got;
    return at(index).step.observation.partition ? at(index).step.observation.partition
                                                : (got ? got->partition : std::nullopt);
  }

  bool prepare_arrival(Index index, const model::Queue& queue) {
    const Rank leaves = leaving_time(index).call;
    const auto* publish = std::get_if<Publish>(&at(index).step.command);
    const auto rank = [&](const Publish& one) { return model::rank_of(profile_, queue, one.priority); };
    std::vector<std::pair<Rank, Index>> sooner;
    for (const Index other : pending_) {
      const bool is_rival = is_arrival(other) || (at(other).op == Op::get && !at(other).step.observation.got);
      if (other != index && is_rival && leaving_time(other).returned < leaves)
        sooner.emplace_back(leaving_time(other).returned, other);
    }
    std::ranges::sort(sooner);
    for (const auto& [time, other] : sooner) {
      const auto* rival = std::get_if<Publish>(&at(other).step.command);
      if (is_done_[other] ||
          (rival != nullptr && publish != nullptr && partition_of(other) != partition_of(index)))
        continue;
      const bool queues_up =
          !is_arrival(other) || (rival != nullptr && publish != nullptr && rank(*rival) == rank(*publish));
      if (const Index before = queues_up ? other : next_delivery(*at(other).id()); before != no_index)
        force(before);
    }
    // A push is put off for as long as it can be, so it may be due before this arrival gets ahead of it.
    while (!queue.ready.empty() && (publish == nullptr || rank(*publish) < queue.ready.begin()->place.rank)) {
      const Index push = next_delivery(queue.ready.begin()->id);
      if (push == no_index || at(push).interval.returned > leaves || !force(push)) break;
    }
    return publish == nullptr || publish->key || wait_for_turn(index, queue);
  }

  bool wait_for_turn(Index index, const model::Queue& queue) {
    const std::optional<Number> partition = partition_of(index);
    while (partition && profile_.placement == Placement::round_robin && queue.unavailable.empty() &&
           !queue.declared.max_bytes && queue.turn != *partition) {
      const auto has_the_turn = [&](const Operation& other) {
        return other.op == Op::publish && !std::get<Publish>(other.step.command).key &&
               partition_of(static_cast<Index>(&other - operations_.data())) == queue.turn;
      };
      if (!force_a_pending(has_the_turn)) return false;
    }
    return true;
  }

  const Profile& profile_;
  const Budget& budget_;
  const std::vector<Operation>& operations_;
  Judge judge_;
  std::vector<bool> is_done_;
  std::vector<Index> by_return_;
  std::unordered_map<Name, std::vector<Index>> deliveries_;  // By id, the next last.
  std::set<Name, std::less<>> arrived_;
  std::vector<Index> pending_;
  std::vector<Index> unanswered_gets_;
  std::vector<Index> forcing_;
  Rank now_ = 0;
  bool has_failed_ = false;
};

}  // namespace

std::optional<Finding> construct_order(const Profile& profile, const Part& part, Number slack_ms,
                                       const Budget& budget) {
  // A restart deletes queues from under the constructor, and a delivery without a return is never forced.
  const auto is_beyond_it = [](const Operation& operation) {
    return operation.op == Op::restart || (operation.is_answered && operation.interval.returned == never);
  };
  if (std::ranges::any_of(part.operations, is_beyond_it)) return std::nullopt;
  return Constructor(profile, part, slack_ms, budget).run();
}

}  // namespace mqspec::oracle
