#include <chrono>
#include <deque>

#include "oracle/generate/features.hpp"
#include "props/faults/faults.hpp"

namespace mqspec::props {
namespace {

class FaultyTarget final : public Target, private model::Chooser {
 public:
  FaultyTarget(Fault fault, Disguise disguise) : fault_(std::move(fault)), disguise_(disguise) {
    if (fault_.profile) fault_.profile(profile_);
  }

  Capabilities capabilities() override {
    Capabilities all = oracle::full_capabilities(std::string(fault_.name));
    all.pushes_later = disguise_.push_delay_ms >= 0;
    return all;
  }

  void reset() override {
    state_ = {};
    delayed_.clear();
  }

  Observation apply(const Command& command) override {
    model::Turn turn{profile_, state_, *this};
    Scene scene{command, state_, turn.shown};
    if (fault_.before) fault_.before(scene);
    if (!scene.is_swallowed) model::step(turn, scene.command);
    if (fault_.after) fault_.after(scene);
    if (disguise_.hides_partitions) {
      turn.shown.partition.reset();
      scene.edit_deliveries([](Delivery& delivery) { delivery.partition.reset(); });
    }
    if (disguise_.push_delay_ms < 0) return std::move(turn.shown);
    const auto due = Clock::now() + std::chrono::milliseconds(disguise_.push_delay_ms);
    for (Push& push : std::exchange(turn.shown.pushed, poll())) delayed_.emplace_back(due, std::move(push));
    return std::move(turn.shown);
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
  model::State state_;
  std::deque<std::pair<Clock::time_point, Push>> delayed_;
};

}  // namespace

bool Scene::is_requeue() const { return oracle::op_of(command) == oracle::Op::requeue && !shown.error; }

model::Queue* Scene::queue() const {
  const Name* name = oracle::queue_of(command);
  return name != nullptr && state.queues.contains(*name) ? &state.queues.at(*name) : nullptr;
}

void Scene::edit_ready(const std::function<void(const model::Queue&, model::Message&)>& edit) const {
  for (auto& [name, each] : state.queues) {
    model::Backlog edited;
    for (model::Message message : each.ready) {
      if (const auto deadline = model::expiry_of(each, message)) state.deadlines.erase(*deadline);
      edit(each, message);
      if (const auto deadline = model::expiry_of(each, message)) state.deadlines.insert(*deadline);
      edited.insert(std::move(message));
    }
    each.ready = std::move(edited);
  }
}

void Scene::edit_deliveries(const std::function<void(Delivery&)>& edit) const {
  if (shown.got) edit(*shown.got);
  for (Push& push : shown.pushed) edit(push.delivery);
}

std::unique_ptr<Target> make_faulty_target(const Fault& fault, Disguise disguise) {
  return std::make_unique<FaultyTarget>(fault, disguise);
}

}  // namespace mqspec::props
