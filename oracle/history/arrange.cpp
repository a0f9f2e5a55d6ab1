#include "oracle/history/arrange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <unordered_map>

#include "oracle/text/escape.hpp"

namespace mqspec::oracle {
namespace {

class Arranger {
 public:
  Arranger(const History& history, const Profile& profile, const model::Queue& queue, Lives& lives)
      : history_(history),
        profile_(profile),
        queue_(queue),
        lives_(lives),
        next_lane_(static_cast<Index>(queue.partitions())) {}

  Arrangement run() {
    for (const Life& life : lives_.lives) {
      if (life.partition >= queue_.partitions())
        object(Rule::partition_order, life, "was shown in a partition that does not exist", "one that does");
    }
    if (queue_.partitions() > 1 && !result_.conflict) assign_lanes();
    assign_levels();
    if (lives_.has_returns) place_returns();
    const auto differs = [&](const Stay& stay) {
      return stay.lane != lives_.stays.front().lane || stay.level != lives_.stays.front().level;
    };
    result_.is_one_line = std::ranges::none_of(lives_.stays, differs);
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::span<Stay> stays_of(const Life& life) const {
    return std::span(lives_.stays).subspan(life.first_stay, life.stays);
  }
  [[nodiscard]] Interval publish_of(const Life* life) const { return history_.interval_of(*life->publish); }

  void object(Rule rule, const Life& life, std::string_view observed, std::string allowed,
              const Life* other = nullptr) {
    if (result_.conflict) return;
    result_.conflict = {rule,
                        fmt::format("{} {}", quote(history_.ids.name(life.publish->id)), observed),
                        std::move(allowed),
                        {life.partition_entry}};
    if (life.partition_entry != life.publish->entry) result_.conflict->entries.push_back(life.publish->entry);
    if (other != nullptr) result_.conflict->entries.push_back(other->partition_entry);
  }

  /// Sorts them into publish order, if real time fixes it.
  [[nodiscard]] bool sort_if_sequential(std::vector<Life*>& lives) const {
    std::ranges::sort(lives, {}, [&](const Life* life) { return publish_of(life).call; });
    return std::ranges::adjacent_find(lives, [&](const Life* first, const Life* next) {
             return publish_of(first).returned > publish_of(next).call;
           }) == lives.end();
  }

  void assign_lanes() {
    std::unordered_map<Index, const Life*> key_shown_by;
    std::vector<Life*> unkeyed;
    for (Life& life : lives_.lives) {
      if (life.publish->label == no_index) unkeyed.push_back(&life);
      if (life.publish->label == no_index || life.partition < 0) continue;
      const Life* shown = key_shown_by.try_emplace(life.publish->label, &life).first->second;
      if (shown->partition != life.partition)
        object(Rule::partition_key, life, "was shown in another partition than its key",
               fmt::format("partition {}", shown->partition), shown);
    }
    if (profile_.placement == Placement::round_robin && !unkeyed.empty()) follow_round_robin(unkeyed);

    // As in a sequential case, nothing is assumed between hidden keys, or hidden messages without one.
    std::unordered_map<Index, Index> key_lanes;
    for (const auto& [key, shown] : key_shown_by) key_lanes[key] = static_cast<Index>(shown->partition);
    for (const Life& life : lives_.lives) {
      Index lane = life.partition >= 0 ? static_cast<Index>(life.partition) : next_lane_++;
      if (life.publish->label != no_index)
        lane = key_lanes.try_emplace(life.publish->label, lane).first->second;
      for (Stay& stay : stays_of(life)) stay.lane = lane;
    }
  }

  void follow_round_robin(std::vector<Life*>& unkeyed) {
    const bool sees_every_publish = !lives_.has_unseen_publishes && !lives_.is_incomplete;
    if (sees_every_publish && sort_if_sequential(unkeyed)) {
      for (std::size_t index = 0; index < unkeyed.size(); ++index) {
        Life& life = *unkeyed[index];
        const auto due = static_cast<std::int32_t>(static_cast<Number>(index) % queue_.partitions());
        if (life.partition >= 0 && life.partition != due) {
          object(Rule::partition_round_robin, life, fmt::format("went to partition {}", life.partition),
                 fmt::format("partition {}", due), index > 0 ? unkeyed[index - 1] : nullptr);
        }
        life.partition = due;
      }
      return;
    }
    result_.doubt = "round robin with overlapping publishes";
    const auto is_shown = [](const Life* life) { return life->partition >= 0; };
    result_.partitions_are_hidden = std::ranges::none_of(unkeyed, is_shown);
    if (sees_every_publish && std::ranges::all_of(unkeyed, is_shown)) check_turns(unkeyed);
  }

  /// Whether the publishes by themselves can have taken turns. Each turn goes to the one that ends soonest.
  void check_turns(const std::vector<Life*>& by_call) {
    std::vector<std::set<std::pair<Rank, const Life*>>> begun(static_cast<std::size_t>(queue_.partitions()));
    std::set<std::pair<Rank, const Life*>> all_begun;
    auto next = by_call.begin();
    for (std::size_t turn = 0; turn < by_call.size(); ++turn) {
      for (;
           next != by_call.end() && (all_begun.empty() || publish_of(*next).call < all_begun.begin()->first);
           ++next) {
        begun[static_cast<std::size_t>((*next)->partition)].emplace(publish_of(*next).returned, *next);
        all_begun.emplace(publish_of(*next).returned, *next);
      }
      auto& due = begun[turn % begun.size()];
      if (due.empty()) {
        const Life& life = *all_begun.begin()->second;
        object(Rule::partition_round_robin, life, fmt::format("went to partition {}", life.partition),
               fmt::format("partition {}, to which no publish had begun to go", turn % begun.size()));
        return;
      }
      all_begun.erase(*due.begin());
      due.erase(due.begin());
    }
  }

  void assign_levels() {
    bool has_levels = false;
    bool has_unranked = false;
    for (const Life& life : lives_.lives) {
      const Number level = model::rank_of(
          profile_, queue_, life.publish->has_priority ? Priority(life.publish->priority) : std::nullopt);
      for (Stay& stay : stays_of(life)) stay.level = level;
      has_levels = has_levels || level != lives_.stays.front().level;
      has_unranked =
          has_unranked || (!profile_.default_priority &&
                           life.publish->has_priority != lives_.lives.front().publish->has_priority);
    }
    if (!has_unranked && (!has_levels || orders_levels_strictly(profile_))) return;
    result_.doubt = "levels that the profile does not order strictly";
    std::map<std::tuple<Index, Number, bool>, Index> lanes;
    for (const Life& life : lives_.lives) {
      for (Stay& stay : stays_of(life))
        stay.lane = lanes
                        .try_emplace({stay.lane, stay.level, has_unranked && life.publish->has_priority},
                                     next_lane_++)
                        .first->second;
    }
  }

  void place_returns() {
    if (profile_.requeue == ReturnTo::back ||
        (profile_.requeue == ReturnTo::original && rank_by_publish_order()))
      return;
    if (profile_.requeue == ReturnTo::original) result_.doubt = "requeues with overlapping publishes";
    if (profile_.requeue == ReturnTo::front) result_.doubt = "requeues to the front";
    for (Stay& stay : lives_.stays) {
      if (!stay.is_return) continue;
      if (profile_.requeue == ReturnTo::returns_lane) {
        stay.level = std::numeric_limits<Number>::min();
      } else {
        stay.lane = next_lane_++;
      }
    }
  }

  /// A message that always regains its place is one with a level of its own.
  bool rank_by_publish_order() {
    std::map<std::pair<Index, Number>, std::vector<Life*>> lines;
    for (Life& life : lives_.lives)
      lines[{stays_of(life).front().lane, stays_of(life).front().level}].push_back(&life);
    if (!std::ranges::all_of(lines, [&](auto& line) { return sort_if_sequential(line.second); }))
      return false;
    Number level = 0;
    for (const auto& [place, line] : lines) {
      for (const Life* life : line) {
        for (Stay& stay : stays_of(*life)) stay.level = level;
        ++level;
      }
    }
    return true;
  }

  const History& history_;
  const Profile& profile_;
  const model::Queue& queue_;
  Lives& lives_;
  Index next_lane_;
  Arrangement result_;
};

}  // namespace

bool orders_levels_strictly(const Profile& profile) {
  return profile.level_service == LevelService::strict &&
         profile.priority_direction != Direction::unspecified &&
         profile.priority_applies != PriorityApplies::unspecified &&
         profile.priority_levels != Levels::unspecified;
}

Arrangement arrange(const History& history, const Profile& profile, const model::Queue& queue, Lives& lives) {
  return Arranger(history, profile, queue, lives).run();
}

}  // namespace mqspec::oracle
