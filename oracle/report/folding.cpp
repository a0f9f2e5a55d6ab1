#include "oracle/report/folding.hpp"

#include <fmt/format.h>

#include "oracle/format/trace/exhibit.hpp"
#include "oracle/generate/repetition.hpp"
#include "oracle/report/text_report.hpp"

namespace mqspec::oracle {

std::vector<Exhibit> folded_steps(const std::vector<Step>& steps, std::size_t guilty_line, std::size_t most) {
  std::vector<Exhibit> shown;
  std::size_t next = 0;
  const auto show_up_to = [&](std::size_t end) {
    for (; next < end; ++next) shown.push_back(exhibit_of(steps[next], steps[next].line == guilty_line));
  };
  for (const Repetition& repetition : repetitions_in(steps)) {
    show_up_to(repetition.start + repetition.period);
    next = repetition.end() - repetition.period;
    const std::string round = repetition.period == 1 ? "step" : counted(repetition.period, "step");
    shown.push_back({.text = fmt::format("{} more rounds like the {} above, up to line {}",
                                         repetition.rounds - 2, round, steps[next - 1].line)});
  }
  show_up_to(steps.size());
  if (shown.size() <= most) return shown;
  const auto kept = static_cast<std::ptrdiff_t>(most / 2);
  shown.insert(shown.erase(shown.begin() + kept, shown.end() - kept),
               {.text = "more steps, which the saved case has"});
  return shown;
}

}  // namespace mqspec::oracle
