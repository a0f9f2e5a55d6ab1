// What the judge knows of placements that the trace has not shown.
#pragma once

#include <unordered_map>

#include "model/rules.hpp"

namespace mqspec::oracle {

/// A key, or an unkeyed message, whose partition is hidden gets a stand-in home. The model orders each
/// home by itself, so nothing is assumed between two stand-ins. When a stand-in is down to one possible
/// partition, its messages move there.
struct Knowledge {
  using Partitions = std::vector<bool>;

  std::map<model::Home, Partitions> possible;  ///< No entry: any partition.
  std::map<model::Home, Name> keys;
  std::set<model::Home> ever_delivered;  ///< Stand-ins that a held message may still have.
  std::set<model::Home> solved;          ///< Waiting to be moved.
  Number unplaced_bytes = 0;
  bool turn_is_lost = false;
  auto operator<=>(const Knowledge&) const = default;
};

/// Where each message of a partitioned queue was last put. Only a guess, since all worlds share it.
class HomeIndex {
 public:
  void put(const model::Queue& queue, const Name& id, model::Home home) { homes_[queue.name()][id] = home; }
  void erase(const model::Queue& queue, const Name& id) { homes_[queue.name()].erase(id); }
  [[nodiscard]] std::optional<model::Home> find(const model::Queue& queue, const Name& id) const;

 private:
  std::unordered_map<Name, std::unordered_map<Name, model::Home>> homes_;
};

/// What the trace says of one arrival in one queue.
struct Arrival {
  std::optional<bool> accepted{};
  std::optional<Error> error{};
  std::optional<Number> partition{};
};

/// The set-valued answers to the model's placement questions, for one partitioned queue during one step.
class HiddenPlacement {
 public:
  HiddenPlacement(model::Turn& turn, model::Queue& queue, Knowledge& knowledge, HomeIndex& index,
                  model::RuleSet& unchecked)
      : turn_(turn), queue_(queue), knowledge_(knowledge), index_(index), unchecked_(unchecked) {}

  /// Empty if the shown partition is impossible.
  std::optional<model::Placed> place(const model::Message& message, const Arrival& arrival);

  [[nodiscard]] bool may_be(model::Home home, Number partition) const;
  /// Whether `home` can be a partition that is available, or that is not.
  [[nodiscard]] bool may_have_availability(model::Home home, bool available) const;
  /// Narrows `home` accordingly. False if it cannot be so.
  bool assume_availability(model::Home home, bool available);
  /// Moves messages, so no pointer to one survives it.
  void resolve(model::Home stand_in, model::Home partition);
  void resolve_solved();

  void note_delivered(model::Home home);
  void note_departed(const model::Message& message);

 private:
  enum class Room : std::uint8_t { none, unknown, enough };

  std::optional<model::Placed> place_keyed(const model::Message& message, const Arrival& arrival);
  std::optional<model::Placed> place_unkeyed(const model::Message& message, const Arrival& arrival);
  [[nodiscard]] Room room_in(Number partition, Number size, model::Home beside = 0) const;
  bool is_accepted(const Arrival& arrival, bool can_accept, bool can_refuse);
  void narrow(model::Home stand_in, Knowledge::Partitions possible);
  void note_room_unchecked();

  model::Turn& turn_;
  model::Queue& queue_;
  Knowledge& knowledge_;
  HomeIndex& index_;
  model::RuleSet& unchecked_;
};

}  // namespace mqspec::oracle
