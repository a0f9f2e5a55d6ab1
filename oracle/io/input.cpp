#include "oracle/io/input.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <vector>

#include "mqspec/trace.hpp"
#include "oracle/io/escape.hpp"
#include "oracle/io/limits.hpp"

namespace mqspec {

InputError::InputError(std::string file, std::size_t line, std::string cause)
    : std::runtime_error(oracle::printable(file) + (line > 0 ? fmt::format(":{}", line) : "") + ": " + cause),
      file_(std::move(file)),
      line_(line),
      cause_(std::move(cause)) {}

namespace oracle {
namespace {

constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
constexpr std::size_t block_bytes = std::size_t{1} << 16U;

std::atomic<std::size_t> all_bytes_read = 0;

/// A temporary file that refuses endless lines, and endless nothing, before they fill the disk.
class Spool {
 public:
  explicit Spool(std::string name) : name_(std::move(name)) {
    std::error_code ignored;
    std::string path = std::filesystem::temp_directory_path(ignored) / "mqspec-XXXXXX";
    file_.reset(fdopen(mkstemp(path.data()), "w+"));
    if (!file_) fail();
    unlink(path.c_str());
  }

  void write(std::string_view bytes) {
    const auto count_up_to = [&](std::size_t& stretch, std::size_t first_end, std::size_t last_end,
                                 std::size_t most) {
      if (stretch + std::min(first_end, bytes.size()) > most)
        throw InputError(
            name_, 0,
            fmt::format("over {} MiB without a whole step, which is the limit", limits::line_bytes >> 20U));
      stretch = last_end == std::string_view::npos ? stretch + bytes.size() : bytes.size() - last_end - 1;
    };
    constexpr std::string_view blanks(" \t\r\n\0", 5);
    constexpr std::size_t mark_and_return = 4;  // The reader holds a line to its limit exactly.
    count_up_to(unended_, bytes.find_first_of("\n}"), bytes.find_last_of("\n}"),
                limits::line_bytes + mark_and_return);
    count_up_to(blank_, bytes.find_first_not_of(blanks), bytes.find_last_not_of(blanks), limits::line_bytes);
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size()) fail();
  }

  File finish() {
    if (std::fflush(file_.get()) != 0) fail();
    return std::move(file_);
  }

 private:
  [[noreturn]] void fail() const {
    throw InputError(name_, 0,
                     fmt::format("cannot write a temporary copy (set TMPDIR): {}", std::strerror(errno)));
  }

  std::string name_;
  File file_;
  std::size_t unended_ = 0;
  std::size_t blank_ = 0;
};

}  // namespace

Input Input::from_text(std::string name, std::string text) {
  Input input;
  input.name_ = std::move(name);
  input.start_ = text.starts_with(utf8_mark) ? utf8_mark.size() : 0;
  input.text_ = std::move(text);
  return input;
}

Input Input::open(const std::string& path) {
  Input input;
  input.name_ = path;
  input.file_.reset(path == "-" ? fdopen(dup(STDIN_FILENO), "r") : std::fopen(path.c_str(), "re"));
  struct stat status{};
  if (!input.file_ || fstat(fileno(input.file_.get()), &status) != 0) {
    throw InputError(path, 0, fmt::format("cannot open: {}", std::strerror(errno)));
  }
  if (S_ISDIR(status.st_mode)) throw InputError(path, 0, "this is a folder; name the files in it");
  if (path == "-" || !S_ISREG(status.st_mode) || input.head(2) == "\x1F\x8B")
    input.spool(dup(fileno(input.file_.get())),
                S_ISREG(status.st_mode) ? static_cast<std::size_t>(status.st_size) : 0);

  const std::string head = input.head(2);
  if (head == "\xFF\xFE" || head == "\xFE\xFF") input.convert_from_utf16();
  if (input.head(utf8_mark.size()) == utf8_mark) input.start_ = utf8_mark.size();
  if (input.head(16).find('\0') != std::string::npos) {
    throw InputError(path, 1, "this is not text, or is UTF-16 without a byte-order mark; save it as UTF-8");
  }
  if (const std::string start = input.head(block_bytes);
      start.find('\n') == std::string::npos && std::ranges::count(start, '\r') > 1) {
    throw InputError(path, 1, "its lines end in a bare carriage return; save it with LF or CRLF");
  }
  return input;
}

// zlib passes data through unchanged if it is not gzip.
void Input::spool(int descriptor, std::size_t packed_bytes) {
  const std::size_t most_bytes =
      std::max(limits::unpacked_bytes, limits::unpacked_times_packed * packed_bytes);
  std::size_t bytes = 0;
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> source(gzdopen(descriptor, "rb"), gzclose);
  Spool copy(name_);
  std::vector<char> block(block_bytes);
  while (true) {
    const int got = gzread(source.get(), block.data(), block_bytes);
    // After each read, since zlib 1.3.2 forgets at the next one that the data was cut off.
    int error = Z_OK;
    gzerror(source.get(), &error);
    if (error == Z_ERRNO) throw InputError(name_, 0, fmt::format("cannot read: {}", std::strerror(errno)));
    if (error != Z_OK) throw InputError(name_, 0, "the gzip data is damaged or cut off");
    if (got <= 0) break;
    bytes += static_cast<std::size_t>(got);
    if (bytes > most_bytes && gzdirect(source.get()) == 0)
      throw InputError(name_, 0,
                       fmt::format("this gzip unpacks to more than the limit of {} MiB; unpack it first",
                                   most_bytes >> 20U));
    copy.write({block.data(), static_cast<std::size_t>(got)});
  }
  file_ = copy.finish();
}

void Input::convert_from_utf16() {
  const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  Spool copy(name_);
  std::vector<char> wide(block_bytes);
  std::vector<char> narrow(2 * block_bytes);
  std::size_t line = 1;
  for (std::size_t offset = 0, got = 0; (got = read(offset, wide)) > 0;) {
    char* from = wide.data();
    char* to = narrow.data();
    std::size_t from_left = got;
    std::size_t to_left = narrow.size();
    iconv(converter.get(), &from, &from_left, &to, &to_left);
    if (from_left == got) throw InputError(name_, line, "the UTF-16 text is damaged or cut off");
    line += static_cast<std::size_t>(std::count(narrow.data(), to, '\n'));
    copy.write({narrow.data(), to});
    offset += got - from_left;
  }
  file_ = copy.finish();
}

std::size_t Input::read(std::size_t offset, std::span<char> into) const {
  offset += start_;
  if (!file_) return offset < text_.size() ? text_.copy(into.data(), into.size(), offset) : 0;
  const ssize_t got = pread(fileno(file_.get()), into.data(), into.size(), static_cast<off_t>(offset));
  if (got < 0) throw InputError(name_, 0, fmt::format("cannot read: {}", std::strerror(errno)));
  all_bytes_read += static_cast<std::size_t>(got);
  return static_cast<std::size_t>(got);
}

std::size_t Input::bytes_read() { return all_bytes_read; }

std::string Input::head(std::size_t bytes) const {
  std::string text(bytes, '\0');
  text.resize(read(0, text));
  return text;
}

}  // namespace oracle
}  // namespace mqspec
