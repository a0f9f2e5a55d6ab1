#include <deque>
#include <mqspec/container.hpp>

using Deque = std::deque<int>;

MQSPEC_CONTAINER_TESTS(
    Deque, [](Deque& queue, int item) { queue.push_back(item); },
    [](Deque& queue) -> std::optional<int> {
      if (queue.empty()) return std::nullopt;
      const int item = queue.front();
      queue.pop_front();
      return item;
    });
