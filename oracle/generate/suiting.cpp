#include "oracle/generate/suiting.hpp"

namespace mqspec::oracle {
namespace {

/// Leaves out those that are meant to be out of all range.
template <class Visit>
void for_each_duration(Moves& moves, const Visit& visit) {
  constexpr Number longest_in_earnest = 86'400'000;
  for (Move& move : moves) {
    visit_fields(move.command, [&]<class Value>(Field field, Value& value, const FieldText& about) {
      if constexpr (std::is_same_v<Value, Number> || std::is_same_v<Value, std::optional<Number>>) {
        const std::optional<Number> ms = value;
        if (about.role == Role::duration && ms > 0 && ms <= longest_in_earnest) value = visit(field, *ms);
      }
    });
  }
}

void stretch_time(Moves& moves, Number grain_ms, bool real_clock) {
  bool is_off_the_grain = false;
  for_each_duration(moves, [&](Field field, Number ms) {
    is_off_the_grain = is_off_the_grain || (field != "ms" && ms % grain_ms != 0);
    return ms;
  });
  if (!is_off_the_grain) return;
  const auto rounded_up = [&](Number ms) { return (ms + grain_ms - 1) / grain_ms * grain_ms; };
  for_each_duration(moves, [&](Field field, Number ms) {
    // Real waits are paid for, so they grow no more than they must.
    const Number stretched =
        real_clock ? ms * rounded_up(real_lifetime_ms) / real_lifetime_ms : ms * grain_ms;
    return field == "ms" ? stretched : rounded_up(stretched);
  });
}

}  // namespace

Moves suited(Moves moves, const Profile& profile, const Features& offered, bool real_clock) {
  if (profile.time_grain_ms > 1) stretch_time(moves, profile.time_grain_ms, real_clock);
  for_each_duration(moves, [&](Field field, Number ms) {
    return std::min(ms, field == "lease_ms"   ? profile.most_lease_ms
                        : field == "delay_ms" ? profile.most_delay_ms
                                              : ms);
  });
  if (profile.missing_session == Strictness::ignored || !offered.has(Op::publish, "session")) return moves;
  for (Move& move : moves) {
    if (auto* publish = std::get_if<Publish>(&move.command); publish != nullptr && !publish->session)
      publish->session = publish->key.value_or("s");
  }
  return moves;
}

}  // namespace mqspec::oracle
