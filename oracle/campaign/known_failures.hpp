// Failures that a user has accepted. docs/testing-a-broker.md gives the format.
#pragma once

#include "oracle/campaign/failure.hpp"
#include "oracle/text/input.hpp"

namespace mqspec::oracle {

struct KnownFailure {
  std::string rule_id;
  std::string path;  ///< Of the saved case.
  std::string reason;
  std::size_t line = 0;
  Trace trace{};
};

/// The list alone. Case paths are relative to the folder of the file. Both throw InputError.
std::vector<KnownFailure> parse_known_failures(const Input& input);
/// The list with its cases.
std::vector<KnownFailure> load_known_failures(const std::string& path);

/// A list that would excuse these failures, to be saved beside their cases.
std::string known_failures_text(const std::vector<Failure>& failures);

}  // namespace mqspec::oracle
