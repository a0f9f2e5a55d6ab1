// Reads a trace case by case, without holding a case in memory.
#pragma once

#include <set>

#include "oracle/format/trace/case_guard.hpp"
#include "oracle/format/trace/entry_stream.hpp"

namespace mqspec::oracle {

/// The header in force.
struct Heading {
  Header header{};
  std::string doubt{};  ///< Why it is in doubt, and with it every case that it governs.
  std::size_t line = 0;
};

/// Some whole cases of a trace.
struct Stretch {
  Bookmark start{};
  std::size_t end = SIZE_MAX;
  Heading heading{};
};

/// Every function throws InputError.
class TraceReader {
 public:
  TraceReader(const Input& input, Reading reading, Warnings* warnings = nullptr, const Stretch& stretch = {});
  TraceReader(const TraceReader&) = delete;
  TraceReader& operator=(const TraceReader&) = delete;
  ~TraceReader() = default;

  /// Moves to the next case that has a step, once the current one has been read to its end.
  /// A header ends a case as `reset` does, so that traces can be joined with `cat`.
  bool next_case();
  /// The current case's next step or push line, or null at its end. Valid until the next call.
  const Entry* next_entry();
  /// Goes back to the start of the current case.
  void rewind();
  /// Visits the current case from its start, for as long as `visit` says true. The first call visits all of
  /// it, whatever `visit` says. Later ones give no warnings, and leave this reader where it is.
  void read_case(const std::function<bool(const Entry&)>& visit);

  /// Parses only the entries of the current case that have these indices.
  void pick(const std::set<std::uint32_t>& wanted,
            const std::function<void(std::uint32_t, const Entry&)>& visit) const;

  [[nodiscard]] const Heading& heading() const { return heading_; }
  /// The current case and all after it.
  [[nodiscard]] Stretch rest() const { return {case_start_, end_, heading_}; }

 private:
  const Input& input_;
  Reading reading_;
  Layout layout_;
  std::size_t end_;
  Warnings* warnings_;
  std::optional<EntryStream> entries_;
  bool has_read_the_case_ = false;
  Bookmark case_start_;
  Heading heading_;
};

/// The cases of a sequential trace or script.
std::vector<Trace> read_traces(const Input& input, Reading reading,
                               std::vector<std::string>* warnings = nullptr);

}  // namespace mqspec::oracle
