#include "mqspec/engine.hpp"

#include "impl/broker.hpp"

namespace mqspec {

bool Engine::covers(const Profile& profile) {
  const Profile plain;
  const auto plain_or_free = [](auto knob, auto value) {
    return knob == value || knob == decltype(knob)::unspecified;
  };
  return profile.least_priority >= 0 && profile.least_max_priority >= 0 && profile.most_max_priority <= 255 &&
         profile.most_partitions <= 1024 && profile.default_partitions >= 1 &&
         profile.default_partitions <= 1024 && !profile.redeclare_ignores_max_priority &&
         profile.priority_applies == plain.priority_applies &&
         profile.priority_direction == plain.priority_direction && profile.default_priority == 0 &&
         profile.priority_out_of_range == Strictness::error &&
         profile.priority_levels == plain.priority_levels && profile.level_service == plain.level_service &&
         plain_or_free(profile.requeue, plain.requeue) &&
         plain_or_free(profile.close.value_or(plain.requeue), plain.requeue) &&
         plain_or_free(profile.cancel, plain.cancel) &&
         plain_or_free(profile.prefetch_zero, plain.prefetch_zero) &&
         plain_or_free(profile.count, plain.count) &&
         plain_or_free(profile.changed_redeclare, Strictness::error) &&
         plain_or_free(profile.second_settle, Strictness::error) &&
         plain_or_free(profile.missing_queue, Strictness::error) &&
         profile.drop_head != DropHead::after_pushes && profile.reject_overflow == plain.reject_overflow &&
         profile.default_delivery_limit == 0 && !profile.delivery_limit_uses_returns_lane &&
         !profile.restart_keeps_transient;
}

Engine::Engine(const Profile& profile) : broker_(std::make_unique<impl::Broker>(profile)) {
  if (!covers(profile)) {
    throw std::invalid_argument("the built-in engine does not cover the profile '" + profile.name +
                                "'. It covers reference, rabbitmq, rabbitmq-3.10, apsaramq, service-bus and "
                                "service-bus-classic");
  }
}

Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

Observation Engine::apply(const Command& command) { return broker_->apply(command); }

Observation impl::Broker::apply(const Command& command) {
  std::visit([this](const auto& alternative) { this->run(alternative); }, command);
  work_until(now_ms_);
  return std::exchange(shown_, {});
}

}  // namespace mqspec
