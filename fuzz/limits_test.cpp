#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "mqspec/fuzz.hpp"
#include "oracle/drivers/local/local_targets.hpp"

namespace mqspec {
namespace {

class RefusesLongIds final : public Target {
 public:
  explicit RefusesLongIds(std::optional<Limits> stated) : stated_(stated) {}
  Capabilities capabilities() override {
    return {.ops = {"declare", "publish", "get", "ack"}, .limits = stated_};
  }
  void reset() override { engine_.reset(); }
  Observation apply(const Command& command) override {
    const auto* publish = std::get_if<Publish>(&command);
    if (publish == nullptr || publish->id.size() <= 40) return engine_.apply(command);
    return {.error = Error::invalid};
  }

 private:
  std::optional<Limits> stated_;
  oracle::EngineTarget engine_{Profile()};
};

void fuzz_a_little(std::optional<Limits> stated) {
  RefusesLongIds target(stated);
  std::vector<std::uint8_t> bytes(1000);
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::ranges::generate(bytes, std::mt19937(seed));
    fuzz_one(target, bytes);
  }
}

TEST(Fuzzing, ALongIdMayBeRefusedUnlessTheStatedLimitsAllowIt) {
  fuzz_a_little(std::nullopt);
  EXPECT_DEATH(fuzz_a_little(Limits()), "violates");
}

}  // namespace
}  // namespace mqspec
