// Tests of a concurrent queue. Link mqspec::props. container.hpp says what `push` and `pop` are.
#pragma once

#include "mqspec/container.hpp"
#include "mqspec/judge.hpp"

namespace mqspec {

/// Notes what your own threads do, with the times of each call and return. Any thread may call `record`.
class Recorder {
 public:
  Recorder();
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder();

  /// `action` carries the command out, and returns an Observation or nothing. If it throws, the command may
  /// or may not have taken effect. The first commands should declare the queues.
  template <class Action>
  Observation record(Command command, const Action& action) {
    return record_call(std::move(command), [&]() -> Observation {
      if constexpr (std::is_void_v<decltype(action())>) {
        action();
        return {};
      } else {
        return action();
      }
    });
  }

  /// For when the threads are done: the history as a concurrent trace, and the verdict on it.
  [[nodiscard]] std::string text(const Profile& profile = {}) const;
  [[nodiscard]] Report judge(const Profile& profile = {}) const;

 private:
  Observation record_call(Command command, const std::function<Observation()>& action);

  struct Parts;
  std::unique_ptr<Parts> parts_;
};

struct StressOptions {
  /// Its `order`, `get_may_be_empty` and priority knobs say what the queue promises.
  Profile profile{};
  bool order_per_producer = false;  ///< Only the items of one thread keep their order.
  std::size_t threads = 4;
  std::size_t steps = 100'000;  ///< Of all threads together.
  int levels = 4;               ///< Priorities are 0 and up, if `push` takes one.
  std::uint64_t seed = 1;
  std::string save_folder = "mqspec-failures";  ///< Where a shrunk history goes. Empty: nowhere.
  std::chrono::milliseconds hang_time = std::chrono::seconds(10);  ///< As in TestOptions.
};

namespace detail {
Report stress(const AnyContainer& queue, bool has_priorities, const StressOptions& options);
}

/// Pushes and pops from several threads, drains the queue, and judges the history. The queue must start
/// empty. A push that returns false must have done nothing. If a call throws, so does this.
template <class Queue, class Push, class Pop>
Report stress(Queue& queue, Push push, Pop pop, const StressOptions& options = {}) {
  return detail::stress(
      {[&](int item, int priority) { return detail::push_into(queue, push, item, priority); },
       [&]() -> std::optional<int> { return pop(queue); }},
      detail::takes_priorities<Queue, Push>, options);
}

template <class Queue, class Push, class Pop>
Report stress(Push push, Pop pop, const StressOptions& options = {}) {
  const auto queue = std::make_unique<Queue>();
  return mqspec::stress(*queue, push, pop, options);
}

}  // namespace mqspec
