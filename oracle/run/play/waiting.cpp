// Waiting without guessing: the judge says what is still due, and only a wrong target runs out the deadline.
#include <algorithm>

#include "oracle/generate/generator.hpp"
#include "oracle/io/interrupt.hpp"
#include "oracle/run/play/case_in_play.hpp"

namespace mqspec::oracle {
namespace {

/// Polls at once, and then less and less often.
void back_off(Clock::time_point started) {
  pause_for(std::min<Clock::duration>((Clock::now() - started) / 4, Milliseconds(20)));
}

}  // namespace

Clock::duration CaseInPlay::push_deadline() const {
  const Clock::duration full = player_.deadlines_.push;
  return patience_ == Patience::hasty ? std::min(full, (4 * player_.slowest_push_) + Milliseconds(25)) : full;
}

Clock::duration CaseInPlay::quiet_period() const {
  const Clock::duration usual = std::max<Clock::duration>(
      player_.deadlines_.quiet, std::min(2 * player_.slowest_push_, push_deadline() / 4));
  return patience_ == Patience::thorough ? 3 * usual : usual;
}

void CaseInPlay::watch_drift(const machine::State& state) {
  if (!player_.capabilities_.real_clock) return;
  const bool has_near_deadline =
      !state.deadlines.empty() && state.deadlines.begin()->at_ms < state.now_ms + near_ms;
  // A held message ages too, although its deadline is set only when it returns.
  const bool holds_a_mortal = std::ranges::any_of(state.queues, [](const auto& entry) {
    return std::ranges::any_of(entry.second.held, [](const auto& held) {
      return held.second.message.ttl_ms.value_or(near_ms) < near_ms;
    });
  });
  const bool remembers_briefly = std::ranges::any_of(state.queues, [](const auto& entry) {
    return !entry.second.dedup_ends_ms.empty() && entry.second.declared.dedup_ms < near_ms;
  });
  if (!has_near_deadline && !holds_a_mortal && !remembers_briefly) {
    clock_origin_.reset();
  } else if (!clock_origin_) {
    clock_origin_ = step_started_ - advanced_before_step_;
  }
}

bool CaseInPlay::has_drifted() const {
  const Clock::time_point now = Clock::now() - advanced_;
  if (player_.capabilities_.real_clock && profile_.default_lease_ms > 0 &&
      now - case_started_ > Milliseconds(near_ms))
    return true;
  return clock_origin_ && now - *clock_origin_ > Milliseconds(real_slack_ms);
}

bool CaseInPlay::collect_pushes() {
  std::vector<Push> pushes = player_.target_.poll();
  if (pushes.empty()) return false;
  std::ranges::move(pushes, std::back_inserter(last_step().observation.pushed));
  if (has_drifted()) played_.ending = Ending::disturbed;
  return true;
}

/// Stops at the first push. The last poll begins after the time is up, so a pause of our own blames nobody.
bool CaseInPlay::collect_for(Clock::duration duration) {
  for (const Clock::time_point started = Clock::now();; back_off(started)) {
    const bool is_last = Clock::now() - started >= duration;
    if (collect_pushes()) return true;
    if (is_last) return false;
  }
}

std::optional<Name> CaseInPlay::find_lagging_queue(const machine::State& expected) {
  if (!target_lags()) return std::nullopt;
  for (const auto& [name, queue] : expected.queues) {
    const Number due =
        std::ssize(queue.ready) + (profile_.count == Counted::ready_and_held ? std::ssize(queue.held) : 0);
    const auto confirmed = confirmed_counts_.find(name);
    if (confirmed != confirmed_counts_.end() && confirmed->second == due) continue;
    if (player_.remote_->peek_count(name) != due) return name;
    confirmed_counts_[name] = due;
  }
  return std::nullopt;
}

/// How long to listen after a step that is already right.
Clock::duration CaseInPlay::time_for_surprises(const Judge& after) {
  const bool is_thorough = patience_ == Patience::thorough;
  const bool is_timed = clock_origin_.has_value();
  if (has_subscribed_ && after.more_pushes_are_possible()) {
    if (is_timed || (!is_thorough && target_lags())) return Milliseconds(2);
    return is_thorough ? std::max(quiet_period(), push_deadline() / 8) : quiet_period();
  }
  // A dead letter or a drop can leave every count as it was, so nothing shows when it is done.
  const bool acted_unseen =
      after.last_step_cited(Rule::dead_letter_route) || after.last_step_cited(Rule::dead_letter_cycle) ||
      after.last_step_cited(Rule::length_drop_head) || after.last_step_cited(Rule::ttl_expiry);
  if (acted_unseen && target_lags()) {
    played_.depends_on_timing = true;
    return is_thorough && !is_timed ? quiet_period() : Milliseconds(3);
  }
  // A surplus push that comes late could pass for the answer to the next settle.
  if (after.last_step_cited(Rule::prefetch_limit) && !is_timed &&
      (is_thorough || ++steps_with_a_full_subscriber_ % 16 == 1)) {
    return quiet_period();
  }
  return {};
}

/// A broker answers before its queues have chosen their leaders. Until they have, counts are stale and dead
/// letters are dropped. Nothing shows when that is over, and each count that is asked for puts it off.
void CaseInPlay::let_a_restart_settle() {
  if (op_of(last_step().command) != Op::restart || !target_lags()) return;
  played_.depends_on_timing = true;
  const Milliseconds deadline = player_.deadlines_.push;
  pause_for(patience_ == Patience::thorough ? 2 * deadline : deadline / 2);
}

Ruling CaseInPlay::await_last_step() {
  let_a_restart_settle();
  if (has_drifted()) {
    played_.ending = Ending::disturbed;
    return Ruling::undecided;
  }
  const Clock::time_point started = Clock::now();
  constexpr std::size_t most_late_polls = 100;  // A target may never stop pushing.
  std::size_t late_polls = 0;
  bool has_listened = false;
  while (true) {
    Judge after = judge_;
    const Ruling ruling = judge_last_step(after);
    bool has_news = false;
    if (ruling != Ruling::fine && (ruling == Ruling::undecided || after.mismatch().push_is_due)) {
      const Clock::duration left = push_deadline() - (Clock::now() - started);
      has_news = (left > Clock::duration() || ++late_polls < most_late_polls) && collect_for(left);
      if (has_news) player_.slowest_push_ = std::max(player_.slowest_push_, Clock::now() - started);
      played_.depends_on_timing = played_.depends_on_timing || !has_news;
    } else if (ruling == Ruling::fine) {
      const Clock::duration count_deadline = after.is_certain() ? push_deadline() : 3 * quiet_period();
      while ((miscounted_queue_ = find_lagging_queue(after.state())) && !has_news &&
             Clock::now() - started < count_deadline) {
        has_news = collect_pushes();
        back_off(started);
      }
      played_.depends_on_timing = played_.depends_on_timing || miscounted_queue_ || !after.is_certain() ||
                                  after.more_pushes_are_possible();
      const Clock::duration listening = std::exchange(has_listened, true) && !after.more_pushes_are_possible()
                                            ? Clock::duration()
                                            : time_for_surprises(after);
      has_news = has_news || (listening > Clock::duration() && collect_for(listening));
    }
    if (has_news && !is_over()) continue;
    if (ruling == Ruling::fine) watch_drift(after.state());
    judge_before_last_step_ = std::exchange(judge_, std::move(after));
    return ruling;
  }
}

}  // namespace mqspec::oracle
