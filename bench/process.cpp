#include "bench/process.hpp"

#include <fmt/ranges.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "bench/contest.hpp"
#include "oracle/io/input.hpp"

namespace mqspec::bench {
namespace {

/// A child's rusage starts from its parent's size, so the peak is read from /proc while it runs.
double peak_megabytes_of(pid_t pid) {
  std::ifstream status(fmt::format("/proc/{}/status", pid));
  double kilobytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> kilobytes;
  return kilobytes * 1024 / 1e6;
}

}  // namespace

Run run_process(std::vector<std::string> words, int due_status) {
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  const oracle::File output(std::tmpfile());
  if (!output) throw std::runtime_error("cannot make a temporary file");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fileno(output.get()), STDOUT_FILENO);
  Run run;
  int status = -1;
  run.seconds = seconds_for([&] {
    pid_t pid = 0;
    if (posix_spawnp(&pid, arguments.front(), &actions, nullptr, arguments.data(), environ) != 0) return;
    for (; waitpid(pid, &status, WNOHANG) == 0; std::this_thread::sleep_for(std::chrono::milliseconds(2)))
      run.megabytes = std::max(run.megabytes, peak_megabytes_of(pid));
  });
  posix_spawn_file_actions_destroy(&actions);
  if (!WIFEXITED(status) || WEXITSTATUS(status) != due_status)
    throw std::logic_error(fmt::format("{} ended with the wrong status", fmt::join(words, " ")));
  const int descriptor = fileno(output.get());
  run.output.resize(static_cast<std::size_t>(std::max<off_t>(lseek(descriptor, 0, SEEK_END), 0)));
  if (pread(descriptor, run.output.data(), run.output.size(), 0) < 0) run.output.clear();
  return run;
}

}  // namespace mqspec::bench
