#include "oracle/history/repair/timeline.hpp"
#include "oracle/history/repair/precedence.hpp"

#include <algorithm>
#include <numeric>

namespace mqspec::oracle {
namespace {

bool is_delivery(const Act& act) { return act.ready_change < 0; }

bool removes(const Event* event) { return event->acks || event->op == Op::ack || event->op == Op::reject; }

bool shows_a_later_delivery(const Event& one, const Event& other) {
  return (other.delivery_count != 0 && one.delivery_count > other.delivery_count) ||
         (other.shows_flag && !other.redelivered && one.redelivered);
}

/// Pushes are not, since each has its place in a stream.
bool are_alike(const Event& one, const Event& other) {
  const auto content = [](const Event& event) {
    return std::tuple(event.op, event.delivery_count, bool{event.shows_flag}, bool{event.redelivered},
                      bool{event.acks});
  };
  return one.op != Op::push && content(one) == content(other);
}

std::int32_t as_count(Number count) {
  return static_cast<std::int32_t>(std::clamp<Number>(count, -1, INT32_MAX / 2));
}

class TimelineMaker {
 public:
  TimelineMaker(const History& history, const Profile& profile, const machine::Queue& queue)
      : history_(history), profile_(profile), queue_(queue), past_(history.queues.at(queue.name())) {}

  std::optional<Timeline> make(const SetUp& set_up) {
    std::vector<const Event*> events;
    events.reserve(past_.events.size());
    acts_.reserve(past_.events.size() + past_.others.size());
    for (const Event& event : past_.events) {
      if (event.op == Op::push) streams_.emplace(history_.labels.name(event.label), event.label);
      if (event.id != no_index) events.push_back(&event);
      is_certain_ = is_certain_ && when(&event).returned != never;
      if (event.id == no_index && when(&event).returned != never) add_empty_get(event);
    }
    for (const std::vector<OtherStep>* others : {&past_.others, &history_.others}) {
      for (const OtherStep& other : *others) {
        if (!set_up.entries.contains(other.entry)) add_other(other);
      }
    }
    std::ranges::sort(events, {},
                      [&](const Event* event) { return std::tuple(event->id, when(event).returned, event); });
    for (auto first = events.begin(), last = first; first != events.end(); first = last) {
      last = std::find_if(first, events.end(), [&](const Event* event) { return event->id != (*first)->id; });
      if (!add_message({first, last})) return std::nullopt;
    }
    if (!put_in_a_first_order()) return std::nullopt;
    return with_periods();
  }

 private:
  [[nodiscard]] Interval when(const Event* event) const { return history_.interval_of(*event); }

  void add_empty_get(const Event& get) {
    const bool is_excused = profile_.get_may_be_empty && !get.is_patient;
    acts_.push_back(
        {.interval = when(&get), .needs = is_excused ? std::nullopt : std::optional(0), .event = &get});
  }

  /// One that was never answered is taken not to have happened.
  void add_other(const OtherStep& other) {
    Act act{.interval = history_.intervals[other.entry], .other = &other};
    const Op op = op_of(other.step.command);
    const bool is_plain = op == Op::count || op == Op::declare ||
                          (op == Op::consume && subscribers_.insert(*consumer_of(other.step.command)).second);
    is_certain_ = is_certain_ && is_plain && act.interval.returned != never && !other.step.observation.error;
    if (act.interval.returned == never) return;
    if (const std::optional<Number> count = other.step.observation.count) act.needs = as_count(*count);
    const Name* consumer = other.step.observation.error ? nullptr : consumer_of(other.step.command);
    if (consumer != nullptr && streams_.contains(*consumer)) act.stream = streams_.at(*consumer);
    if (const auto* consume = std::get_if<Consume>(&other.step.command);
        consume != nullptr && act.stream != no_index)
      windows_[act.stream] = consume->ack ? 0 : consume->prefetch.value_or(0);
    acts_.push_back(act);
  }

  /// Brings to the front the one that has to end first, of those that can begin before `deadline`.
  void choose_next(std::span<const Event*> events, Rank deadline, bool is_first) const {
    constexpr std::size_t furthest_look = 32;
    const auto merit = [&](const Event* event) {
      return std::tuple(removes(event), is_first && event->redelivered, event->delivery_count,
                        when(event).call > deadline);
    };
    const std::span<const Event*> near = events.first(std::min(events.size(), furthest_look));
    const auto best = std::ranges::min_element(near, {}, merit);
    std::rotate(near.begin(), best, best + 1);
  }

  /// Whether the first of `now` has to come before the others, with one of `then` between, or may as well.
  [[nodiscard]] bool is_the_only_choice(std::span<const Event*> now, std::span<const Event*> then,
                                        Rank not_before) const {
    if (now.size() + then.size() > Precedence::most_acts) return false;
    Interval soonest{never, never};
    for (const Event* event : then)
      soonest = {std::min(soonest.call, when(event).call), std::min(soonest.returned, when(event).returned)};
    const Event* first = now.front();
    const Rank deadline = when(first).returned;
    return deadline < soonest.call ||
           std::ranges::all_of(
               now.subspan(1),
               [&](const Event* rival) {
                 const bool is_no_sooner = std::max(not_before, when(rival).call) >= when(first).call &&
                                           when(rival).returned >= deadline;
                 return removes(rival) || when(rival).call > std::min(deadline, soonest.returned) ||
                        shows_a_later_delivery(*rival, *first) || (is_no_sooner && are_alike(*first, *rival));
               });
  }

  /// Deliveries and settles take turns after the publish.
  bool add_message(std::span<const Event*> events) {
    const auto kind = [](const Event* event) {
      return event->op == Op::publish ? 0 : event->op == Op::get || event->op == Op::push ? 1 : 2;
    };
    std::ranges::sort(
        events, {}, [&](const Event* event) { return std::tuple(kind(event), when(event).returned, event); });
    if (kind(events.front()) != 0) return false;
    if (events.size() == 1 && when(events.front()).returned == never) return true;
    const auto first_settle = std::ranges::lower_bound(events, 2, {}, kind);
    std::span<const Event*> now(events.begin() + 1, first_settle);
    std::span<const Event*> then(first_settle, events.end());
    acts_.push_back({.interval = when(events.front()),
                     .message = events.front()->id,
                     .ready_change = 1,
                     .is_publish = true,
                     .event = events.front()});
    for (Rank not_before = when(events.front()).call; !now.empty();
         now = std::exchange(then, now.subspan(1))) {
      choose_next(now, then.empty() ? never : when(then.front()).returned,
                  acts_.back().event == events.front());
      is_certain_ = is_certain_ && is_the_only_choice(now, then, not_before);
      const Event& event = *now.front();
      not_before = std::max(not_before, when(&event).call);
      Act act{.interval = when(&event), .message = event.id, .event = &event};
      const auto window = event.op == Op::push ? windows_.find(event.label) : windows_.end();
      if (event.op == Op::push) act.stream = event.label;
      if (kind(&event) == 2) {
        act.ready_change = event.op == Op::requeue ? 1 : 0;
        act.holder = acts_.back().holder;
        act.held_change = -1;
      } else {
        if (acts_.back().ready_change != 1) return false;
        act.ready_change = -1;
        act.held_change = 1;
      }
      if (window != windows_.end() && window->second > 0) {
        act.holder = event.label;
        act.needs = as_count(window->second - 1);
      }
      acts_.push_back(act);
    }
    return std::ranges::all_of(then, [&](const Event* event) { return when(event).returned == never; });
  }

  /// Each act's predecessors: in its message, and in its stream.
  [[nodiscard]] std::vector<std::array<Index, 2>> predecessors() {
    std::vector<std::array<Index, 2>> before(acts_.size(), {no_index, no_index});
    std::vector<Index> streamed;
    for (Index index = 0; index < acts_.size(); ++index) {
      if (index > 0 && acts_[index].message != no_index && acts_[index].message == acts_[index - 1].message)
        before[index][0] = index - 1;
      if (acts_[index].stream != no_index) streamed.push_back(index);
    }
    const auto place_in_stream = [&](Index index) {
      const Act& act = acts_[index];
      const bool starts_it = act.other != nullptr && op_of(act.other->step.command) == Op::consume;
      return std::tuple(act.stream, starts_it ? act.interval.call : act.interval.returned, act.event);
    };
    std::ranges::sort(streamed, {}, place_in_stream);
    for (std::size_t place = 1; place < streamed.size(); ++place) {
      const Act& earlier = acts_[streamed[place - 1]];
      const Act& later = acts_[streamed[place]];
      if (earlier.stream != later.stream) continue;
      before[streamed[place]][1] = streamed[place - 1];
      is_certain_ = is_certain_ && later.event != nullptr &&
                    (earlier.event == nullptr ||
                     (earlier.interval.returned < later.interval.returned &&
                      history_.client_of(earlier.event->entry) == history_.client_of(later.event->entry)));
    }
    return before;
  }

  /// Narrows the intervals along both kinds of chain, and sorts by their middles.
  bool put_in_a_first_order() {
    const std::vector<std::array<Index, 2>> before = predecessors();
    std::vector<std::uint8_t> successors(acts_.size());
    for (const auto& both : before) {
      for (const Index earlier : both) {
        if (earlier != no_index) ++successors[earlier];
      }
    }
    std::vector<Index> backwards;
    for (Index index = 0; index < acts_.size(); ++index) {
      if (successors[index] == 0) backwards.push_back(index);
    }
    for (std::size_t next = 0; next < backwards.size(); ++next) {
      for (const Index earlier : before[backwards[next]]) {
        if (earlier == no_index) continue;
        Rank& returned = acts_[earlier].interval.returned;
        returned = std::min(returned, acts_[backwards[next]].interval.returned);
        if (--successors[earlier] == 0) backwards.push_back(earlier);
      }
    }
    if (backwards.size() < acts_.size()) return false;

    std::vector<std::pair<std::uint64_t, Index>> middles;
    middles.reserve(acts_.size());
    std::ranges::reverse(backwards);
    for (const Index index : backwards) {
      Interval& interval = acts_[index].interval;
      for (const Index earlier : before[index]) {
        if (earlier != no_index) interval.call = std::max(interval.call, acts_[earlier].interval.call);
      }
      if (interval.call > interval.returned) return false;
      middles.emplace_back(middle_of(interval), middles.size());
    }
    std::ranges::sort(middles);
    std::vector<Act> sorted;
    sorted.reserve(acts_.size());
    for (const auto& [middle, place] : middles) sorted.push_back(acts_[backwards[place]]);
    acts_ = std::move(sorted);
    return true;
  }

  /// It grows with both ends. A very long interval is a push's or an unanswered step's, so its real end
  /// counts.
  static std::uint64_t middle_of(Interval interval) {
    constexpr std::uint64_t longest = 64;
    const std::uint64_t call = interval.call;
    const std::uint64_t returned = interval.returned;
    return returned + std::max(call, returned - std::min(returned, longest));
  }

  [[nodiscard]] TimelineMessage message_of(const Event& publish) const {
    if (queue_.partitions() == 1) return {};
    const bool has_a_key = publish.label != no_index;
    return {.line = has_a_key ? -1 - (2 * Number{publish.label}) : -2 - (2 * Number{publish.id}),
            .takes_a_turn = !has_a_key && profile_.placement == Placement::round_robin};
  }

  [[nodiscard]] machine::Place place_of(const Event& publish, bool has_returned) const {
    machine::Message message;
    message.arrival = 1;
    if (publish.has_priority) message.priority = publish.priority;
    return has_returned ? machine::place_on_return(profile_, queue_, message, profile_.requeue, 2)
                        : machine::first_place(profile_, queue_, message, 0);
  }

  Timeline with_periods() {
    Timeline timeline;
    std::vector<Index> numbers(history_.ids.size());
    for (Index index = 0; index < acts_.size(); ++index) {
      Act& act = acts_[index];
      if (act.ready_change == 0) continue;
      if (act.is_publish) {
        numbers[act.message] = static_cast<Index>(timeline.messages.size());
        act.takes_a_turn = timeline.messages.emplace_back(message_of(*act.event)).takes_a_turn;
      }
      TimelineMessage& message = timeline.messages[numbers[act.message]];
      if (act.event->partition >= 0) message.shown_partition = message.line = act.event->partition;
      if (is_delivery(act)) {
        timeline.periods[message.periods.back()].delivery = index;
      } else {
        const Index publish =
            message.periods.empty() ? index : timeline.periods[message.periods.front()].arrival;
        machine::Place place = place_of(*acts_[publish].event, publish != index);
        const Index placed_by = place.position == 1 ? publish : index;
        place.position = std::clamp<Number>(place.position, -1, 1);
        message.periods.push_back(static_cast<Index>(timeline.periods.size()));
        timeline.periods.push_back({numbers[act.message], index, no_index, placed_by, place});
      }
      act.period = message.periods.back();
    }
    timeline.acts = std::move(acts_);
    timeline.is_certain = is_certain_;
    return timeline;
  }

  const History& history_;
  const Profile& profile_;
  const machine::Queue& queue_;
  const QueueHistory& past_;
  std::vector<Act> acts_;
  std::map<std::string_view, Index> streams_;
  std::map<Index, Number> windows_;
  std::set<Name> subscribers_;
  bool is_certain_ = true;
};

}  // namespace

std::optional<Timeline> lay_out(const History& history, const SetUp& set_up, const Profile& profile,
                                const machine::Queue& queue) {
  return TimelineMaker(history, profile, queue).make(set_up);
}

}  // namespace mqspec::oracle
