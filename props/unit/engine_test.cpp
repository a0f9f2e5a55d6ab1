// What the differential test cannot see.
#include <gtest/gtest.h>

#include "mqspec/engine.hpp"
#include "mqspec/model.hpp"
#include "mqspec/partitioned_queue.hpp"

namespace mqspec {
namespace {

TEST(Engine, CoversTheseProfilesAndRefusesTheRest) {
  std::vector<Name> covered;
  for (const Profile& profile : built_in_profiles()) {
    if (Engine::covers(profile)) covered.push_back(profile.name);
  }
  EXPECT_EQ(covered,
            (std::vector<Name>{"reference", "rabbitmq", "rabbitmq-3.10", "apsaramq", "service-bus-classic",
                               "service-bus", "sqs-standard", "sqs-fifo", "minimal"}));
  EXPECT_THROW(Engine(*find_profile("beanstalkd")), std::invalid_argument);
}

// An absent observation is never checked, so a silent engine would pass everything.
TEST(Engine, ShowsEveryObservation) {
  Engine engine;
  EXPECT_EQ(engine.apply(Declare{.queue = "q", .partitions = 2, .max_bytes = 9, .dead_letter = "q"}).capacity,
            18);
  EXPECT_EQ(engine.apply(Publish{"q", "A", 7}).partition, 0);
  EXPECT_EQ(engine.apply(Count{"q"}).count, 1);
  EXPECT_EQ(engine.apply(Get{"q"}).got, (Delivery{"A", 7, false, 0, 1}));
  engine.apply(Settle{Settlement::reject, "q", "A"});
  EXPECT_EQ(engine.apply(Consume{"q", "c"}).pushed, (std::vector<Push>{{"c", {"A", 7, false, 1, 1, "q"}}}));
  EXPECT_EQ(engine.apply(Purge{"q"}).count, 0);
}

TEST(Model, StatesAreValuesAndShowEveryObservation) {
  const Choose last = [](std::size_t options) { return options - 1; };
  const State declared = step({}, {}, Declare{.queue = "q", .partitions = 4}, last).state;
  const Transition published = step({}, declared, Publish{.queue = "q", .id = "A", .key = "k"}, last);
  EXPECT_EQ(published.observation.partition, 3);
  EXPECT_NE(published.state, declared);
  EXPECT_EQ(step({}, declared, Count{"q"}, last).state, declared);
  EXPECT_EQ(step({}, published.state, Get{"q"}, last).observation.got,
            (Delivery{"A", Priority(), false, 3, 1}));
}

TEST(Containers, RefuseImpossibleShapes) {
  EXPECT_THROW(BucketQueue<int>(0), std::invalid_argument);
  EXPECT_THROW(BucketQueue<int>(257), std::invalid_argument);
  EXPECT_THROW(PartitionedQueue<int>(0), std::invalid_argument);
  EXPECT_THROW(PartitionedQueue<int>(1025), std::invalid_argument);
  EXPECT_EQ(PartitionedQueue<int>(1024, 256).partitions(), 1024U);
}

TEST(Containers, CountWhatIsHeld) {
  WorkQueue<int> queue;
  queue.push(0, 1);
  queue.push(0, 2);
  const Receipt first = queue.take();
  const Receipt second = queue.take();
  EXPECT_EQ(queue.held(), 2U);
  queue.requeue(first);
  queue.settle(second);
  EXPECT_EQ(std::pair(queue.held(), queue.size()), std::pair(std::size_t{0}, std::size_t{1}));
}

}  // namespace
}  // namespace mqspec
