#include "oracle/judge/hidden_placement.hpp"

#include <algorithm>

namespace mqspec::oracle {

using model::Home;
using model::Placed;

std::optional<Home> HomeIndex::find(const model::Queue& queue, const Name& id) const {
  const auto homes = homes_.find(queue.name());
  if (homes == homes_.end()) return std::nullopt;
  const auto found = homes->second.find(id);
  return found == homes->second.end() ? std::nullopt : std::optional(found->second);
}

bool HiddenPlacement::may_be(Home home, Number partition) const {
  if (home >= 0 || partition < 0 || partition >= queue_.partitions()) return home >= 0 && home == partition;
  const auto known = knowledge_.possible.find(home);
  return known == knowledge_.possible.end() || known->second[static_cast<std::size_t>(partition)];
}

bool HiddenPlacement::may_have_availability(Home home, bool available) const {
  if (home >= 0 || queue_.unavailable.empty()) return queue_.unavailable.contains(home) != available;
  if (!available) return std::ranges::any_of(queue_.unavailable, [&](Home out) { return may_be(home, out); });
  for (Number partition = 0; partition < queue_.partitions(); ++partition) {
    if (may_be(home, partition) && !queue_.unavailable.contains(partition)) return true;
  }
  return false;
}

bool HiddenPlacement::assume_availability(Home home, bool available) {
  if (!may_have_availability(home, available)) return false;
  if (!may_have_availability(home, !available)) return true;
  Knowledge::Partitions possible;
  for (Number partition = 0; partition < queue_.partitions(); ++partition) {
    possible.push_back(may_be(home, partition) && queue_.unavailable.contains(partition) != available);
  }
  narrow(home, std::move(possible));
  return true;
}

void HiddenPlacement::narrow(Home stand_in, Knowledge::Partitions possible) {
  const auto left = std::count(possible.begin(), possible.end(), true);
  if (left == 1) knowledge_.solved.insert(stand_in);
  if (left < queue_.partitions()) knowledge_.possible[stand_in] = std::move(possible);
}

void HiddenPlacement::resolve_solved() {
  while (!knowledge_.solved.empty()) {
    const Home stand_in = *knowledge_.solved.begin();
    const Knowledge::Partitions& possible = knowledge_.possible.at(stand_in);
    resolve(stand_in, std::find(possible.begin(), possible.end(), true) - possible.begin());
  }
}

void HiddenPlacement::resolve(Home stand_in, Home partition) {
  for (auto first = model::start_of(queue_, stand_in);
       first != queue_.ready.end() && first->place.home == stand_in;
       first = model::start_of(queue_, stand_in)) {
    model::Message message = model::take_ready(turn_, queue_, *first);
    message.place.home = partition;
    index_.put(queue_, message.id, partition);
    model::make_ready(turn_, queue_, std::move(message));
  }
  if (knowledge_.ever_delivered.erase(stand_in) > 0) {
    for (auto& [copy, held] : queue_.held) {
      if (held.message.place.home != stand_in) continue;
      held.message.place.home = partition;
      index_.put(queue_, held.message.id, partition);
    }
  }
  for (model::Message& removed : queue_.lately_removed) {
    if (removed.place.home == stand_in) removed.place.home = partition;
  }
  const Number bytes = model::bytes_in(queue_, stand_in);
  model::add_bytes(queue_, stand_in, -bytes);
  model::add_bytes(queue_, partition, bytes);
  knowledge_.unplaced_bytes -= bytes;
  if (const auto key = knowledge_.keys.extract(stand_in)) queue_.key_homes[key.mapped()] = partition;
  knowledge_.possible.erase(stand_in);
  knowledge_.solved.erase(stand_in);
}

void HiddenPlacement::note_delivered(Home home) {
  if (home < 0) knowledge_.ever_delivered.insert(home);
}

void HiddenPlacement::note_departed(const model::Message& message) {
  const Home home = message.place.home;
  index_.erase(queue_, message.id);
  if (home >= 0) return;
  if (queue_.declared.max_bytes) knowledge_.unplaced_bytes -= message.size;
  if (message.key) return;
  knowledge_.possible.erase(home);
  knowledge_.ever_delivered.erase(home);
  knowledge_.solved.erase(home);
}

/// Room for `size` more bytes in a partition, supposing that the stand-in `beside` is there too.
HiddenPlacement::Room HiddenPlacement::room_in(Number partition, Number size, Home beside) const {
  if (!queue_.declared.max_bytes) return Room::enough;
  const Number free = *queue_.declared.max_bytes - model::bytes_in(queue_, partition) - size;
  if (free < (beside < 0 ? model::bytes_in(queue_, beside) : 0)) return Room::none;
  if (free >= knowledge_.unplaced_bytes) return Room::enough;
  Number may_be_there = 0;
  for (auto entry = queue_.bytes.begin();
       entry != queue_.bytes.end() && entry->first < 0 && may_be_there <= free; ++entry) {
    if (may_be(entry->first, partition)) may_be_there += entry->second;
  }
  return free >= may_be_there ? Room::enough : Room::unknown;
}

void HiddenPlacement::note_room_unchecked() {
  for (const Rule rule : {Rule::partition_capacity, Rule::partition_failover})
    unchecked_.set(static_cast<std::size_t>(rule));
}

/// An exchange shows one error for all its queues, and a dead letter none, so those may have to be guessed.
bool HiddenPlacement::is_accepted(const Arrival& arrival, bool can_accept, bool can_refuse) {
  if (!can_accept || !can_refuse) return can_accept;
  return arrival.accepted ? *arrival.accepted : turn_.either();
}

std::optional<Placed> HiddenPlacement::place(const model::Message& message, const Arrival& arrival) {
  resolve_solved();
  std::optional<Placed> placed =
      message.key ? place_keyed(message, arrival) : place_unkeyed(message, arrival);
  if (placed && placed->refusals.empty()) {
    index_.put(queue_, message.id, placed->home);
    if (placed->home < 0 && queue_.declared.max_bytes) knowledge_.unplaced_bytes += message.size;
  }
  return placed;
}

std::optional<Placed> HiddenPlacement::place_keyed(const model::Message& message, const Arrival& arrival) {
  const Name& key = message.key.value();
  const auto [entry, is_new] = queue_.key_homes.try_emplace(key, -message.arrival);
  if (is_new) knowledge_.keys[entry->second] = key;
  if (entry->second < 0 && arrival.partition) {
    if (!may_be(entry->second, *arrival.partition)) return std::nullopt;
    resolve(entry->second, *arrival.partition);
  }
  const Home home = entry->second;
  if (home >= 0 && room_in(home, message.size) != Room::unknown)
    return model::place_in_partition(turn_, queue_, message);

  turn_.cite(message.in_session ? Rule::session_key : Rule::partition_key);
  bool may_fit = !queue_.declared.max_bytes && may_have_availability(home, true);
  bool may_be_full = false;
  for (Number partition = 0; queue_.declared.max_bytes && partition < queue_.partitions(); ++partition) {
    if (!may_be(home, partition)) continue;
    const Room room = room_in(partition, message.size, home);
    may_fit = may_fit || (room != Room::none && !queue_.unavailable.contains(partition));
    may_be_full = may_be_full || room != Room::enough;
  }
  if (may_fit && may_be_full) note_room_unchecked();

  Placed placed{home};
  const bool may_be_out = may_have_availability(home, false);
  if (is_accepted(arrival, may_fit, may_be_out || may_be_full)) {
    assume_availability(home, true);
    return placed;
  }
  if (may_be_out) placed.refusals.push_back({Error::unavailable, Rule::partition_key});
  if (may_be_full) placed.refusals.push_back({Error::full, Rule::partition_capacity});
  if (!may_be_full || arrival.error == Error::unavailable) assume_availability(home, false);
  return placed;
}

std::optional<Placed> HiddenPlacement::place_unkeyed(const model::Message& message, const Arrival& arrival) {
  const bool in_turn = turn_.profile.placement == Placement::round_robin;
  const bool turn_is_known = in_turn && !knowledge_.turn_is_lost;
  if ((turn_is_known && knowledge_.unplaced_bytes == 0) ||
      std::ssize(queue_.unavailable) == queue_.partitions()) {
    return model::place_in_partition(turn_, queue_, message);
  }

  Knowledge::Partitions possible(static_cast<std::size_t>(queue_.partitions()));
  std::vector<Home> candidates;
  bool must_fit = false;
  for (Number skipped = 0; skipped < queue_.partitions() && !(turn_is_known && must_fit); ++skipped) {
    const Home partition = (queue_.turn + skipped) % queue_.partitions();
    const Room room = queue_.unavailable.contains(partition) ? Room::none : room_in(partition, message.size);
    if (room == Room::unknown) note_room_unchecked();
    if (room != Room::enough) turn_.cite(Rule::partition_failover);
    if (room != Room::none) candidates.push_back(partition);
    possible[static_cast<std::size_t>(partition)] = room != Room::none;
    must_fit = must_fit || room == Room::enough;
  }
  if (!is_accepted(arrival, !candidates.empty(), !must_fit))
    return Placed{.refusals = {{Error::full, Rule::partition_capacity}}};
  if (in_turn && candidates.size() > 1) unchecked_.set(static_cast<std::size_t>(Rule::partition_round_robin));

  if (arrival.partition && std::ranges::find(candidates, *arrival.partition) == candidates.end())
    return std::nullopt;
  const bool is_known = arrival.partition || candidates.size() == 1;
  const Home home = is_known ? arrival.partition.value_or(candidates.front()) : -message.arrival;
  if (!is_known) narrow(home, std::move(possible));
  if (in_turn) {
    knowledge_.turn_is_lost = !is_known;
    queue_.turn = is_known ? (home + 1) % queue_.partitions() : 0;
  }
  return Placed{home};
}

}  // namespace mqspec::oracle
