// One record of a trace, or one message of the adapter protocol.
#pragma once

#include <functional>
#include <memory>

#include "model/schema/vocabulary.hpp"
#include "mqspec/target.hpp"
#include "mqspec/trace.hpp"
#include "oracle/format/trace/time.hpp"

namespace mqspec::oracle {

struct Entry {
  std::optional<Op> op;  ///< Empty for a header.
  Header header;
  Step step;  ///< A `push` line has its push in the observation, and no command.
  std::optional<Time> call;
  std::optional<Time> returned;
  Name client;
  std::optional<Number> sequence;  ///< `seq` of a request, `re` of a reply.

  [[nodiscard]] bool is_timed() const { return call || returned; }
};

/// What an adapter says of itself.
struct Greeting {
  Capabilities capabilities;
  bool concurrent = false;
  bool lags = false;
  bool restarts = false;  ///< Its `restart` does more than reconnect.
};

/// A record that cannot be read. Whoever knows the file and line adds them.
struct BadRecord : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct BrokenJson : BadRecord {
  using BadRecord::BadRecord;
};

enum class Reading : std::uint8_t {
  trace,    ///< A finished `get` must say what it got.
  script,   ///< Observations are ignored.
  request,  ///< As a script, with `hello` and `poll`.
};

/// All functions throw BadRecord. `padded` promises Records::padding readable bytes after the text.
class EntryParser {
 public:
  /// `warn` hears once of each field that is ignored.
  explicit EntryParser(std::function<void(std::string)> warn = {});
  EntryParser(EntryParser&& other) noexcept;
  EntryParser& operator=(EntryParser&& other) noexcept;
  ~EntryParser();

  void parse(std::string_view text, Reading reading, Entry& entry, bool padded = false);

  /// Quicker for many records, which `text` has from `starts`, padded. Calls `next_entry` before each.
  /// False if anything is amiss: then its entries and warnings mean nothing, and `parse` will say why.
  bool parse_all(std::string_view text, std::span<const std::size_t> starts, Reading reading,
                 const std::function<Entry&()>& next_entry);

  /// Loads a line of an adapter's output, and gives its `re`. Empty, and no error, for any other text.
  std::optional<Number> load_reply(std::string_view text);
  /// The loaded reply as an answer to `op`.
  Observation reply_to(Op op);
  Greeting greeting();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace mqspec::oracle
