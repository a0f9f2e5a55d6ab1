// One queue's steps in a likely order, with no more of each than it takes to tell whether an order fits.
#pragma once

#include "oracle/history/set_up.hpp"

namespace mqspec::oracle {

/// A step, or one push.
struct Act {
  Interval interval;  ///< Narrowed by the acts that must come before and after it.
  /// The acts of one message keep their order, and so do a consumer's subscription and pushes.
  Index message = no_index;
  Index stream = no_index;
  Index period = no_index;  ///< That it starts or ends.
  Index holder = no_index;  ///< The subscriber whose window it fills or frees.
  /// A count or an empty get needs this many messages ready, and a push at most this many held.
  std::optional<std::int32_t> needs{};
  std::int8_t ready_change = 0;
  std::int8_t held_change = 0;
  bool is_publish = false;
  bool takes_a_turn = false;
  const Event* event = nullptr;
  const OtherStep* other = nullptr;  ///< If there is no event.

  [[nodiscard]] bool finds_it_empty() const { return needs == 0 && holder == no_index; }

  /// For an act that comes later in some order that respects the times.
  [[nodiscard]] bool must_precede(const Act& later) const {
    return interval.returned < later.interval.call || (message != no_index && message == later.message) ||
           (stream != no_index && stream == later.stream);
  }
};

/// From a message's arrival or return to its next delivery.
struct Period {
  Index message = 0;  ///< In `Timeline::messages`.
  Index arrival = 0;
  Index delivery = no_index;
  Index placed_by = 0;   ///< The act whose time is its position.
  machine::Place place;  ///< With 1 for that position, or -1 if later means further ahead.

  /// In partition 0, if `placed_by` comes at this moment, from 1.
  [[nodiscard]] machine::Place place_at(Number moment) const {
    return {0, place.lane, place.rank, place.position * moment};
  }
};

struct TimelineMessage {
  std::vector<Index> periods{};
  /// Only messages of one line hold each other up. It is a partition, or stands for a key or a message.
  Number line = 0;
  bool takes_a_turn = false;  ///< Then round robin decides its line.
  std::optional<Number> shown_partition{};
};

struct Timeline {
  std::vector<Act> acts;  ///< In a first order that respects the times.
  std::vector<Period> periods;
  std::vector<TimelineMessage> messages;
  /// Nothing was guessed or left out, so that if no order of the acts fits, no order of the steps does.
  bool is_certain = true;

  [[nodiscard]] Interval leaving_time(const Period& period) const {
    return period.delivery == no_index ? Interval{never, never} : acts[period.delivery].interval;
  }
  [[nodiscard]] Index publish_of(Index message) const {
    return periods[messages[message].periods.front()].arrival;
  }
};

/// Empty if the steps of some message make no sense in any order.
std::optional<Timeline> lay_out(const History& history, const SetUp& set_up, const Profile& profile,
                                const machine::Queue& queue);

}  // namespace mqspec::oracle
