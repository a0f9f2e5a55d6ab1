#include "oracle/run/stress/stress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "oracle/format/trace/trace_writer.hpp"

#include "oracle/io/dice.hpp"
#include "oracle/io/interrupt.hpp"

namespace mqspec::oracle {
namespace {

struct Workload {
  Declare queue;
  bool has_priorities = false;
  bool has_keys = false;
  bool has_requeues = false;
};

std::vector<Workload> workloads_for(const Features& features, const Profile& profile,
                                    bool can_time_requeues) {
  if (!features.has(Op::get))
    throw TargetTrouble(TargetTrouble::Kind::undriveable, "stress needs the op get");
  const bool has_keys = features.has(Op::publish, "key");
  const bool may_choose_partitions = profile.accepts_partitions && features.has(Op::declare, "partitions");
  if (profile.default_partitions > 1 && !has_keys && !may_choose_partitions) {
    throw TargetTrouble(TargetTrouble::Kind::undriveable,
                        "stress needs publish.key or declare.partitions under this profile");
  }
  Workload plain{.queue = {"fifo"}, .has_keys = has_keys && profile.default_partitions > 1};
  if (profile.default_partitions > 1 && may_choose_partitions) plain.queue.partitions = 1;
  std::vector<Workload> workloads{plain};

  Workload urgent = plain;
  urgent.has_priorities = machine::orders_levels_strictly(profile) && features.has(Op::publish, "priority");
  if (profile.accepts_max_priority && features.has(Op::declare, "max_priority")) {
    urgent.queue.max_priority = std::clamp<Number>(3, profile.least_max_priority, profile.most_max_priority);
  }
  const auto add = [&](Workload workload, Name name) {
    workload.queue.queue = std::move(name);
    workloads.push_back(std::move(workload));
  };
  if (urgent.has_priorities) add(urgent, "priorities");
  if (may_choose_partitions && has_keys) {
    Workload spread = urgent;
    spread.queue.partitions = std::min<Number>(4, profile.most_partitions);
    spread.has_keys = true;
    add(spread, "partitions");
  }
  urgent.has_requeues = true;
  if (features.has(Op::requeue) && profile.requeue != ReturnTo::front && can_time_requeues)
    add(urgent, "requeues");
  return workloads;
}

class StressClient {
 public:
  StressClient(std::unique_ptr<Target> target, std::size_t number, const Features& features,
               const Profile& profile, std::uint64_t seed)
      : target_(std::move(target)),
        number_(number),
        features_(features),
        profile_(profile),
        dice_(seed, number) {}

  /// Phases of filling and of draining take turns, so that the history has backlogs and empty queues.
  void run(const std::vector<Workload>& workloads, std::atomic<Number>& steps_left,
           Clock::time_point origin) {
    origin_ = origin;
    try {
      for (Number left = steps_left--; left > 0 && !is_interrupted(); left = steps_left--) {
        const Workload& workload = dice_.among(workloads);
        const bool is_filling = left / 500 % 2 == 0;
        if (unsettled_) {
          perform(*std::exchange(unsettled_, {}));
        } else if (workload.has_requeues ? number_ == 0 : dice_.percent(is_filling ? 65 : 30)) {
          publish(workload);
        } else {
          get(workload);
        }
      }
    } catch (const TargetTrouble& error) {
      trouble = error.what();
      steps_left = 0;
    } catch (const Interrupted&) {
      steps_left = 0;
    }
  }

  std::vector<std::pair<Time, std::string>> lines;
  std::string trouble;

 private:
  Observation perform(Command command) {
    const auto now = [&] {
      return static_cast<Time>(std::chrono::nanoseconds(Clock::now() - origin_).count());
    };
    Entry entry;
    entry.op = op_of(command);
    entry.step.command = std::move(command);
    entry.client = std::to_string(number_);
    entry.call = now();
    try {
      entry.step.observation = target_->apply(entry.step.command);
    } catch (...) {
      lines.emplace_back(*entry.call, entry_json(entry).line());
      throw;
    }
    entry.returned = now();
    if (entry.step.observation.got)
      entry.step.observation.got->sequence.reset();  // A long history cannot check it.
    lines.emplace_back(*entry.call, entry_json(entry).line());
    return entry.step.observation;
  }

  void publish(const Workload& workload) {
    Publish command{workload.queue.queue, fmt::format("{}.{}", number_, lines.size())};
    if (workload.has_priorities)
      command.priority = std::clamp(dice_.between(0, 5), profile_.least_priority, profile_.most_priority);
    if (workload.has_keys) command.key = fmt::format("k{}", dice_.below(12));
    perform(std::move(command));
  }

  void get(const Workload& workload) {
    const Get command{.queue = workload.queue.queue,
                      .ack = !workload.has_requeues && features_.has(Op::get, "ack")};
    const std::optional<Delivery> got = perform(command).got;
    if (!got || command.ack) return;
    const bool requeues = workload.has_requeues && dice_.percent(25);
    if (requeues || features_.has(Op::ack))
      unsettled_ = Settle{requeues ? Settlement::requeue : Settlement::ack, command.queue, got->id};
  }

  std::unique_ptr<Target> target_;
  std::size_t number_;
  const Features& features_;
  const Profile& profile_;
  Dice dice_;
  Clock::time_point origin_;
  std::optional<Settle> unsettled_;
};

}  // namespace

Recording record_stress(RemoteTarget& target, const Features& features, const Profile& profile,
                        const StressOptions& options) {
  const std::vector<Workload> workloads = workloads_for(features, profile, target.confirms_requeues());
  Recording recording{header_json({profile.name, target.capabilities().name}).line(), ""};
  target.reset();
  std::vector<StressClient> clients;
  clients.reserve(options.clients);
  for (std::size_t number = 0; number < options.clients; ++number) {
    clients.emplace_back(target.add_client(std::to_string(number)), number, features, profile, options.seed);
  }
  for (const Workload& workload : workloads) {
    const Step step{workload.queue, target.apply(workload.queue)};
    recording.text += step_json(step).line();
    if (step.observation.error) return recording;
  }

  std::atomic<Number> steps_left = static_cast<Number>(options.steps);
  std::atomic<bool> may_start = false;
  const Clock::time_point origin = Clock::now();
  std::vector<std::jthread> threads;
  threads.reserve(clients.size());
  for (StressClient& client : clients) {
    threads.emplace_back([&](const std::stop_token& stop) {
      while (!may_start && !stop.stop_requested()) std::this_thread::yield();
      client.run(workloads, steps_left, origin);
    });
  }
  may_start = true;
  threads.clear();

  std::vector<std::pair<Time, std::string>> lines;
  for (StressClient& client : clients) {
    std::ranges::move(client.lines, std::back_inserter(lines));
    if (!client.trouble.empty()) recording.trouble = client.trouble;
  }
  if (is_interrupted()) recording.trouble = "interrupted";
  std::ranges::sort(lines);
  for (const auto& [call, line] : lines) recording.text += line;
  return recording;
}

}  // namespace mqspec::oracle
