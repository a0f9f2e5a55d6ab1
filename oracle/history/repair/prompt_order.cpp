#include "oracle/history/repair/prompt_order.hpp"

#include <algorithm>
#include <numeric>

namespace mqspec::oracle {

std::vector<Index> prompt_order(const Timeline& timeline, const std::vector<Index>& turns,
                                Number partitions) {
  const std::vector<Act>& acts = timeline.acts;
  std::vector<std::pair<Rank, std::size_t>> moments;  // Ties go in the order in which they were settled.
  std::vector<Index> empties;
  for (Index act = 0; act < acts.size(); ++act) {
    moments.emplace_back(acts[act].interval.returned, acts.size() + act);
    if (acts[act].finds_it_empty()) empties.push_back(act);
  }
  std::ranges::sort(empties, {}, [&](Index act) { return acts[act].interval.call; });
  std::vector<Rank> publish_by(turns.size() + 1, never);
  for (std::size_t turn = turns.size(); turn-- > 0;)
    publish_by[turn] =
        std::min(publish_by[turn + 1], acts[timeline.publish_of(turns[turn])].interval.returned);

  std::size_t settled = 0;
  const auto settle = [&](Index act, Rank not_before) {
    if (act == no_index) return never;
    moments[act] = {std::max(not_before, acts[act].interval.call), settled++};
    return moments[act].first;
  };
  std::vector<Rank> clear_at(static_cast<std::size_t>(partitions));
  Rank all_clear_at = 0;
  Rank now = 0;
  auto empty = empties.begin();
  for (std::size_t turn = 0;; ++turn) {
    while (empty != empties.end() && std::max(all_clear_at, acts[*empty].interval.call) < publish_by[turn])
      now = settle(*empty++, all_clear_at);
    if (turn == turns.size()) break;
    const Period& period = timeline.periods[timeline.messages[turns[turn]].periods.front()];
    now = settle(period.arrival, now);
    Rank& line = clear_at[turn % clear_at.size()];
    line = settle(period.delivery, std::max(line, now));
    all_clear_at = std::max(all_clear_at, line);
  }

  std::vector<Index> order(acts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](Index act) { return moments[act]; });
  return order;
}

}  // namespace mqspec::oracle
