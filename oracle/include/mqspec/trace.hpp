// Traces and profiles as text. docs/traces.md and docs/profiles.md give the formats.
#pragma once

#include <span>
#include <stdexcept>
#include <string_view>

#include "mqspec/detail/printing.hpp"
#include "mqspec/observation.hpp"
#include "mqspec/profile.hpp"

namespace mqspec {

inline constexpr Number format_version = 1;

struct Step {
  Command command{};
  Observation observation{};
  std::size_t line = 0;   ///< From 1, or 0 if the step was not read from a file.
  std::string unclear{};  ///< Why its meaning is in doubt, if it is. Then its case gets no verdict.
};

struct Header {
  Name profile{};  ///< Empty if none is named.
  std::string source{};
  Number slack_ms = 0;
};

/// One sequential case.
struct Trace {
  Header header{};
  std::vector<Step> steps{};
};

/// Input that cannot be read. `what()` is "file:line: cause".
class InputError : public std::runtime_error {
 public:
  InputError(std::string file, std::size_t line, std::string cause);

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] std::size_t line() const { return line_; }  ///< 0 if no line is to blame.
  [[nodiscard]] const std::string& cause() const { return cause_; }

 private:
  std::string file_;
  std::size_t line_;
  std::string cause_;
};

/// The cases of a sequential trace. `name` appears in errors. Throws InputError.
std::vector<Trace> parse_traces(std::string text, const std::string& name = "trace");

/// JSON Lines: the header, then a line for each step.
std::string to_text(const Trace& trace);

/// A built-in profile by name, or else a TOML file by path. Throws InputError.
Profile load_profile(const std::string& name_or_path);

}  // namespace mqspec
