// replay: saved cases, again.
#include <fmt/ranges.h>

#include <algorithm>

#include "oracle/cli/chosen_target.hpp"
#include "oracle/format/settings/profile_file.hpp"
#include "oracle/format/trace/trace_reader.hpp"
#include "oracle/io/output.hpp"
#include "oracle/report/json_report.hpp"
#include "oracle/report/summary.hpp"

namespace mqspec::cli {

using namespace oracle;

namespace {

class Replayer {
 public:
  Replayer(const Options& options, std::string file) : options_(options), file_(std::move(file)) {}

  Exit run() {
    try {
      const Input input = Input::open(file_);
      for (const Trace& saved : read_saved(input)) replay(saved);
    } catch (const InputError& error) {
      if (error.file() != file_) throw;
      return show_report(
          options_, {.verdict = Verdict::unreadable, .reason = error.cause(), .reason_line = error.line()},
          file_);
    } catch (const TargetTrouble& trouble) {
      add_undecided(report_, 0, trouble.what());
    }
    if (failures_.empty()) return show_report(options_, held_strictly(options_, report_), file_);

    std::vector<JsonWriter> violations;
    for (const Failure& failure : failures_) {
      violations.push_back(failure_json(failure));
      if (!options_.json) print(failure_text(failure, Colours::for_standard_output()));
    }
    JsonWriter json;
    json.add("file", file_)
        .add("verdict", verdict_name(Verdict::violates))
        .add("steps", report_.steps)
        .add("violations", violations);
    add_unchecked_json(json, report_);
    for (const std::string& line : options_.json ? std::vector<std::string>() : unchecked_lines(report_))
      print("  unchecked: " + line + "\n");
    print(options_.json ? json.line()
                        : fmt::format("{}: violates in {} of {}\n", printable(file_), failures_.size(),
                                      counted(report_.cases, "case")));
    return Exit::violates;
  }

 private:
  std::vector<Trace> read_saved(const Input& input) {
    std::vector<Trace> scripts = read_traces(input, Reading::script, &report_.warnings);
    try {
      return read_traces(input, Reading::trace);
    } catch (const InputError&) {
      has_observations_ = false;
      return scripts;
    }
  }

  /// The steps up to the one that failed when the case was saved. 0 if none did.
  [[nodiscard]] std::size_t steps_to_failure(const Profile& profile, const Trace& saved) const {
    if (!has_observations_) return 0;
    const Outcome outcome = judge_case({profile, saved.header.slack_ms, replay_of(saved.steps)});
    return outcome.ruling == Ruling::fine ? 0 : outcome.steps_explained + 1;
  }

  void replay(const Trace& saved) {
    std::optional<Profile> profile = options_.chosen_profile();
    if (!saved.header.profile.empty()) profile = Profile(profile_for(profile, saved.header, file_, 1));
    if (!chosen_ || (profile && *profile != chosen_->profile())) chosen_.emplace(options_, profile);
    const std::size_t first_line = saved.steps.front().line;
    const Moves moves = moves_of(saved.steps);
    ++report_.cases;
    if (const auto unclear =
            std::ranges::find_if(saved.steps, [](const Step& step) { return !step.unclear.empty(); });
        unclear != saved.steps.end()) {
      add_undecided(report_, unclear->line, unclear->unclear);
      return;
    }
    if (const std::vector<std::string> lacking = chosen_->player().lacks_for(moves); !lacking.empty()) {
      add_undecided(report_, first_line, fmt::format("the target lacks {}", fmt::join(lacking, ", ")));
      return;
    }
    Played played = chosen_->player().play(chosen_->profile(), moves, Patience::thorough);
    report_.steps += played.trace.steps.size();
    add_unchecked(report_, played.unchecked);
    if (played.failed()) {
      for (std::size_t index = 0; index < played.trace.steps.size(); ++index) {
        played.trace.steps[index].line =
            index < saved.steps.size() ? saved.steps[index].line : played.trace.steps[index - 1].line + 1;
      }
      played.outcome.step.line = played.trace.steps[played.outcome.steps_explained].line;
      failures_.push_back(describe_failure(chosen_->profile(), std::move(played)));
      failures_.back().path = file_;
    } else if (played.ending != Ending::conforms) {
      add_undecided(report_, first_line,
                    played.ending == Ending::disturbed ? "the timing was disturbed" : played.trouble);
    } else if (played.trace.steps.size() < moves.size()) {
      add_undecided(report_, first_line, "the target's protocol cannot express every step");
    } else if (took_another_path(saved, steps_to_failure(chosen_->profile(), saved), played.trace)) {
      add_undecided(report_, first_line,
                    "not reproduced: the target legally answered otherwise before the step that had failed");
    }
  }

  const Options& options_;
  std::string file_;
  bool has_observations_ = true;
  std::optional<ChosenTarget> chosen_;
  Report report_;
  std::vector<Failure> failures_;
};

}  // namespace

Exit replay_command(const Options& options) {
  Exit exit = Exit::conforms;
  for (const std::string& file : options.files) exit = worse(exit, Replayer(options, file).run());
  return exit;
}

}  // namespace mqspec::cli
