#include "props/laws/trace_laws.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace mqspec::props {
namespace {

/// Where each message is, going only by what the trace shows. Each message belongs to one queue.
class Ledger {
 public:
  enum class Status : std::uint8_t { ready, held, gone };
  struct Account {
    Publish publish;
    std::size_t number = 0;
    std::optional<Number> partition{};
    Number published_at_ms = 0;
    Status status = Status::ready;
    Name holder{};
    bool counts_against_prefetch = false;
    Number deliveries = 0;
  };
  struct Handover {
    const Name& queue;
    const Name& consumer;
    const Delivery& delivery;
    const Account* account;  ///< As it was just before. Null if the id is unknown.
  };

  std::map<Name, Account> accounts;
  std::map<Name, Declare> queues;
  std::map<Name, Consume> subscriptions;
  std::set<std::pair<Name, Number>> outages;
  Number now_ms = 0;

  using OnHandover = std::function<bool(const Ledger&, const Handover&)>;
  using OnStep = std::function<bool(const Ledger&, const Step&)>;

  /// Whether both claims hold throughout. `after_step` is asked once a step's deliveries are booked.
  static bool audit(const Steps& steps, const OnHandover& on_handover, const OnStep& after_step = {}) {
    Ledger ledger;
    for (const Step& step : steps) {
      if (!step.observation.error) ledger.book(step);
      const auto hand_over = [&](const Name& queue, const Name& consumer, bool ack, bool pushed,
                                 const Delivery& delivery) {
        const auto found = ledger.accounts.find(delivery.id);
        Account* account = found == ledger.accounts.end() ? nullptr : &found->second;
        if (on_handover && !on_handover(ledger, {queue, consumer, delivery, account})) return false;
        if (account != nullptr)
          *account = {account->publish,
                      account->number,
                      account->partition,
                      account->published_at_ms,
                      ack ? Status::gone : Status::held,
                      consumer,
                      pushed,
                      account->deliveries + 1};
        return true;
      };
      const auto* get = std::get_if<Get>(&step.command);
      if (step.observation.got &&
          !hand_over(get->queue, get->consumer, get->ack, false, *step.observation.got))
        return false;
      for (const Push& push : step.observation.pushed) {
        const auto subscription = ledger.subscriptions.find(push.consumer);
        if (subscription == ledger.subscriptions.end() ||
            !hand_over(subscription->second.queue, push.consumer, subscription->second.ack, true,
                       push.delivery))
          return false;
      }
      if (after_step && !after_step(ledger, step)) return false;
    }
    return true;
  }

  [[nodiscard]] Number count(const std::function<bool(const Account&)>& counts) const {
    return std::ranges::count_if(accounts, [&](const auto& entry) { return counts(entry.second); });
  }
  [[nodiscard]] Number ready_in(const Name& queue) const {
    return count([&](const Account& account) {
      return account.status == Status::ready && account.publish.queue == queue;
    });
  }

 private:
  void end_subscription(const Name& consumer, bool returns) {
    subscriptions.erase(consumer);
    for (auto& [id, account] : accounts) {
      if (account.status != Status::held || account.holder != consumer) continue;
      account.counts_against_prefetch = false;
      if (returns) account.status = Status::ready;
    }
  }

  void book(const Step& step) {
    const Command& command = step.command;
    if (const auto* declare = std::get_if<Declare>(&command)) queues.try_emplace(declare->queue, *declare);
    if (const auto* publish = std::get_if<Publish>(&command))
      accounts.emplace(publish->id, Account{*publish, accounts.size(), step.observation.partition, now_ms});
    if (const auto* consume = std::get_if<Consume>(&command)) subscriptions[consume->consumer] = *consume;
    if (const auto* cancel = std::get_if<Cancel>(&command)) end_subscription(cancel->consumer, false);
    if (const auto* close = std::get_if<Close>(&command)) end_subscription(close->consumer, true);
    if (const auto* fail = std::get_if<Fail>(&command)) outages.emplace(fail->queue, fail->partition);
    if (const auto* recover = std::get_if<Recover>(&command))
      outages.erase({recover->queue, recover->partition});
    if (const auto* advance = std::get_if<Advance>(&command)) now_ms += advance->ms;
    const auto* settle = std::get_if<Settle>(&command);
    const auto* purge = std::get_if<Purge>(&command);
    const bool restarts = std::holds_alternative<Restart>(command);
    if (restarts) subscriptions.clear();
    if (restarts) outages.clear();
    for (auto& [id, account] : accounts) {
      if (settle != nullptr && id == settle->id)
        account.status = settle->how == Settlement::requeue ? Status::ready : Status::gone;
      if (purge != nullptr && account.publish.queue == purge->queue && account.status == Status::ready)
        account.status = Status::gone;
      if (restarts && account.status != Status::gone)
        account.status = account.publish.persistent ? Status::ready : Status::gone;
    }
  }
};

using Account = Ledger::Account;
using Status = Ledger::Status;

bool none_is_lost_or_duplicated(const Steps& steps) {
  const auto was_ready_there = [](const Ledger&, const Ledger::Handover& handover) {
    return handover.account != nullptr && handover.account->status == Status::ready &&
           handover.account->publish.queue == handover.queue;
  };
  return Ledger::audit(steps, was_ready_there, [](const Ledger& ledger, const Step& step) {
    if (step.observation.error) return true;
    if (const auto* count = std::get_if<Count>(&step.command))
      return step.observation.count == ledger.ready_in(count->queue);
    const auto* get = std::get_if<Get>(&step.command);
    return get == nullptr || step.observation.got || ledger.count([&](const Account& account) {
      return account.status == Status::ready && account.publish.queue == get->queue &&
             !ledger.outages.contains({get->queue, account.partition.value_or(0)});
    }) == 0;
  });
}

/// Only for a step with one delivery, since the order among several consumers is not shown.
bool none_overtakes(const Steps& steps,
                    const std::function<bool(const Account&, const Account&)>& share_a_line) {
  std::set<const Delivery*> alone;
  for (const Step& step : steps) {
    if (step.observation.got) alone.insert(&*step.observation.got);
    if (step.observation.pushed.size() == 1) alone.insert(&step.observation.pushed.front().delivery);
  }
  return Ledger::audit(steps, [&](const Ledger& ledger, const Ledger::Handover& handover) {
    if (handover.account == nullptr || !alone.contains(&handover.delivery) ||
        !ledger.queues.contains(handover.queue))
      return true;
    const Number cap = ledger.queues.at(handover.queue).max_priority.value_or(0);
    const auto order = [&](const Account& account) {
      return std::pair(-std::min(cap, account.publish.priority.value_or(0)), account.number);
    };
    return ledger.count([&](const Account& other) {
      return other.status == Status::ready && other.publish.queue == handover.queue &&
             share_a_line(other, *handover.account) && order(other) < order(*handover.account);
    }) == 0;
  });
}

bool prefetch_is_never_exceeded(const Steps& steps) {
  return Ledger::audit(steps, {}, [](const Ledger& ledger, const Step&) {
    return std::ranges::all_of(ledger.subscriptions, [&](const auto& entry) {
      const Number holding = ledger.count([&](const Account& account) {
        return account.status == Status::held && account.counts_against_prefetch &&
               account.holder == entry.first;
      });
      return entry.second.prefetch.value_or(0) == 0 || holding <= *entry.second.prefetch;
    });
  });
}

bool round_robin_balances(const Steps& steps) {
  return Ledger::audit(steps, {}, [](const Ledger& ledger, const Step& step) {
    const auto* publish = std::get_if<Publish>(&step.command);
    if (publish == nullptr || publish->key || step.observation.error ||
        !ledger.queues.contains(publish->queue))
      return true;
    const auto is_unkeyed_here = [&](const Account& account) {
      return account.publish.queue == publish->queue && !account.publish.key;
    };
    const Number partitions = ledger.queues.at(publish->queue).partitions.value_or(1);
    const Number in_this_one = ledger.count([&](const Account& account) {
      return is_unkeyed_here(account) && account.partition == step.observation.partition;
    });
    return in_this_one == (ledger.count(is_unkeyed_here) + partitions - 1) / partitions;
  });
}

bool no_count_exceeds_the_length_limit(const Steps& steps) {
  return Ledger::audit(steps, {}, [](const Ledger& ledger, const Step& step) {
    const auto* count = std::get_if<Count>(&step.command);
    if (count == nullptr || !ledger.queues.contains(count->queue)) return true;
    return step.observation.count <= ledger.queues.at(count->queue).max_length.value_or(largest_number);
  });
}

TraceLaw of_each_delivery(
    std::string_view claim, std::vector<std::string> also_covers,
    const std::function<bool(const Ledger&, const Declare&, const Account&, const Name& consumer)>& holds) {
  return {claim, std::move(also_covers), [holds](const Steps& steps) {
            return Ledger::audit(steps, [&](const Ledger& ledger, const Ledger::Handover& handover) {
              return handover.account != nullptr && ledger.queues.contains(handover.queue) &&
                     holds(ledger, ledger.queues.at(handover.queue), *handover.account, handover.consumer);
            });
          }};
}

}  // namespace

const std::vector<TraceLaw>& trace_laws() {
  static const std::vector<TraceLaw> laws{
      {"no message is lost or duplicated", {"max_bytes", "size"}, none_is_lost_or_duplicated},
      {"an outage loses nothing", {"fail", "recover"}, none_is_lost_or_duplicated},
      {"a restart loses only what is transient",
       {"restart", "persistent", "crash", "fail", "recover"},
       none_is_lost_or_duplicated},
      {"each partition keeps its order",
       {"fail", "recover", "restart"},
       [](const Steps& steps) {
         return none_overtakes(steps, [](const Account& one, const Account& other) {
           return one.partition == other.partition;
         });
       }},
      {"each key keeps its order",
       {"fail", "recover"},
       [](const Steps& steps) {
         return none_overtakes(steps, [](const Account& one, const Account& other) {
           return one.publish.key && one.publish.key == other.publish.key;
         });
       }},
      {"prefetch is never exceeded", {"fail", "recover", "session"}, prefetch_is_never_exceeded},
      {"round robin balances to within one", {}, round_robin_balances},
      {"no count exceeds the length limit", {"max_length", "dead_letter"}, no_count_exceeds_the_length_limit},
      of_each_delivery("an expired message is never delivered", {"ttl_ms", "advance"},
                       [](const Ledger& ledger, const Declare& queue, const Account& account, const Name&) {
                         const Number lifetime_ms = std::min(queue.ttl_ms.value_or(largest_number),
                                                             account.publish.ttl_ms.value_or(largest_number));
                         return ledger.now_ms - account.published_at_ms < std::max<Number>(lifetime_ms, 1);
                       }),
      of_each_delivery("no message is delivered more often than its limit",
                       {"delivery_limit", "lease_ms", "advance"},
                       [](const Ledger&, const Declare& queue, const Account& account, const Name&) {
                         return account.deliveries < queue.delivery_limit.value_or(largest_number);
                       }),
      of_each_delivery(
          "a session has one holder", {"session", "fail", "recover"},
          [](const Ledger& ledger, const Declare& queue, const Account& account, const Name& consumer) {
            return !account.publish.session || ledger.subscriptions.size() > 1 ||
                   ledger.count([&](const Account& other) {
                     return other.status == Status::held && other.publish.queue == queue.queue &&
                            other.publish.session == account.publish.session && other.holder != consumer;
                   }) == 0;
          }),
  };
  return laws;
}

}  // namespace mqspec::props
