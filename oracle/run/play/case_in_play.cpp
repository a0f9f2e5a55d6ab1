#include "oracle/run/play/case_in_play.hpp"

#include <algorithm>

#include "oracle/format/trace/capabilities.hpp"
#include "oracle/format/trace/entry.hpp"
#include "oracle/generate/generator.hpp"
#include "oracle/io/escape.hpp"
#include "oracle/io/interrupt.hpp"

namespace mqspec::oracle {
namespace {

bool uses_time(const Move& move) {
  bool sets_a_deadline = false;
  visit_fields(move.command, [&](Field, const auto& value, const auto& about) {
    if (about.role == Role::duration && about.is_given(value))
      sets_a_deadline = op_of(move.command) != Op::advance;
  });
  return sets_a_deadline;
}

Ending ending_of(TargetTrouble::Kind kind) {
  if (kind == TargetTrouble::Kind::undriveable) return Ending::undriveable;
  return kind == TargetTrouble::Kind::crash ? Ending::crashed : Ending::hung;
}

}  // namespace

Player::Player(Target& target, Deadlines deadlines)
    : target_(target), remote_(dynamic_cast<RemoteTarget*>(&target)), deadlines_(deadlines) {
  if (remote_ != nullptr) remote_->set_reply_timeout(deadlines_.reply);
  capabilities_ = target.capabilities();
  try {
    features_ = features_of(capabilities_);
  } catch (const BadRecord& error) {
    throw TargetTrouble(TargetTrouble::Kind::undriveable, error.what());
  }
  performs_advance_ = features_.has(Op::advance);
  if (capabilities_.real_clock) features_.add(Feature{Op::advance});
}

std::vector<std::string> Player::lacks_for(const Moves& moves) const {
  Features used;
  for (const Move& move : moves) used.add(Features::of(move.command));
  return features_.lacks_of(used);
}

bool Player::can_wait_for(const Moves& moves) const {
  return !capabilities_.real_clock || std::ranges::all_of(moves, [](const Move& move) {
    const auto* advance = std::get_if<Advance>(&move.command);
    return advance == nullptr || advance->ms == real_wait_ms;
  });
}

Played Player::play(const Profile& profile, const Moves& moves, Patience patience) {
  return CaseInPlay(*this, profile, patience).play(moves);
}

CaseInPlay::CaseInPlay(Player& player, const Profile& profile, Patience patience)
    : player_(player), profile_(profile), patience_(patience), judge_(profile, 0) {
  played_.trace.header = {profile.name, player.capabilities_.name};
}

Played CaseInPlay::play(const Moves& moves) {
  const auto is_near = [](Number ms) { return ms > 0 && ms < near_ms; };
  if (player_.capabilities_.real_clock &&
      (is_near(profile_.default_lease_ms) || is_near(profile_.default_dedup_ms) ||
       std::ranges::any_of(moves, uses_time))) {
    played_.trace.header.slack_ms = real_slack_ms;
    played_.is_timed = played_.depends_on_timing = true;
    judge_ = Judge(profile_, real_slack_ms);
  }
  // One pause of a loaded machine should not lengthen every later wait.
  player_.slowest_push_ -= player_.slowest_push_ / 16;
  judge_.notes().counts_rules = player_.counts_rules_;
  played_.trace.steps.reserve(moves.size() + 16);
  played_.moves.reserve(moves.size() + 16);
  if (player_.remote_ != nullptr) {
    const auto hasty = std::chrono::ceil<Milliseconds>(10 * player_.slowest_reply_) + Milliseconds(150);
    player_.remote_->set_reply_timeout(
        patience_ == Patience::hasty ? std::min(hasty, player_.deadlines_.reply) : player_.deadlines_.reply);
  }
  try {
    player_.target_.reset();
    case_started_ = Clock::now();
    for (auto move = moves.begin(); move != moves.end() && !is_over(); ++move) make_move(*move);
    drain_patiently();
    if (!is_over() && has_subscribed_ && judge_before_last_step_ && collect_for(quiet_period()) &&
        !is_over()) {
      judge_ = std::move(*judge_before_last_step_);
      conclude(judge_last_step(judge_));
    }
    settle_what_was_unchecked();
  } catch (const TargetTrouble& trouble) {
    played_.ending = played_.moves.empty() ? Ending::undriveable : ending_of(trouble.kind);
    played_.trouble = trouble.what();
    if (!played_.moves.empty())
      last_step().observation = {.error =
                                     played_.ending == Ending::undriveable ? Error::adapter : Error::timeout};
  }
  played_.exercised = judge_.exercised();
  played_.ran_out_a_deadline =
      played_.ran_out_a_deadline || played_.ending == Ending::hung || played_.outcome.mismatch.push_is_due;
  return std::move(played_);
}

void CaseInPlay::make_move(const Move& move) {
  constexpr std::size_t longest_drain = 5000;
  for (std::size_t repeats = 0; repeats < longest_drain && !is_over(); ++repeats) {
    std::optional<Command> command =
        holdings_.resolve(move, player_.features_.has(op_of(move.command), "origin"));
    if (!command || !player_.features_.allows(*command) ||
        (player_.remote_ != nullptr && !player_.remote_->can_send(*command)))
      return;
    // A script may publish again what it expected to be refused.
    if (op_of(*command) == Op::publish && guard_.is_taken(*id_of(*command))) return;
    if (op_of(*command) == Op::restart && player_.capabilities_.real_clock) cancel_before_restart();
    if (is_over()) return;
    make_step(std::move(*command), move.held_index);
    const bool got_one = !got_in(last_step().observation).empty();
    // A count that never came right is evidence only once it is in the trace.
    if (const std::optional<Name> queue = std::exchange(miscounted_queue_, {}); queue && !is_over()) {
      make_step(Count{*queue}, {});
      miscounted_queue_.reset();
    }
    if (!move.drains || !got_one) return;
  }
}

/// A real broker closes its consumers one by one as it stops. What the first gives back could be pushed to
/// the next, unseen, and be lost or counted as a delivery.
void CaseInPlay::cancel_before_restart() {
  std::vector<Name> at_risk;
  for (const auto& [name, queue] : judge_.state().queues) {
    if (!queue.held.empty())
      at_risk.insert(at_risk.end(), queue.subscribers.begin(), queue.subscribers.end());
  }
  for (const Name& consumer : at_risk) {
    if (player_.features_.has(Op::cancel) && !is_over()) make_step(Cancel{consumer}, {});
  }
}

Observation CaseInPlay::perform(const Command& command) {
  const auto* advance = std::get_if<Advance>(&command);
  advanced_before_step_ = advanced_;
  if (advance != nullptr) advanced_ += Milliseconds(std::clamp<Number>(advance->ms, 0, 86'400'000));
  if (advance != nullptr && !player_.performs_advance_) {
    pause_for(advanced_ - advanced_before_step_);
    return {.pushed = player_.target_.poll()};
  }
  try {
    return player_.target_.apply(command);
  } catch (const TargetTrouble&) {
    throw;
  } catch (const std::exception& error) {
    throw TargetTrouble(TargetTrouble::Kind::crash,
                        "the target threw an exception: " + printable(error.what()));
  }
}

void CaseInPlay::make_step(Command command, std::optional<std::size_t> held_index) {
  throw_if_interrupted();
  const bool is_prompt = !player_.capabilities_.pushes_later && !player_.capabilities_.real_clock;
  has_subscribed_ = has_subscribed_ || std::holds_alternative<Consume>(command);
  played_.moves.push_back({command, held_index});
  Step& step = played_.trace.steps.emplace_back(Step{std::move(command), {}, played_.trace.steps.size() + 2});
  if (player_.remote_ != nullptr || !is_prompt) step_started_ = Clock::now();
  step.observation = perform(step.command);
  fit_answer(step.command, step.observation);
  if (is_draining_ && op_of(step.command) == Op::get) repeat_while_empty(step);
  if (step.observation.error == Error::adapter || step.observation.error == Error::timeout) {
    played_.ending = Ending::undriveable;
    played_.trouble = "the adapter reported a failure of its own: " + printable(step.observation.detail);
    return;
  }
  try {
    guard_.check_as_if_read(step);
  } catch (const InputError& error) {
    played_.ending = Ending::undriveable;
    played_.trouble = error.cause();
    return;
  }
  if (player_.remote_ != nullptr && !is_draining_ && op_of(step.command) != Op::advance &&
      op_of(step.command) != Op::restart) {
    player_.slowest_reply_ = std::max(player_.slowest_reply_, Clock::now() - step_started_);
  }
  const Ruling ruling = is_prompt ? judge_last_step(judge_) : await_last_step();
  if (!is_over()) conclude(ruling);
  holdings_.note(step);
}

Ruling CaseInPlay::judge_last_step(Judge& judge) {
  const Ruling ruling = judge.accept(last_step());
  if (judge.ran_out_of_options()) return judge_from_the_start(judge);
  if (ruling != Ruling::fine) {
    last_outcome_ = {ruling, played_.trace.steps.size() - 1, last_step(), judge.mismatch(),
                     judge.why_undecided()};
    last_outcome_.judge =
        std::make_shared<Judge>(profile_, played_.trace.header.slack_ms, judge.notes().strategy);
  }
  return ruling;
}

Ruling CaseInPlay::judge_from_the_start(Judge& judge) {
  // Another random case is cheaper than a long search on this one.
  const std::size_t base_work = patience_ == Patience::thorough ? 1'000'000 : 60'000;
  last_outcome_ = judge_case({profile_, played_.trace.header.slack_ms, replay_of(played_.trace.steps),
                              base_work, player_.counts_rules_});
  if (last_outcome_.judge) judge = *last_outcome_.judge;
  judge.forget_the_future();
  return last_outcome_.ruling;
}

/// A whole case can be searched further than its steps as they come.
void CaseInPlay::settle_what_was_unchecked() {
  const auto unchecked = [&] {
    Unchecked rules = judge_.notes().unchecked;
    if (is_draining_ || is_over()) rules.erase(Rule::delivery_available);
    if (has_given_up_draining_)
      rules.emplace(Rule::delivery_available,
                    "a drain met so many repeats that it gave up before all had come");
    return rules;
  };
  if (!is_over() && !unchecked().empty()) conclude(judge_from_the_start(judge_));
  played_.unchecked = unchecked();
  if (played_.ending == Ending::undecided)
    played_.unchecked.emplace(last_outcome_.mismatch.rule,
                              "a case hid more choices than the search budget covers");
}

void CaseInPlay::conclude(Ruling ruling) {
  if (ruling == Ruling::fine) return;
  played_.ending = ruling == Ruling::violates ? Ending::violates : Ending::undecided;
  played_.outcome = last_outcome_;
  played_.trouble = last_outcome_.why_undecided;
}

}  // namespace mqspec::oracle
