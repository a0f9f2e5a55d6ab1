// The user's target, with each command noted before it gets there.
#pragma once

#include "mqspec/target.hpp"
#include "oracle/format/trace/trace_writer.hpp"
#include "props/kit/last_words.hpp"

namespace mqspec::kit {

class WatchedTarget final : public Target {
 public:
  WatchedTarget(Target& inner, LastWords& words, const Name& profile)
      : inner_(inner), words_(words), header_(oracle::header_json({profile}).line()) {}

  Capabilities capabilities() override {
    const Call call(words_);
    return inner_.capabilities();
  }

  /// A crash in here is the doing of the case before, so that stays until it is over.
  void reset() override {
    const Call call(words_);
    inner_.reset();
    words_.script = header_;
  }

  Observation apply(const Command& command) override {
    words_.script += detail::printed(command) + '\n';
    const Call call(words_, extra_time_for(command));
    return inner_.apply(command);
  }

  std::vector<Push> poll() override {
    const Call call(words_);
    return inner_.poll();
  }

 private:
  struct Call {
    explicit Call(LastWords& told, std::chrono::milliseconds extra_time = {}) : words(told) {
      words.begin_call(extra_time);
    }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;
    ~Call() { words.end_call(); }
    LastWords& words;
  };

  static std::chrono::milliseconds extra_time_for(const Command& command) {
    return std::chrono::minutes(op_of(command) == Op::restart ? 5 : 0);
  }

  Target& inner_;
  LastWords& words_;
  std::string header_;
};

/// With the default options.
struct Watch {
  Watch(Target& inner, const Name& profile) : target(inner, words, profile) {}

  LastWords words{"If this is a RapidCheck property, its seed is above.", "mqspec-failures",
                  default_hang_time};
  WatchedTarget target;
};

}  // namespace mqspec::kit
