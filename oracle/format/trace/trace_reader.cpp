#include "oracle/format/trace/trace_reader.hpp"

#include <fmt/format.h>

#include "oracle/io/escape.hpp"

namespace mqspec {
namespace oracle {
namespace {

bool belongs_to_a_case(const Entry& entry) { return entry.op && entry.op != Op::reset; }

}  // namespace

TraceReader::TraceReader(const Input& input, Reading reading, Warnings* warnings, const Stretch& stretch)
    : input_(input),
      reading_(reading),
      layout_(json_layout_of(input)),
      end_(stretch.end),
      warnings_(warnings),
      case_start_(stretch.start),
      heading_(stretch.heading) {
  rewind();
}

bool TraceReader::next_case() {
  while (const Entry* entry = entries_->next()) {
    if (belongs_to_a_case(*entry)) {
      entries_->put_back();
      has_read_the_case_ = false;
      case_start_ = entries_->start();
      return true;
    }
    if (!entry->op) heading_ = {entry->header, entry->step.unclear, entry->step.line};
  }
  return false;
}

const Entry* TraceReader::next_entry() {
  const Entry* entry = entries_->next();
  if (entry == nullptr || belongs_to_a_case(*entry)) return entry;
  entries_->put_back();
  return nullptr;
}

void TraceReader::rewind() {
  entries_.emplace(input_, layout_, reading_, case_start_, end_, warnings_);
  has_read_the_case_ = false;
}

void TraceReader::read_case(const std::function<bool(const Entry&)>& visit) {
  const bool is_first = !std::exchange(has_read_the_case_, true);
  const auto goes_on = [&](const Entry& entry) {
    return belongs_to_a_case(entry) && (visit(entry) || is_first);
  };
  is_first ? entries_->read_while(goes_on)
           : EntryStream(input_, layout_, reading_, case_start_, end_).read_while(goes_on);
}

void TraceReader::pick(const std::set<std::uint32_t>& wanted,
                       const std::function<void(std::uint32_t, const Entry&)>& visit) const {
  Records records(input_, layout_, case_start_);
  EntryParser parser;
  Entry entry;
  std::uint32_t next = 0;
  for (const std::uint32_t index : wanted) {
    for (; next < index; ++next) records.next();
    const std::optional<std::string_view> text = records.next();
    if (!text) return;
    parse_entry(input_, *text, records.line(), false, reading_, parser, entry);
    visit(next++, entry);
  }
}

std::vector<Trace> read_traces(const Input& input, Reading reading, std::vector<std::string>* warnings) {
  std::vector<Trace> traces;
  Warnings found;
  TraceReader reader(input, reading, &found);
  while (reader.next_case()) {
    Trace& trace = traces.emplace_back(Trace{reader.heading().header});
    CaseGuard guard(input.name());
    while (const Entry* entry = reader.next_entry()) {
      if (entry->is_timed())
        throw InputError(input.name(), entry->step.line,
                         "this step has times, but a sequential case is needed here");
      // Whether a script may use an id again is known only once it is played.
      if (reading == Reading::trace) guard.check(entry->step);
      trace.steps.push_back(entry->step);
    }
    if (!reader.heading().doubt.empty())
      trace.steps.front().unclear =
          fmt::format("in the header on line {}, {}", reader.heading().line, reader.heading().doubt);
  }
  if (warnings != nullptr) found.append_to(*warnings, input.name());
  if (traces.empty()) throw InputError(input.name(), 0, "there are no steps in this file");
  return traces;
}

}  // namespace oracle

std::vector<Trace> parse_traces(std::string text, const std::string& name) {
  return oracle::read_traces(oracle::Input::from_text(name, std::move(text)), oracle::Reading::trace);
}

}  // namespace mqspec
