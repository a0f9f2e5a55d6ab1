#include "oracle/generate/plan.hpp"

#include <algorithm>

namespace mqspec::oracle {
namespace {

void switch_features_off(Dice& dice, const Profile& profile, bool real_clock, Plan& plan) {
  Features& features = plan.features;
  const auto keep_if = [&](bool kept, std::initializer_list<Feature> group) {
    for (const Feature feature : group) {
      if (!kept) features.remove(feature);
    }
  };
  keep_if(dice.percent(70), {{Op::publish, "priority"}, {Op::declare, "max_priority"}});
  keep_if(dice.percent(45) && profile.accepts_partitions, {{Op::declare, "partitions"}});
  keep_if(dice.percent(45), {{Op::publish, "key"}});
  keep_if(dice.percent(20) && profile.accepts_max_bytes, {{Op::declare, "max_bytes"}, {Op::publish, "size"}});
  keep_if(dice.percent(35), {{Op::fail}, {Op::recover}});
  keep_if(dice.percent(25) && features.has(Op::exchange) && features.has(Op::bind),
          {{Op::exchange}, {Op::bind}});
  keep_if(dice.percent(60) || !features.has(Op::get), {{Op::consume}, {Op::cancel}});
  keep_if(dice.percent(25), {{Op::purge}});

  keep_if(dice.percent(22), {{Op::declare, "max_length"}, {Op::declare, "overflow"}});
  keep_if(dice.percent(30), {{Op::declare, "dead_letter"}});
  keep_if(dice.percent(18) && profile.accepts_delivery_limit, {{Op::declare, "delivery_limit"}});
  keep_if(dice.percent(18) || profile.missing_session != Strictness::ignored, {{Op::publish, "session"}});
  keep_if(dice.percent(real_clock ? 10 : 15), {{Op::restart}});
  keep_if(features.has(Op::restart), {{Op::publish, "persistent"}, {Op::declare, "durable"}});
  const bool may_be_timed = dice.percent(real_clock ? 3 : 28) && features.has(Op::advance) &&
                            !(real_clock && features.has(Op::restart));
  keep_if(may_be_timed && dice.percent(60), {{Op::declare, "ttl_ms"}});
  keep_if(may_be_timed && dice.percent(60), {{Op::publish, "ttl_ms"}});
  keep_if(may_be_timed && dice.percent(55) && profile.accepts_lease, {{Op::declare, "lease_ms"}});
  keep_if(may_be_timed && dice.percent(30) && profile.accepts_lease, {{Op::get, "lease_ms"}});
  keep_if(may_be_timed && dice.percent(35) && profile.accepts_lease, {{Op::extend}});
  keep_if(may_be_timed && dice.percent(15), {{Op::declare, "delay_ms"}});
  keep_if(may_be_timed && dice.percent(35) && profile.accepts_publish_delay, {{Op::publish, "delay_ms"}});
  keep_if(may_be_timed && dice.percent(25), {{Op::requeue, "delay_ms"}});
  keep_if(dice.percent(may_be_timed ? 25 : 8) && features.has(Op::publish, "dedup"),
          {{Op::declare, "dedup_ms"}, {Op::publish, "dedup"}});
  keep_if(dice.percent(30), {{Op::get, "max"}});
  keep_if(dice.percent(20), {{Op::peek}});
  keep_if(dice.percent(20), {{Op::publish, "body"}});
  const auto has_any = [&](std::initializer_list<Feature> group) {
    return std::ranges::any_of(group, [&](Feature feature) { return features.has(feature); });
  };
  plan.has_leases = has_any({{Op::declare, "lease_ms"}, {Op::get, "lease_ms"}, {Op::extend}}) ||
                    (may_be_timed && !real_clock && profile.default_lease_ms > 0);
  plan.is_timed = plan.has_leases || (may_be_timed && has_any({{Op::declare, "ttl_ms"},
                                                               {Op::publish, "ttl_ms"},
                                                               {Op::declare, "delay_ms"},
                                                               {Op::publish, "delay_ms"},
                                                               {Op::requeue, "delay_ms"},
                                                               {Op::publish, "dedup"}}));
  keep_if(plan.is_timed, {{Op::advance}});

  // Together these put two copies of an id in one queue, which only `origin` tells apart.
  keep_if(!features.has(Op::declare, "dead_letter") || features.has(Op::ack, "origin"),
          {{Op::exchange}, {Op::bind}});
}

Declare draw_queue(Dice& dice, const Profile& profile, const CaseLimits& limits, const Plan& plan,
                   std::size_t index, std::size_t queues) {
  const auto uses = [&](Field field, std::size_t chance) {
    return plan.features.has(Op::declare, field) && dice.percent(chance);
  };
  const auto name = [](std::size_t number) { return "q" + std::to_string(number + 1); };
  Declare queue{name(index)};
  if (profile.accepts_max_priority && uses("max_priority", 80)) {
    queue.max_priority = std::clamp(dice.one_of({3, 1, 2, 5, 10, 10, 255, 255, 0}),
                                    profile.least_max_priority, profile.most_max_priority);
    // A broker may keep a store for each level, which makes many levels slow to declare.
    if (limits.real_clock && queue.max_priority > 10 && dice.percent(80))
      queue.max_priority = std::max<Number>(5, profile.least_max_priority);
  }
  if (uses("partitions", 85))
    queue.partitions = std::min(dice.one_of({2, 2, 3, 3, 4, 1, 16, 70}), profile.most_partitions);
  if (uses("max_bytes", 80)) queue.max_bytes = dice.one_of({10, 4, 30});
  const bool is_last = index + 1 == queues && queues > 1;
  if (uses("max_length", is_last ? 30 : 90)) queue.max_length = dice.one_of({2, 1, 3, 5, 8, 0});
  if (queue.max_length && uses("overflow", 40)) queue.overflow = Overflow::reject;
  if (uses("dead_letter", is_last ? 25 : 90))
    queue.dead_letter = name(dice.percent(20) || is_last ? dice.below(queues) : queues - 1);
  if (uses("delivery_limit", 75)) queue.delivery_limit = dice.between(1, 3);
  if (uses("ttl_ms", 70)) queue.ttl_ms = draw_lifetime_ms(dice, limits, true);
  if (uses("lease_ms", 80)) queue.lease_ms = draw_lifetime_ms(dice, limits, false);
  if (uses("delay_ms", 70)) queue.delay_ms = draw_lifetime_ms(dice, limits, true);
  if (uses("dedup_ms", 85)) queue.dedup_ms = plan.is_timed ? draw_lifetime_ms(dice, limits, true) : 3'600'000;
  if (profile.accepts_transient_queue && uses("durable", 20)) queue.durable = false;
  return queue;
}

/// A few values make ties likely. They sit at the boundaries as often as between them.
std::vector<Number> draw_priorities(Dice& dice, const Profile& profile, const Declare& queue) {
  const Number cap = queue.max_priority.value_or(4);
  std::vector<Number> priorities(2 + dice.below(5));
  for (Number& priority : priorities) {
    priority = dice.one_of({0, 1, 2, cap - 1, cap, cap + 1, cap + 3, 9, 63, 64, 65, 128,
                            profile.most_priority - 1, profile.most_priority});
    if (dice.percent(30)) priority = dice.between(0, std::min<Number>(cap + 2, 255));
    priority = std::clamp(priority, profile.least_priority, profile.most_priority);
  }
  return priorities;
}

std::vector<Op> draw_bag(Dice& dice, const Features& features) {
  static constexpr auto usual_weights = std::to_array<std::pair<Op, std::size_t>>({{Op::publish, 14},
                                                                                   {Op::get, 7},
                                                                                   {Op::ack, 4},
                                                                                   {Op::requeue, 5},
                                                                                   {Op::reject, 2},
                                                                                   {Op::consume, 3},
                                                                                   {Op::cancel, 1},
                                                                                   {Op::close, 2},
                                                                                   {Op::count, 2},
                                                                                   {Op::purge, 1},
                                                                                   {Op::fail, 2},
                                                                                   {Op::recover, 2},
                                                                                   {Op::bind, 1},
                                                                                   {Op::declare, 1},
                                                                                   {Op::advance, 3},
                                                                                   {Op::restart, 1},
                                                                                   {Op::extend, 3},
                                                                                   {Op::peek, 3}});
  std::vector<Op> bag;
  for (const auto& [op, usual] : usual_weights) {
    const auto factor =
        static_cast<std::size_t>(op == Op::publish ? dice.between(1, 2) : dice.one_of({1, 1, 1, 2, 2, 0}));
    if (features.has(op)) bag.insert(bag.end(), usual * factor, op);
  }
  return bag;
}

}  // namespace

Number draw_lifetime_ms(Dice& dice, const CaseLimits& limits, bool may_be_zero) {
  if (may_be_zero && dice.percent(8)) return 0;
  return limits.real_clock ? dice.one_of({real_lifetime_ms, real_lifetime_ms, 3'600'000})
                           : dice.one_of({10, 20, 30, 1000});
}

Plan draw_plan(Dice& dice, const Profile& profile, const CaseLimits& limits) {
  Plan plan;
  plan.features = limits.features;
  switch_features_off(dice, profile, limits.real_clock, plan);
  plan.makes_mistakes = dice.percent(30);
  const bool needs_two = plan.features.has(Op::declare, "dead_letter") || plan.features.has(Op::exchange);
  const auto queues =
      static_cast<std::size_t>(needs_two ? dice.one_of({2, 2, 3}) : dice.one_of({1, 1, 1, 2, 3}));
  for (std::size_t index = 0; index < queues; ++index)
    plan.queues.push_back(draw_queue(dice, profile, limits, plan, index, queues));
  if (plan.features.has(Op::exchange))
    plan.exchanges = {{"direct", ExchangeType::direct}, {"fanout", ExchangeType::fanout}};
  plan.priorities = draw_priorities(dice, profile, plan.queues.front());
  plan.keys = static_cast<std::size_t>(dice.one_of({2, 1, 3, 8}));
  plan.consumers = 1 + dice.below(3);
  plan.bag = draw_bag(dice, plan.features);

  // A case on a real clock must be over before time has drifted.
  const bool is_hurried = plan.is_timed && limits.real_clock;
  plan.moves = is_hurried ? 14 : limits.most_moves - dice.below((limits.most_moves * 3 / 4) + 1);
  plan.backlog = dice.percent(30) ? dice.below(is_hurried ? 4 : 12) : 0;
  if (!plan.is_timed && limits.deepest_backlog > 0 && dice.percent(3))
    plan.backlog = limits.deepest_backlog - dice.below(limits.deepest_backlog);
  return plan;
}

}  // namespace mqspec::oracle
