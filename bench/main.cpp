// Runs the contests, and writes benchmarks.md and benchmarks.svg into the current folder.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <iostream>
#include <list>

#include "bench/contest.hpp"
#include "oracle/text/output.hpp"

namespace mqspec::bench {
namespace {

std::list<std::pair<std::string, std::list<Standing>>> entries;

class ProgressReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& context) override {
    PrintBasicContext(&std::cerr, context);
    return true;
  }
  void ReportRuns(const std::vector<Run>& /*runs*/) override { std::cerr << '.'; }
};

bool deliver_in_the_same_order(const Contest& contest) {
  const std::uint64_t ours = contest.second.front().checksum;
  return std::ranges::all_of(contest.second, [&](const Standing& other) {
    return ours == 0 || other.checksum == 0 || other.checksum == ours;
  });
}

}  // namespace

void enter(const std::string& contest, const std::string& contender, const std::function<Lap()>& lap,
           int laps) {
  if (entries.empty() || entries.back().first != contest)
    entries.emplace_back(contest, std::list<Standing>());
  Standing& standing = entries.back().second.emplace_back(Standing{contender});
  const auto run = [&standing, lap](benchmark::State& state) {
    while (state.KeepRunning()) {
      const Lap result = lap();
      const double nanoseconds = 1e9 * result.seconds / static_cast<double>(result.items);
      standing = {standing.contender,
                  standing.nanoseconds == 0 ? nanoseconds : std::min(standing.nanoseconds, nanoseconds),
                  result.checksum, result.megabytes};
      state.SetIterationTime(result.seconds);
    }
  };
  benchmark::RegisterBenchmark((contest + "/" + contender).c_str(), run)
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(laps);
}

std::vector<Contest> finished_contests() {
  std::vector<Contest> contests;
  for (const auto& [name, standings] : entries) {
    Contest contest{name, {}};
    std::ranges::copy_if(standings, std::back_inserter(contest.second),
                         [](const Standing& standing) { return standing.nanoseconds > 0; });
    if (!contest.second.empty()) contests.push_back(std::move(contest));
  }
  return contests;
}

int run_contests(std::vector<char*> words) {
  std::string interleave = "--benchmark_enable_random_interleaving=true";
  words.insert(words.begin() + 1, interleave.data());
  int count = static_cast<int>(words.size());
  benchmark::Initialize(&count, words.data());
  if (benchmark::ReportUnrecognizedArguments(count, words.data())) return 2;
  enter_container_contests();
  enter_broker_contests();
  enter_check_contests();
  ProgressReporter progress;
  benchmark::RunSpecifiedBenchmarks(&progress);

  const std::vector<Contest> contests = finished_contests();
  for (const Contest& contest : contests) {
    if (!deliver_in_the_same_order(contest))
      throw std::logic_error("the contenders delivered in different orders: " + contest.first);
  }
  oracle::print("\n" + results_table(contests));
  oracle::write_file("benchmarks.md", results_table(contests));
  oracle::write_file("benchmarks.svg", results_plot(contests));
  return 0;
}

}  // namespace mqspec::bench

int main(int count, char** words) {
  try {
    return mqspec::bench::run_contests({words, words + count});
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
