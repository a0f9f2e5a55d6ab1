#include <chrono>
#include <deque>

#include "oracle/format/trace/capabilities.hpp"
#include "props/faults/faults.hpp"

namespace mqspec::props {
namespace {

class FaultyTarget final : public Target, private machine::Chooser {
 public:
  FaultyTarget(Fault fault, Disguise disguise) : fault_(std::move(fault)), disguise_(disguise) {
    if (fault_.profile) fault_.profile(profile_);
  }

  Capabilities capabilities() override {
    Capabilities all = oracle::capabilities_of(std::string(fault_.name));
    all.pushes_later = disguise_.push_delay_ms >= 0;
    if (disguise_.only_pushes) {
      std::erase(all.ops, "get");
      std::erase_if(all.fields, [](const std::string& field) { return field.starts_with("get."); });
    }
    return all;
  }

  void reset() override {
    state_ = {};
    delayed_.clear();
  }

  Observation apply(const Command& command) override {
    machine::CurrentStep current{profile_, state_, *this};
    current.shows_sequence = true;
    Scene scene{command, state_, current.shown, current};
    if (fault_.before) fault_.before(scene);
    if (!scene.is_swallowed) machine::run_step(current, scene.command);
    if (fault_.after) fault_.after(scene);
    if (disguise_.hides_partitions) {
      current.shown.partition.reset();
      scene.edit_deliveries([](Delivery& delivery) { delivery.partition.reset(); });
    }
    if (disguise_.push_delay_ms < 0) return std::move(current.shown);
    const auto due = Clock::now() + std::chrono::milliseconds(disguise_.push_delay_ms);
    for (Push& push : std::exchange(current.shown.pushed, poll()))
      delayed_.emplace_back(due, std::move(push));
    return std::move(current.shown);
  }

  std::vector<Push> poll() override {
    std::vector<Push> pushes;
    for (; !delayed_.empty() && delayed_.front().first <= Clock::now(); delayed_.pop_front())
      pushes.push_back(delayed_.front().second);
    return pushes;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Depends on the state alone, so that a shrunk case meets the same choices.
  std::size_t pick(std::size_t options) override { return state_.queues.size() % 2 == 0 ? options - 1 : 0; }

  Fault fault_;
  Disguise disguise_;
  Profile profile_;
  machine::State state_;
  std::deque<std::pair<Clock::time_point, Push>> delayed_;
};

}  // namespace

bool Scene::is_requeue() const { return op_of(command) == Op::requeue && !shown.error; }

machine::Queue* Scene::queue() const {
  const Name* name = queue_of(command);
  return name != nullptr && state.queues.contains(*name) ? &state.queues.at(*name) : nullptr;
}

std::vector<machine::Message> Scene::take_out(
    machine::Queue& queue, const std::function<bool(const machine::Message&)>& is_taken) const {
  std::vector<machine::Message> taken;
  std::ranges::copy_if(queue.ready, std::back_inserter(taken), is_taken);
  for (machine::Message& message : taken) message = machine::take_ready(current, queue, message);
  return taken;
}

void Scene::edit_ready(const std::function<void(const machine::Queue&, machine::Message&)>& edit) const {
  for (auto& [name, each] : state.queues) {
    machine::Queue& queue = each;
    const auto is_changed = [&](const machine::Message& message) {
      machine::Message edited = message;
      edit(queue, edited);
      return edited != message;
    };
    std::vector<machine::Message> edited;
    for (machine::Message message : queue.ready) {
      if (!is_changed(message)) continue;
      edit(queue, message);
      edited.push_back(std::move(message));
    }
    take_out(queue, is_changed);
    for (machine::Message& message : edited) machine::make_ready(current, queue, std::move(message));
  }
}

void Scene::edit_deliveries(const std::function<void(Delivery&)>& edit) const {
  for_each_delivery(shown, edit);
}

std::unique_ptr<Target> make_faulty_target(const Fault& fault, Disguise disguise) {
  return std::make_unique<FaultyTarget>(fault, disguise);
}

}  // namespace mqspec::props
