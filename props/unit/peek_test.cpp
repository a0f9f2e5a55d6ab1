// Every answer that the model can give to a peek.
#include <gtest/gtest.h>

#include <set>

#include "model/machine/choice_paths.hpp"
#include "mqspec/model.hpp"

namespace mqspec {
namespace {

std::set<std::string> answers_to_a_peek(const Profile& profile) {
  std::set<std::string> answers;
  machine::ChoicePaths paths;
  const Choose choose = [&](std::size_t options) { return paths.pick(options); };
  do {
    State state = step(profile, {}, Declare{"q"}, choose).state;
    for (const char* id : {"A", "B"})
      state = step(profile, state, Publish{.queue = "q", .id = id, .session = "s"}, choose).state;
    std::string ids;
    for (const Delivery& shown : step(profile, state, Peek{.queue = "q", .max = 3}, choose).observation.batch)
      ids += shown.id;
    answers.insert(ids);
  } while (paths.advance());
  return answers;
}

TEST(Peeks, ShowAMessageOnceEvenIfItWasShownOutOfTurn) {
  for (const Order order : {Order::fifo, Order::unspecified}) {
    Profile profile{.order = order};
    profile.peek_shows = PeekShows::unspecified;
    EXPECT_EQ(answers_to_a_peek(profile), (std::set<std::string>{"", "A", "AB", "B", "BA"}));
  }
}

}  // namespace
}  // namespace mqspec
