// The engine and the model as targets.
#pragma once

#include "impl/scope.hpp"
#include "mqspec/engine.hpp"
#include "oracle/format/trace/capabilities.hpp"
#include "oracle/run/simulator.hpp"

namespace mqspec::oracle {

class EngineTarget : public Target {
 public:
  explicit EngineTarget(Profile profile) : profile_(std::move(profile)), engine_(profile_) {
    engine_.show_sequences();
  }

  Capabilities capabilities() override {
    return capabilities_of("the built-in engine", impl::handled_features());
  }
  void reset() override {
    engine_ = Engine(profile_);
    engine_.show_sequences();
  }
  Observation apply(const Command& command) override { return engine_.apply(command); }

 private:
  Profile profile_;
  Engine engine_;
};

}  // namespace mqspec::oracle
