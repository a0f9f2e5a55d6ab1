#include "oracle/generate/plainer.hpp"

#include <algorithm>

namespace mqspec::oracle {
namespace {

/// Puts `replacement(command)` in the place of each command of this op.
Edit substitution(Op op, const std::function<Moves(const Command&)>& replacement) {
  return [=](Moves& all) {
    Moves changed;
    for (const Move& move : all) {
      const Moves moves = op_of(move.command) == op ? replacement(move.command) : Moves{move};
      changed.insert(changed.end(), moves.begin(), moves.end());
    }
    all = std::move(changed);
  };
}

/// Gives each command of one kind the value that a field has in those of another.
template <class From, class To, class Value>
Edit transfer(Value From::* from, Value To::* to) {
  return [=](Moves& all) {
    Value value{};
    for (Move& move : all) {
      From* source = std::get_if<From>(&move.command);
      if (source != nullptr && source->*from) value = std::exchange(source->*from, {});
    }
    for (Move& move : all) {
      To* receiver = std::get_if<To>(&move.command);
      if (receiver != nullptr && !(receiver->*to)) receiver->*to = value;
    }
  };
}

void publish_directly(Moves& all) {
  std::map<Name, Name> bound;
  for (Move& move : all) {
    if (const auto* bind = std::get_if<Bind>(&move.command)) bound[bind->exchange] = bind->queue;
    auto* publish = std::get_if<Publish>(&move.command);
    if (publish == nullptr || !publish->exchange) continue;
    publish->queue = bound[*std::exchange(publish->exchange, {})];
    publish->routing_key.clear();
  }
  std::erase_if(all, [](const Move& move) {
    return op_of(move.command) == Op::bind || op_of(move.command) == Op::exchange;
  });
}

void add_substitutions(const Moves& moves, std::vector<Edit>& edits) {
  const Features used = features_of(moves);
  const Move requeue{Settle{Settlement::requeue}, 0};
  for (const std::size_t times : {1U, 2U, 3U}) {
    for (const Op gives_back : {Op::close, Op::restart, Op::advance}) {
      if (used.has(gives_back))
        edits.push_back(substitution(gives_back, [=](const Command&) { return Moves(times, requeue); }));
    }
    if (!used.has(Op::consume)) continue;
    edits.push_back(substitution(Op::consume, [=](const Command& command) {
      return Moves(times, {Get{*queue_of(command), *consumer_of(command)}});
    }));
  }
  if (const Op last = op_of(moves.back().command);
      last == Op::ack || last == Op::reject || last == Op::extend)
    edits.emplace_back([=](Moves& all) { all.back() = requeue; });
  if (used.has(Op::exchange)) edits.emplace_back(publish_directly);
  if (used.has(Op::declare, "ttl_ms")) edits.push_back(transfer(&Declare::ttl_ms, &Publish::ttl_ms));
  if (used.has(Op::declare, "delay_ms")) edits.push_back(transfer(&Declare::delay_ms, &Publish::delay_ms));
  if (used.has(Op::get, "lease_ms")) edits.push_back(transfer(&Get::lease_ms, &Declare::lease_ms));
  if (used.has(Op::publish, "session")) edits.push_back(transfer(&Publish::session, &Publish::key));
}

}  // namespace

Features triggers_of(const Moves& moves) {
  Features triggers = features_of(moves);
  const bool prefetch_is_zero = std::ranges::any_of(moves, [](const Move& move) {
    const auto* consume = std::get_if<Consume>(&move.command);
    return consume != nullptr && consume->prefetch == 0;
  });
  for (const Feature probe :
       {Feature{Op::declare}, Feature{Op::publish}, Feature{Op::get}, Feature{Op::get, "consumer"}})
    triggers.remove(probe);
  if (!prefetch_is_zero) triggers.remove({Op::consume, "prefetch"});
  return triggers;
}

std::pair<std::size_t, std::size_t> intricacy_of(const Moves& moves) {
  static const Features with_a_plainer_form{
      {Op::declare, {"ttl_ms", "delay_ms"}}, {Op::get, {"lease_ms"}}, {Op::publish, {"session"}}};
  std::size_t weight = 0;
  for (const Feature feature : triggers_of(moves).list())
    weight += feature.op == Op::requeue ? 1U : with_a_plainer_form.has(feature) ? 3U : 2U;
  return {weight, moves.size()};
}

std::vector<Edit> plainer_edits(const Moves& moves, const Features& offered) {
  constexpr std::size_t short_case = 30;
  std::vector<Edit> edits = edits_of_whole_features(moves);
  add_substitutions(moves, edits);
  for (std::size_t index = 0; index < moves.size() && moves.size() <= short_case; ++index)
    edits.emplace_back([=](Moves& all) { erase_run(all, index, 1); });
  Features plain = offered;
  plain.remove({Op::get, "ack"});
  for (Edit& edit : edits) {
    edit = [plain, first = std::move(edit)](Moves& all) {
      first(all);
      for (const Name& queue : queues_of(all)) all.push_back(drain_of(queue, plain));
    };
  }
  return edits;
}

}  // namespace mqspec::oracle
