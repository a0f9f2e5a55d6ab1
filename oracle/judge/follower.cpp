#include "oracle/judge/follower.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "oracle/format/vocabulary.hpp"

namespace mqspec::oracle {

Follower::Follower(const Profile& profile, World& world, Notebook& notebook, const Step& step, Picks& picks)
    : world_(world), notebook_(notebook), step_(step), picks_(picks), turn_{profile, world.state, *this} {
  std::map<std::string_view, std::size_t> stream_of;
  for (const Push& push : step.observation.pushed) {
    const auto [entry, is_new] = stream_of.try_emplace(push.consumer, streams_.size());
    if (is_new) streams_.emplace_back();
    streams_[entry->second].pushes.push_back(&push);
  }
}

model::RuleSet Follower::run() {
  if (const auto* declare = std::get_if<Declare>(&step_.command);
      declare != nullptr && declare->dead_letter) {
    notebook_.dead_letter_queues.insert(*declare->dead_letter);
  }
  if (std::holds_alternative<Restart>(step_.command)) {
    for (auto& [name, knowledge] : world_.knowledge) knowledge.turn_is_lost = false;
  }
  for (const Stream& stream : notebook_.pushes_are_steps ? std::span(streams_) : std::span<Stream>()) {
    if (const auto* subscription = model::subscription_of(world_.state, stream.pushes.front()->consumer))
      turn_.stir(world_.state.queues.at(subscription->queue));
  }
  try {
    model::step(turn_, step_.command);
  } catch (const Mismatch&) {
    // Pushes that are missing because the command was refused are not the news.
    if (step_.observation.error && !turn_.shown.error) check_answer();
    throw;
  }
  check_answer();
  for (const Stream& stream : streams_) {
    if (!stream.is_spent()) throw blame_push(turn_, *stream.pushes[stream.next]);
  }
  if (std::holds_alternative<Restart>(step_.command)) forget_what_a_restart_ends();
  if (notebook_.counts_rules) cite_restraint(turn_, step_);
  return turn_.cited;
}

void Follower::check_answer() {
  const Observation& seen = step_.observation;
  const Observation& due = turn_.shown;
  if (seen.error && !due.error) throw blame_refusal(turn_, step_.command, *seen.error);
  if (seen.error) return;
  if (seen.got && !due.got) {
    throw Mismatch{.rule = Rule::delivery_known,
                   .observed = "get delivered a message",
                   .allowed = "none: the queue does not exist"};
  }
  if (seen.count && due.count && seen.count != due.count)
    throw blame_count(turn_, step_.command, *seen.count);
  if (seen.capacity && due.capacity && seen.capacity != due.capacity) {
    throw Mismatch{.rule = Rule::partition_capacity,
                   .observed = fmt::format("capacity {}", *seen.capacity),
                   .allowed = fmt::format("capacity {}", *due.capacity)};
  }
}

void Follower::forget_what_a_restart_ends() {
  std::erase_if(world_.knowledge,
                [&](const auto& entry) { return !world_.state.queues.contains(entry.first); });
  for (auto& [name, knowledge] : world_.knowledge) {
    knowledge.unplaced_bytes = 0;
    for (const auto& [home, bytes] : world_.state.queues.at(name).bytes)
      knowledge.unplaced_bytes += home < 0 ? bytes : 0;
  }
}

Error Follower::error(model::Turn& turn, const model::Refusals& refusals) {
  const std::optional<Error> seen = step_.observation.error;
  const bool is_right = seen == Error::refused || std::ranges::any_of(refusals, [&](const auto& refusal) {
                          return refusal.error == seen;
                        });
  turn.shown.error = refusals.front().error;
  if (!is_right) throw blame_error(turn, step_.command, seen, refusals);
  return refusals.front().error;
}

HiddenPlacement Follower::placement_of(model::Queue& queue) {
  return {turn_, queue, world_.knowledge[queue.name()], notebook_.homes, notebook_.unchecked};
}

model::Placed Follower::place(model::Turn& turn, model::Queue& queue, const model::Message& message) {
  const auto* publish = message.deaths.empty() ? std::get_if<Publish>(&step_.command) : nullptr;
  const Observation& seen = step_.observation;
  Arrival arrival;
  if (publish != nullptr && !seen.error) arrival.accepted = true;
  if (publish != nullptr && !publish->exchange)
    arrival = {!seen.error, seen.error, seen.error ? std::nullopt : seen.partition};

  const std::optional<model::Placed> placed = queue.partitions() == 1
                                                  ? model::place_in_partition(turn, queue, message)
                                                  : placement_of(queue).place(message, arrival);
  if (arrival.partition && (!placed || (placed->refusals.empty() && placed->home != *arrival.partition))) {
    throw blame_placement(queue, *publish, *arrival.partition,
                          placed ? std::optional(placed->home) : std::nullopt,
                          turn.cited.test(index_of(Rule::partition_failover)));
  }
  return placed.value();
}

bool Follower::is_available(model::Turn& turn, model::Queue& queue, model::Home home) {
  if (home >= 0 || queue.unavailable.empty()) return !queue.unavailable.contains(home);
  HiddenPlacement placement = placement_of(queue);
  bool available = placement.may_have_availability(home, true);
  if (available && placement.may_have_availability(home, false)) {
    const auto* settle = std::get_if<Settle>(&step_.command);
    const bool is_being_settled = settle != nullptr && !turn.cited.test(index_of(Rule::settle_held)) &&
                                  !turn.shown.error && turn.state.slack_ms == 0;
    available = is_being_settled ? !step_.observation.error : turn.either();
  }
  placement.assume_availability(home, available);
  return available;
}

void Follower::departed(const model::Queue& queue, const model::Message& message, Rule rule) {
  if (notebook_.on_departure) notebook_.on_departure(queue, message, rule);
  if (queue.partitions() > 1 && rule != Rule::dead_letter_cycle)
    placement_of(world_.state.queues.at(queue.name())).note_departed(message);
}

}  // namespace mqspec::oracle
