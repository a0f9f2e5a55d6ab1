#include "oracle/run/campaign/triage.hpp"

#include <fmt/ranges.h>

#include <bit>

#include "oracle/io/escape.hpp"
#include "oracle/io/output.hpp"
#include "oracle/run/campaign/fitting.hpp"
#include "oracle/run/campaign/second_looks.hpp"

namespace mqspec::oracle {

/// Gives the case if it now fails in another way.
std::optional<Played> Triage::replay_known(const KnownFailure& known) {
  const Moves moves = moves_of(known.trace.steps);
  if (const std::vector<std::string> lacking = player_.lacks_for(moves); !lacking.empty()) {
    findings_.notes.push_back(fmt::format("the known failure {} was left out: the target lacks {}",
                                          printable(known.path), fmt::join(lacking, ", ")));
    return std::nullopt;
  }
  // An earlier release may have put the same case down to another rule.
  const Played saved{
      .ending = Ending::violates, .trace = known.trace, .outcome = judge_trace(profile_, known.trace)};
  const std::string todays_id =
      saved.outcome.ruling == Ruling::violates ? rule_id_of(profile_, saved) : known.rule_id;
  KnownResult& result = findings_.known.emplace_back(KnownResult{known});
  std::size_t passes = 0;
  for (std::size_t replay = 0; replay < confirmation_replays; ++replay) {
    Played played = player_.play(profile_, moves, Patience::thorough);
    // The case may have been found behind a wrong field.
    if (const std::optional<Field> field = wrong_field_in(profile_, played);
        field && !wrong_field_in(profile_, saved)) {
      player_.overlook(field);
      played = player_.play(profile_, moves, Patience::thorough);
      player_.overlook(std::nullopt);
    }
    if (played.failed()) {
      Failure failure = describe_failure(profile_, std::move(played));
      if (failure.signature.rule_id != known.rule_id && failure.signature.rule_id != todays_id)
        return std::move(failure.played);
      result.state = KnownResult::State::still_fails;
      failure.signature.is_rough = replay > 0;
      failing_known_.push_back(findings_.known.size() - 1);
      causes_.add(failure);
      avoid(failure.signature, moves);
      return std::nullopt;
    }
    if (played.ending == Ending::conforms &&
        !took_another_path(known.trace, known.trace.steps.size(), played.trace))
      ++passes;
  }
  if (passes == confirmation_replays) result.state = KnownResult::State::passes_now;
  return std::nullopt;
}

void Triage::replay_known_failures() {
  std::vector<Played> others;
  for (const KnownFailure& known : options_.known) {
    if (!options_.rules.has(known.rule_id)) continue;
    if (std::optional<Played> other = replay_known(known)) others.push_back(std::move(*other));
  }
  for (Played& other : others) investigate(std::move(other));
}

void Triage::avoid(const Signature& signature, const Moves& moves) {
  if (signature.is_long() || signature.needs_an_oddity()) return;  // Few cases meet it anyway.
  Features needed = signature.triggers;
  if (needed == Features()) {
    needed = features_of(moves);
    needed.remove({Op::declare});
    needed.remove({Op::publish});
  }
  if (needed != Features()) avoided_.push_back(needed.list());
}

void Triage::count_under(std::size_t cause, const std::string& rule_id) {
  ++repeats_[rule_id];
  if (cause < failing_known_.size()) {
    KnownResult& known = findings_.known[failing_known_[cause]];
    if (rule_id != known.entry.rule_id) known.also.insert(rule_id);
    return;
  }
  Failure& failure = findings_.failures[cause - failing_known_.size()];
  if (rule_id != failure.signature.rule_id) failure.also.insert(rule_id);
}

/// A frequent fault would use up the run, so ever fewer of the failures that could be its are looked into.
bool Triage::is_worth_shrinking(const Played& played, const std::string& rule_id) {
  constexpr std::size_t long_case = 1000;
  if (!repeats_.contains(rule_id) || !causes_.could_explain(played)) return true;
  const bool is_slow = player_.capabilities().real_clock || played.ran_out_a_deadline;
  const std::size_t repeats = repeats_[rule_id];
  const bool is_its_turn = is_slow ? std::has_single_bit(repeats) && std::countr_zero(repeats) % 2 == 0
                                   : repeats < 8 || std::popcount(repeats) <= 2;
  if (is_its_turn && played.moves.size() < long_case) return true;
  ++repeats_[rule_id];
  return false;
}

/// Sets `cause` if it turns out to be a familiar fault.
Failure Triage::smallest_failure(Played played, std::optional<std::size_t>& cause) {
  constexpr std::size_t long_case = 5000;
  Milliseconds time = options_.shrink_time;
  if (options_.goes_deep && played.moves.size() > long_case) time = std::max(time, *options_.time / 3);
  const Clock::time_point end = Clock::now() + (slowness_of(player_, played.moves) * time);
  Failure failure = describe_failure(profile_, shrink_failure(player_, profile_, std::move(played), time));
  const bool is_unfinished = Clock::now() >= end;
  failure.signature.is_rough = is_unfinished;
  cause = causes_.find(failure);
  if (cause || is_unfinished) return failure;
  const auto is_of_another_fault = [&](const Played& other) {
    return !options_.rules.has(rule_id_of(profile_, other)) || causes_.by_design(other);
  };
  failure = describe_failure(profile_, plainest_form(player_, profile_, std::move(failure.played),
                                                     options_.shrink_time / 2, is_of_another_fault));
  cause = causes_.find(failure);
  return failure;
}

void Triage::investigate(Played original) {
  const std::string rule_id = rule_id_of(profile_, original);
  const bool was_hasty = runs_out_deadlines_;
  const bool ran_out_a_deadline = original.ran_out_a_deadline;
  if (!options_.rules.has(rule_id)) {
    runs_out_deadlines_ = runs_out_deadlines_ || ran_out_a_deadline;
    if (!left_out_.insert(rule_id).second) return;
    const Played shrunk = shrink_failure(player_, profile_, std::move(original), options_.shrink_time / 10);
    avoid(signature_of(profile_, shrunk), shrunk.moves);
    return;
  }
  std::optional<std::size_t> cause = causes_.by_design(original);
  if (!cause && !is_worth_shrinking(original, rule_id)) return;
  if (!cause) {
    unfinished_ = std::move(original);
    Failure failure = smallest_failure(*unfinished_, cause);
    if (!cause) confirm(player_, profile_, failure);
    if (!cause && failure.replays_failed == 0 && failure.played.depends_on_timing) {
      failure = describe_failure(profile_, *unfinished_);
      failure.signature.is_rough = true;
      confirm(player_, profile_, failure);
    }
    unfinished_.reset();
    if (!cause) cause = causes_.find(failure);
    if (!cause && !is_proven(failure)) {
      set_aside(std::move(failure), was_hasty);
      return;
    }
    if (!cause) {
      add_finding(std::move(failure));
      cause = failing_known_.size() + findings_.failures.size() - 1;
    }
  }
  runs_out_deadlines_ = runs_out_deadlines_ || ran_out_a_deadline;
  count_under(*cause, rule_id);
}

void Triage::add_finding(Failure failure) {
  const std::vector<std::size_t> instances = causes_.instances_of(failure);
  for (auto cause = instances.rbegin(); cause != instances.rend() && *cause >= failing_known_.size();
       ++cause) {
    const auto instance =
        findings_.failures.begin() + static_cast<std::ptrdiff_t>(*cause - failing_known_.size());
    failure.also.merge(instance->also);
    failure.also.insert(instance->signature.rule_id);
    failure.also.erase(failure.signature.rule_id);
    findings_.failures.erase(instance);
    causes_.erase(*cause);
  }
  avoid(failure.signature, failure.played.moves);
  repeats_.try_emplace(failure.signature.rule_id);
  causes_.add(failure);
  findings_.failures.push_back(std::move(failure));
}

void Triage::publish() {
  bool has_news = false;
  for (Failure& failure : findings_.failures) {
    if (std::exchange(failure.is_published, true)) continue;
    has_news = true;
    if (!options_.save_folder.empty()) save_failure(failure, options_.save_folder);
    if (options_.on_failure) options_.on_failure(failure);
  }
  if (!has_news || options_.save_folder.empty()) return;
  std::vector<KnownFailure> draft;
  draft.reserve(findings_.failures.size());
  for (const Failure& failure : findings_.failures)
    draft.push_back({failure.signature.rule_id, failure.path, std::string(unreviewed)});
  // A list that somebody has reviewed, or that this run goes by, is no draft.
  const auto is_a_draft = [&](const std::string& text) {
    return is_untouched_draft(text) && options_.known.empty();
  };
  if (draft_path_.empty())
    draft_path_ = unused_path(std::filesystem::path(options_.save_folder) / "known-draft.toml", is_a_draft);
  write_file(draft_path_, known_failures_text(draft));
}

/// What timing alone could explain, and replays did not show again, is not held against the target.
void Triage::set_aside(Failure failure, bool was_hasty) {
  ++findings_.discarded;
  if (was_hasty && failure.played.ending != Ending::crashed) return;
  if (!options_.save_folder.empty())
    save_failure(failure, (std::filesystem::path(options_.save_folder) / "not-reproduced").string());
  findings_.notes.push_back(fmt::format("not reproduced: {} failed once, and then in {} of {} replays. {}",
                                        failure.signature.rule_id, failure.replays_failed, failure.replays,
                                        printable(failure.path)));
  if (failure.played.ending != Ending::violates && findings_.trouble.empty())
    findings_.trouble = failure.played.trouble;
}

void Triage::keep_unfinished_failure() {
  if (!unfinished_) return;
  Failure failure = describe_failure(profile_, std::move(*unfinished_));
  if (causes_.could_explain(failure.played)) return;
  if (is_proven(failure)) {
    add_finding(std::move(failure));
  } else {
    set_aside(std::move(failure), false);
  }
}

void Triage::add_notes() {
  if (!left_out_.empty())
    findings_.notes.push_back(
        fmt::format("some cases ended at a rule that was left out: {}", fmt::join(left_out_, ", ")));
}

}  // namespace mqspec::oracle
