#include "oracle/io/transcript.hpp"

#include <fmt/format.h>
#include "oracle/io/escape.hpp"
#include "oracle/io/output.hpp"

namespace mqspec::oracle {

Transcript::Transcript(const std::string& path) : path_(path) {
  constexpr std::string_view heading =
      "# A transcript by mqspec: the seconds since its start, and then > for sent or < for received.\n";
  require_earlier_output(path, "transcript", {heading});
  write_file(path, heading);
  file_.open(path, std::ios::binary | std::ios::app);
}

void Transcript::add(std::string_view mark, std::string_view line) {
  const std::lock_guard lock(mutex_);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - started_;
  file_ << fmt::format("{:.4f} ", elapsed.count()) << mark << printable(line, SIZE_MAX) << '\n' << std::flush;
  if (!file_) throw OutputError("cannot write " + printable(path_));
}

}  // namespace mqspec::oracle
