#include "oracle/cli/chosen_target.hpp"

#include "oracle/drivers/amqp091/amqp_target.hpp"
#include "oracle/drivers/local/local_targets.hpp"
#include "oracle/drivers/process/adapter_target.hpp"
#include "oracle/io/escape.hpp"
#include "oracle/io/output.hpp"
#include "oracle/io/transcript.hpp"

namespace mqspec::cli {

using namespace oracle;

namespace {

/// `replay` may connect many times, and all go into one file.
Transcript* transcript_for(const Options& options) {
  if (options.transcript.empty()) return nullptr;
  static Transcript transcript(options.transcript);
  return &transcript;
}

}  // namespace

ChosenTarget::ChosenTarget(const Options& options, std::optional<Profile> profile,
                           std::unique_ptr<Target> built_in) {
  std::unique_ptr<RemoteTarget> remote;
  if (options.amqp) {
    const bool profile_says_quorum = profile && profile->amqp_queue_type == AmqpQueueType::quorum;
    const bool quorum = options.queue_type.empty() ? profile_says_quorum : options.queue_type == "quorum";
    remote = make_amqp_target(parse_address(*options.amqp, "--amqp"), quorum, options.restarts);
  } else if (!options.adapter.empty()) {
    remote = make_adapter_target(options.adapter, options.restarts, transcript_for(options));
  }
  const RemoteTarget* adviser = remote.get();
  target_ = std::move(remote);
  if (!target_) target_ = std::move(built_in);
  if (!target_) target_ = std::make_unique<EngineTarget>(profile.value_or(Profile()));
  // An adapter's transcript has its very lines, so the player need not write one.
  player_ = std::make_unique<Player>(*target_, options.deadlines,
                                     options.adapter.empty() ? transcript_for(options) : nullptr);
  if (!profile && adviser != nullptr) advice_ = adviser->advice();
  profile_ = profile ? std::move(*profile) : load_profile(advice_.profile);
  if (!advice_.reason.empty())
    complain("mqspec: using the profile " + profile_.name + ", since " + advice_.reason + "\n");
  if (!advice_.warning.empty()) complain("warning: " + advice_.warning + "\n");
}

std::string replay_line(const Options& options, const std::string& path) {
  std::string line = shell_word(options.program) + " replay " + shell_word(path);
  const auto add = [&](std::string_view flag, const std::string& value) {
    if (!value.empty()) line += " " + std::string(flag) + " " + shell_word(value);
  };
  add("--profile", options.profile);
  add("--queue-type", options.queue_type);
  add("--restart-command", options.restarts.clean);
  add("--crash-command", options.restarts.crash);
  if (options.amqp) {
    const std::string shown = parse_address(*options.amqp, "--amqp").shown;
    add("--amqp", shown);
    if (shown != *options.amqp) line += "  # with the password in MQSPEC_AMQP_PASSWORD";
  }
  if (!options.adapter.empty()) line += " --";
  for (const std::string& word : options.adapter) line += " " + shell_word(word);
  return line;
}

}  // namespace mqspec::cli
