#include "oracle/history/at_least_once.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "oracle/io/escape.hpp"

namespace mqspec::oracle {
namespace {

Conflict conflict_over(const History& history, Rule rule, const std::vector<const Event*>& events,
                       std::string_view what, std::string allowed) {
  constexpr std::size_t most_named = 8;
  Conflict conflict{.rule = rule, .allowed = std::move(allowed)};
  std::vector<std::string> names;
  for (const Event* event : events) {
    if (names.size() == most_named) break;
    names.push_back(quote(history.ids.name(event->id)));
    conflict.entries.push_back(event->entry);
  }
  conflict.observed = fmt::format("{} {}: {}{}", events.size(), what, fmt::join(names, ", "),
                                  events.size() > most_named ? ", ..." : "");
  return conflict;
}

/// The closes and restarts that are certain, as the earliest return of those that begin after a time.
class Releases {
 public:
  void add(Interval interval) {
    if (interval.returned != never) returns_by_call_.emplace(interval.call, interval.returned);
  }
  [[nodiscard]] Rank first_after(Rank time) const {
    const auto next = returns_by_call_.upper_bound(time);
    return next == returns_by_call_.end() ? never : next->second;
  }

 private:
  std::map<Rank, Rank> returns_by_call_;
};

class DeliveryCounter {
 public:
  DeliveryCounter(const History& history, const Profile& profile, Tally& tally)
      : history_(history), profile_(profile), tally_(tally) {
    for (const OtherStep& other : history.others) {
      const Op op = op_of(other.step.command);
      const Interval interval = history.intervals[other.entry];
      if (other.step.observation.error.value_or(Error::timeout) != Error::timeout) continue;
      if (op == Op::close && profile.holds_outlive_close == false)
        closes_[*consumer_of(other.step.command)].add(interval);
      if (op == Op::restart && profile.holds_outlive_restart == false) restarts_.add(interval);
      if (op == Op::restart) last_restart_ = std::max(last_restart_, interval.returned);
    }
  }

  Finding count(const QueueHistory& queue) {
    read(queue);
    std::vector<const Event*> lost;
    std::vector<const Event*> unexpected;
    std::size_t never_drained = 0;
    Finding pass;
    for (const auto& [id, account] : accounts_) {
      const bool is_confirmed = account.publish != nullptr && when(account.publish).returned != never;
      if (account.deliveries > 1) ++tally_.duplicated;
      if (account.deliveries > 0 && !is_confirmed) {
        account.publish != nullptr || refused_.contains(history_.ids.name(id))
            ? static_cast<void>(++tally_.recovered)
            : unexpected.push_back(account.last_delivery);
      }
      const Rank since = account.publish != nullptr ? ready_since(account, queue) : never;
      if (since == never) continue;
      if (last_empty_ != nullptr && since < when(last_empty_).call) {
        lost.push_back(account.publish);
      } else if (since < last_excused_empty_) {
        pass.unchecked.emplace(Rule::delivery_available, empty_gets_were_excused);
      } else if (account.deliveries > 0) {
        pass.unchecked.emplace(Rule::delivery_available,
                               "no drain or empty get follows a message that was given back");
      } else {
        ++never_drained;
      }
    }
    tally_.lost += lost.size();
    tally_.unexpected += unexpected.size();
    const bool gets_may_take_all = unanswered_gets_ > 0 && queue.used.has(Op::get, "max");
    if (lost.size() > unanswered_gets_ && !gets_may_take_all) {
      Conflict conflict = conflict_over(history_, Rule::delivery_available, lost,
                                        "confirmed or given back, and then never delivered",
                                        "a delivery of each before the queue is empty");
      conflict.entries.push_back(last_empty_->entry);
      return violated(std::move(conflict));
    }
    if (!unexpected.empty())
      return violated(conflict_over(history_, Rule::delivery_known, unexpected,
                                    "delivered and never published", "only published messages"));
    if (!lost.empty())
      return unsure(
          fmt::format("{} confirmed and never delivered, but {} unanswered gets may have taken them",
                      lost.size(), unanswered_gets_));
    if (never_drained > 0)
      return unsure(fmt::format("{} confirmed and never delivered, but no drain or empty get follows them",
                                never_drained));
    return pass;
  }

 private:
  struct Account {
    const Event* publish = nullptr;
    const Event* last_delivery = nullptr;
    const Event* last_requeue = nullptr;
    Index deliveries = 0;
    Index requeues = 0;
    bool is_settled = false;  ///< Or may be.
  };

  [[nodiscard]] Interval when(const Event* event) const { return history_.interval_of(*event); }

  void read(const QueueHistory& queue) {
    std::set<std::string_view> acking_subscribers;
    for (const OtherStep& other : queue.others) {
      if (const auto* publish = std::get_if<Publish>(&other.step.command)) refused_.insert(publish->id);
      if (const auto* consume = std::get_if<Consume>(&other.step.command); consume != nullptr && consume->ack)
        acking_subscribers.insert(consume->consumer);
    }
    for (const Event& event : queue.events) {
      if (event.id == no_index) {
        read_empty_get(event);
        continue;
      }
      Account& account = accounts_[event.id];
      if (event.op == Op::publish) account.publish = &event;
      if (event.op == Op::requeue && when(&event).returned != never) {
        ++account.requeues;
        if (account.last_requeue == nullptr || when(&event).returned > when(account.last_requeue).returned)
          account.last_requeue = &event;
      }
      if ((event.op == Op::get || event.op == Op::push) &&
          (account.deliveries++ == 0 || when(&event).returned > when(account.last_delivery).returned))
        account.last_delivery = &event;
      account.is_settled =
          account.is_settled || event.acks || event.op == Op::ack || event.op == Op::reject ||
          (event.op == Op::push && acking_subscribers.contains(history_.labels.name(event.label)));
    }
  }

  void read_empty_get(const Event& get) {
    if (when(&get).returned == never) {
      ++unanswered_gets_;
    } else if (profile_.get_may_be_empty && !get.is_patient) {
      last_excused_empty_ = std::max(last_excused_empty_, when(&get).call);
    } else if (last_empty_ == nullptr || when(&get).call > when(last_empty_).call) {
      last_empty_ = &get;
    }
  }

  /// The time from which the message was certainly waiting, with no delivery to come.
  [[nodiscard]] Rank ready_since(const Account& account, const QueueHistory& queue) const {
    const bool is_transient = (account.publish->is_transient && !profile_.restart_keeps_transient) ||
                              queue.used.has(Op::declare, "durable");
    const Number limit = profile_.default_delivery_limit;
    if (account.is_settled || (is_transient && when(account.publish).call < last_restart_) ||
        (limit > 0 && account.deliveries >= limit))
      return never;
    if (account.deliveries == 0) return when(account.publish).returned;

    const Rank delivered = when(account.last_delivery).returned;
    const auto close = closes_.find(history_.labels.name(account.last_delivery->label));
    Rank since = std::min(restarts_.first_after(delivered),
                          close == closes_.end() ? never : close->second.first_after(delivered));
    const bool each_came_back =
        account.requeues >= account.deliveries && profile_.second_settle == Strictness::error;
    if (account.last_requeue != nullptr && (each_came_back || when(account.last_requeue).call > delivered))
      since = std::min(since, std::max(delivered, when(account.last_requeue).returned));
    return since;
  }

  const History& history_;
  const Profile& profile_;
  Tally& tally_;
  std::map<Name, Releases, std::less<>> closes_;
  Releases restarts_;
  Rank last_restart_ = 0;

  std::map<Index, Account> accounts_;
  std::set<std::string_view> refused_;
  const Event* last_empty_ = nullptr;
  Rank last_excused_empty_ = 0;
  std::size_t unanswered_gets_ = 0;
};

}  // namespace

Finding count_deliveries(const History& history, const Profile& profile, Tally& tally) {
  Features used = history.used;
  for (const auto& [name, queue] : history.queues) used.add(queue.used);
  std::vector<std::string> beyond = scope::removes_nothing_unseen().lacks_of(used);
  if (!history.unrouted.empty()) beyond.emplace_back("consumers of several queues");
  if (std::ranges::count(history.others, Op::publish,
                         [](const OtherStep& other) { return op_of(other.step.command); }) > 0)
    beyond.emplace_back("changing routes");
  if (const Knob* knob = scope::knobs_of_counting().first_beyond(profile, used))
    beyond.push_back(knob->setting_in(profile));
  if (!beyond.empty())
    return unsure(fmt::format("counting deliveries cannot allow for {}", fmt::join(beyond, ", ")));

  const DeliveryCounter fresh(history, profile, tally);
  Finding worst;
  for (const auto& [name, queue] : history.queues) worst.add(DeliveryCounter(fresh).count(queue));
  constexpr std::string_view reason = "--at-least-once asks only about lost and unexpected messages";
  for (const Rule rule : {Rule::order_fifo, Rule::priority_order, Rule::delivery_once})
    worst.unchecked.emplace(rule, reason);
  return worst;
}

}  // namespace mqspec::oracle
