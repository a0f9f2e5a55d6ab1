// Sets of ops and optional fields: what a target supports, what a case uses, what a failure needs.
#pragma once

#include "mqspec/target.hpp"
#include "oracle/format/vocabulary.hpp"

namespace mqspec::oracle {

struct Feature {
  Op op;
  Field field = Field::op;  ///< Field::op stands for the op itself.

  [[nodiscard]] std::string name() const;
};

class Features {
 public:
  static const Features& everything();
  static Features of(const Command& command);
  /// Throws BadRecord if the essential ops are missing. Adds a note for each name that it does not know.
  static Features of(const Capabilities& capabilities, std::vector<std::string>& notes);

  [[nodiscard]] bool has(Feature feature) const {
    return (mask(feature.op) & bit(feature.field)) != 0 && (mask(feature.op) & 1U) != 0;
  }
  [[nodiscard]] bool has(Op op, Field field = Field::op) const { return has({op, field}); }
  [[nodiscard]] bool allows(const Command& command) const;
  [[nodiscard]] std::vector<Feature> list() const;

  void add(Feature feature) { masks_[index_of(feature.op)] |= bit(feature.field); }
  void add(const Features& others);
  void remove(Feature feature) { masks_[index_of(feature.op)] &= ~bit(feature.field); }

  bool operator==(const Features&) const = default;

 private:
  static Features list_everything();
  static std::uint64_t bit(Field field) { return std::uint64_t{1} << index_of(field); }
  [[nodiscard]] std::uint64_t mask(Op op) const { return masks_[index_of(op)]; }

  std::array<std::uint64_t, command_ops> masks_{};
};

/// Every op and field.
Capabilities full_capabilities(std::string name);

}  // namespace mqspec::oracle
