// Where the values of the built-in profiles come from.
#pragma once

#include "model/schema/knob.hpp"

namespace mqspec::inline schema {

/// `chosen`: the profile describes no product.
enum class Basis : std::uint8_t { documented, observed, assumed, chosen };

struct Setting {
  std::string_view knob;
  KnobValue value;
  Basis basis;
};

struct Product {
  Profile profile;
  std::string_view what;
  /// Those of its base, and then its own. Any other knob is as in `reference`, on the basis `for_the_rest`.
  std::vector<Setting> settings;
  Basis for_the_rest = Basis::assumed;

  [[nodiscard]] Basis basis_of(const Knob& knob) const;
};

/// In the order of `built_in_profiles`.
const std::vector<Product>& all_products();

}  // namespace mqspec::inline schema
