#include "oracle/judge/hidden/ledger.hpp"

#include <fmt/format.h>

#include "model/schema/features.hpp"
#include "oracle/io/escape.hpp"

namespace mqspec::oracle {
namespace {

bool is_unanswered(const Step& step) {
  return step.observation.error == Error::timeout || step.observation.error == Error::adapter;
}

bool may_end_holds_unseen(const Profile& profile, const Command& command) {
  const Features used = Features::of(command);
  return used.has(Op::declare, "lease_ms") || used.has(Op::get, "lease_ms") || used.has(Op::extend) ||
         (used.has(Op::purge) && profile.purge_takes_held != false) ||
         (used.has(Op::fail) && profile.held_in_outage != HeldInOutage::stuck);
}

}  // namespace

void Ledger::note_command(const Step& step) {
  static const Features counted{
      {Op::declare,
       {"max_priority", "partitions", "max_bytes", "max_length", "overflow", "dead_letter", "delivery_limit",
        "ttl_ms", "lease_ms", "durable", "delay_ms", "dedup_ms"}},
      {Op::exchange},
      {Op::bind, {"routing_key"}},
      {Op::publish,
       {"routing_key", "priority", "key", "size", "ttl_ms", "session", "persistent", "delay_ms", "dedup",
        "body"}},
      {Op::get, {"consumer", "ack", "max", "lease_ms"}},
      {Op::peek, {"max"}},
      {Op::extend, {"origin", "delivery"}},
      {Op::consume, {"prefetch", "ack"}},
      {Op::ack, {"origin", "delivery"}},
      {Op::reject, {"origin", "delivery"}},
      {Op::requeue, {"origin", "delivery", "delay_ms"}},
      {Op::cancel},
      {Op::close},
      {Op::count},
      {Op::purge},
      {Op::fail},
      {Op::recover},
      {Op::advance},
      {Op::restart, {"crash"}}};
  const Command& command = step.command;
  const auto* publish = std::get_if<Publish>(&command);
  // One queue may refuse what an exchange gives to others.
  if (step.observation.error && !is_unanswered(step) && (publish == nullptr || !publish->exchange)) return;
  has_lost_track_ = has_lost_track_ || !counted.allows(command);
  // An unanswered step may take effect at any later time.
  const std::size_t latest = is_unanswered(step) ? SIZE_MAX : now_;
  const auto put_off = [&](std::size_t& time) { time = std::max(time, latest); };

  if (may_end_holds_unseen(profile_, command)) leased_queues_.insert(*queue_of(command));
  if (publish != nullptr) {
    Account& account = accounts_[publish->id];
    account.entered = publish->exchange ? bound_queues_[*publish->exchange] : std::set{publish->queue};
    account.published_at = now_;
    has_lost_track_ = has_lost_track_ || (publish->exchange && is_unanswered(step));
  } else if (const auto* declare = std::get_if<Declare>(&command)) {
    if (declare->dead_letter) dead_letter_sources_[*declare->dead_letter].insert(declare->queue);
  } else if (const auto* bind = std::get_if<Bind>(&command)) {
    bound_queues_[bind->exchange].insert(bind->queue);
  } else if (const auto* consume = std::get_if<Consume>(&command)) {
    has_lost_track_ = has_lost_track_ || (is_unanswered(step) && subscriptions_.contains(consume->consumer));
    subscriptions_[consume->consumer] = *consume;
  } else if (const auto* settle = std::get_if<Settle>(&command)) {
    note_settle(*settle, step);
  } else if (const auto* restart = std::get_if<Restart>(&command)) {
    put_off(last_restart_);
    if (restart->crash && profile_.crash_may_undo > 0) put_off(last_undo_);
  } else if (op_of(command) == Op::close ||
             (op_of(command) == Op::cancel && profile_.cancel != OnCancel::keeps)) {
    put_off(last_let_go_[*consumer_of(command)]);
  }
}

void Ledger::note_settle(const Settle& settle, const Step& step) {
  const auto account = accounts_.find(settle.id);
  if (account == accounts_.end()) return;
  InQueue& copy = account->second.queues[settle.queue];
  const bool was_held =
      is_surely_held(settle.queue, account->second, copy) && !settle.origin && !settle.delivery;
  const bool took_effect = !is_unanswered(step) && (profile_.second_settle == Strictness::error || was_held);
  copy.is_held = false;
  if (is_unanswered(step)) account->second.may_return_any_time = true;
  // On a real clock, this step's pushes may have come before its command.
  if (!took_effect || settle.how == Settlement::requeue ||
      (slack_ms_ > 0 && !step.observation.pushed.empty()))
    return;
  ++copy.removed;
  copy.line = step.line;
  if (settle.how != Settlement::ack) return;
  ++account->second.acknowledged;
  account->second.acknowledged_on_line = step.line;
}

bool Ledger::may_reach(const Account& account, const Name& queue) const {
  std::set<Name> seen{queue};
  for (std::vector<Name> open{queue}; !open.empty();) {
    const Name receiver = std::move(open.back());
    open.pop_back();
    if (account.entered.contains(receiver)) return true;
    const auto sources = dead_letter_sources_.find(receiver);
    if (sources == dead_letter_sources_.end()) continue;
    for (const Name& source : sources->second) {
      if (seen.insert(source).second) open.push_back(source);
    }
  }
  return false;
}

bool Ledger::is_surely_held(const Name& queue, const Account& account, const InQueue& copy) const {
  const auto let_go = last_let_go_.find(copy.holder);
  return copy.is_held && !account.may_return_any_time && profile_.default_lease_ms == 0 &&
         !leased_queues_.contains(queue) && last_restart_ <= copy.held_since &&
         (let_go == last_let_go_.end() || let_go->second <= copy.held_since);
}

std::optional<Mismatch> Ledger::deliver(const Name& queue, const Name& id, const Name& consumer, bool ack,
                                        std::size_t line) {
  const auto refuse = [&](Rule rule, const std::string& reason) {
    return Mismatch{.rule = rule,
                    .observed = quote(id) + " was delivered",
                    .allowed = "no delivery of it: " + reason,
                    .queue = queue,
                    .ids = {id}};
  };
  const auto found = accounts_.find(id);
  if (found == accounts_.end()) return refuse(Rule::delivery_known, "it was never published");
  Account& account = found->second;
  if (!may_reach(account, queue))
    return refuse(Rule::delivery_known, "nothing could bring it to " + quote(queue));
  if (last_undo_ > account.published_at || profile_.repeats != Repeats::never) return std::nullopt;

  InQueue& copy = account.queues[queue];
  const bool is_receiver = dead_letter_sources_.contains(queue);
  if (account.acknowledged >= account.entered.size())
    return refuse(Rule::delivery_once,
                  fmt::format("it was acknowledged on line {}", account.acknowledged_on_line));
  if (!is_receiver && copy.removed > 0)
    return refuse(Rule::delivery_once, fmt::format("it was settled on line {}", copy.line));
  if ((!is_receiver || account.entered.size() == 1) && is_surely_held(queue, account, copy))
    return refuse(Rule::delivery_once, fmt::format("it has been held since line {}", copy.line));
  copy = {copy.removed + (ack ? 1 : 0), !ack, now_, consumer, line};
  if (ack) {
    ++account.acknowledged;
    account.acknowledged_on_line = line;
  }
  return std::nullopt;
}

std::optional<Mismatch> Ledger::accept(const Step& step) {
  ++now_;
  note_command(step);
  if (has_lost_track_) return std::nullopt;
  if (const auto* get = std::get_if<Get>(&step.command)) {
    for (const Delivery& got : got_in(step.observation)) {
      if (auto mismatch = deliver(get->queue, got.id, get->consumer, get->ack, step.line)) return mismatch;
    }
  }
  for (const Push& push : step.observation.pushed) {
    const auto subscription = subscriptions_.find(push.consumer);
    if (subscription == subscriptions_.end()) continue;
    const Consume& consume = subscription->second;
    if (auto mismatch = deliver(consume.queue, push.delivery.id, push.consumer, consume.ack, step.line))
      return mismatch;
  }
  return std::nullopt;
}

}  // namespace mqspec::oracle
