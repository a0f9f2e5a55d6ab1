// The containers alone, on one thread. It builds quickly, since it needs nothing else.
#include <gtest/gtest.h>

#include "mqspec/concurrent_queue.hpp"
#include "mqspec/partitioned_queue.hpp"
#include "props/comparisons/comparisons.hpp"

namespace mqspec {
namespace {

TEST(Containers, AgreeWithSortedSets) {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    oracle::Dice dice(seed);
    ASSERT_EQ(props::compare_containers(dice, 3 * seed), "") << "seed " << seed;
  }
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
