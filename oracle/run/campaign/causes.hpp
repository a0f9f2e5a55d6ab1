// The faults found so far, and which of them a failure is due to.
#pragma once

#include <deque>

#include "model/schema/knob.hpp"
#include "oracle/run/campaign/failure.hpp"

namespace mqspec::oracle {

/// A fault that one knob explains is known by that knob, in any case. Any other is known by its signature.
class Causes {
 public:
  explicit Causes(const Profile& profile) : profile_(profile) {}

  /// A knob that such a case contradicts explains a failure only by chance.
  void note_pass(const Trace& trace);

  /// They are numbered in the order in which they are added.
  void add(const Failure& failure) { causes_.push_back(cause_of(failure)); }
  void erase(std::size_t number) { causes_.erase(causes_.begin() + static_cast<std::ptrdiff_t>(number)); }

  std::optional<std::size_t> by_design(const Played& played);
  std::optional<std::size_t> find(const Failure& failure);
  /// Those that are mere instances of the design that explains `failure`.
  std::vector<std::size_t> instances_of(const Failure& failure);
  /// Whether a case that has not been shrunk has all that one of them needs.
  [[nodiscard]] bool could_explain(const Played& played) const;

 private:
  struct Cause {
    Signature signature;
    Trace trace;
    std::deque<Profile> designs{};  ///< The one that changes least comes first.
    std::size_t passes_checked = 0;
  };

  [[nodiscard]] Cause cause_of(const Failure& failure) const;
  const Profile* design_of(Cause& cause) const;

  const Profile& profile_;
  std::vector<Trace> passes_;
  std::vector<Cause> causes_;
};

}  // namespace mqspec::oracle
