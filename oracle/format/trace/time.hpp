// When a step was called or returned, in any unit.
#pragma once

#include <cmath>

#include "mqspec/command.hpp"

namespace mqspec::oracle {

/// Holds every 64-bit integer and every double exactly. Only odd ones pay for a long double.
class Time {
 public:
  Time() = default;
  Time(Number whole) : value_(whole) {}
  static Time of(long double any) {
    Time time(std::llrint(any));
    if (time.exact() != any) time.value_ = any;
    return time;
  }

  /// Null unless it is a Number.
  [[nodiscard]] const Number* whole() const { return std::get_if<Number>(&value_); }
  [[nodiscard]] long double exact() const {
    return std::visit([](auto value) { return static_cast<long double>(value); }, value_);
  }

  bool operator==(const Time&) const = default;
  std::partial_ordering operator<=>(const Time& other) const {
    if (whole() != nullptr && other.whole() != nullptr) return *whole() <=> *other.whole();
    return exact() <=> other.exact();
  }

 private:
  std::variant<Number, long double> value_;
};

}  // namespace mqspec::oracle
