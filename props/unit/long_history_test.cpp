// Histories that no interval method covers, and that are too long or too wide to search.
#include <gtest/gtest.h>

#include "oracle/drivers/local/local_targets.hpp"
#include "oracle/format/trace/trace_writer.hpp"
#include "oracle/run/check_file.hpp"

namespace mqspec::oracle {
namespace {

struct Mix {
  std::string name;
  bool priorities = false;
  bool partitions = false;
  bool requeues = false;
  bool pushes = false;
  bool counts = false;
  bool timeouts = false;
  bool hides_partitions = false;
  Number steps = 1500;
  Number spread = 400;  ///< Of each interval, to either side. Steps are 100 apart.
  std::uint64_t seed = 1;
};

/// A run of the simulator, with each step's interval spread over others.
class BlurredRun {
 public:
  explicit BlurredRun(const Mix& mix) : mix_(mix) {
    const Declare declare{"q", 3, mix.partitions ? 4 : 1};
    text = step_json({declare, model_.apply(declare)}).line();
    for (const char* consumer : {"a", "b", "c"}) {
      const Consume consume{"q", consumer, 2};
      if (mix.pushes) text += step_json({consume, model_.apply(consume)}).line();
    }
    for (; now_ < 100 * mix.steps; now_ += 100) record(draw_command());
  }

  std::string text;

 private:
  Command draw_command() {
    if (!held_.empty() && held_.begin()->first < now_ && dice_.percent(40)) {
      const bool requeues = mix_.requeues && dice_.percent(25);
      return Settle{requeues ? Settlement::requeue : Settlement::ack, "q", held_.begin()->second};
    }
    if (mix_.counts && dice_.percent(5)) return Count{"q"};
    const bool is_filling = now_ / 20'000 % 2 == 0;
    if (dice_.percent(is_filling ? 60 : 30))
      return Publish{"q", std::to_string(now_), mix_.priorities ? dice_.between(0, 3) : 0};
    return Get{.queue = "q", .ack = !mix_.requeues};
  }

  void record(const Command& command) {
    Entry entry;
    entry.op = op_of(command);
    entry.step = {command, model_.apply(command)};
    Observation& seen = entry.step.observation;
    const std::vector<Push> pushes = std::exchange(seen.pushed, {});
    if (mix_.hides_partitions) {
      seen.partition.reset();
      if (seen.got) seen.got->partition.reset();
    }
    Number call = now_ - dice_.between(0, mix_.spread);
    const Number returned = now_ + dice_.between(0, mix_.spread);
    if (std::holds_alternative<Settle>(command)) {
      call = std::max(call, held_.extract(held_.begin()).key() + 1);
    } else if (mix_.timeouts && dice_.percent(1)) {
      seen = {.error = Error::timeout};
    }
    if (seen.got && mix_.requeues) held_.emplace(returned, seen.got->id);
    entry.call = call;
    entry.returned = returned;
    text += entry_json(entry).line();
    for (const Push& push : pushes) record(push);
  }

  void record(const Push& push) {
    Number& seen_at = last_push_to_[push.consumer];
    seen_at = std::max(seen_at + 1, now_ + dice_.between(0, mix_.spread));
    held_.emplace(seen_at, push.delivery.id);
    Entry entry;
    entry.op = Op::push;
    entry.step = {Advance{}, {.pushed = {push}}};
    entry.returned = seen_at;
    text += entry_json(entry).line();
  }

  const Mix& mix_;
  Simulator model_{{}, 1};
  Dice dice_{mix_.seed};
  Number now_ = 1000;
  std::multimap<Number, Name> held_;  // By when the client saw it.
  std::map<Name, Number> last_push_to_;
};

TEST(LongHistories, ThatAreLegalGetAPass) {
  for (const Mix& mix : {Mix{.name = "requeues", .priorities = true, .requeues = true},
                         Mix{.name = "round robin", .priorities = true, .partitions = true, .requeues = true},
                         Mix{.name = "pushes", .priorities = true, .requeues = true, .pushes = true},
                         Mix{.name = "counts", .priorities = true, .counts = true},
                         Mix{.name = "timeouts", .priorities = true, .requeues = true, .timeouts = true}}) {
    const Report report = check_input(Input::from_text("history", BlurredRun(mix).text),
                                      {.search_seconds = 600, .search_megabytes = 32});
    EXPECT_EQ(report.verdict, Verdict::conforms) << mix.name << ": " << report.reason;
  }
}

const std::vector<Mix> as_people_record_them{
    {.name = "requeues", .requeues = true},
    {.name = "pushes with counts", .pushes = true, .counts = true},
    {.name = "hidden round robin", .partitions = true, .hides_partitions = true}};

Verdict verdict_with_no_search(const std::string& text) {
  return check_input(Input::from_text("history", text), {.search_seconds = 600, .search_megabytes = 0})
      .verdict;
}

TEST(LongHistories, AsPeopleRecordThemNeedNoSearch) {
  for (Mix mix : as_people_record_them) {
    mix.steps = 10'000;
    EXPECT_EQ(verdict_with_no_search(BlurredRun(mix).text), Verdict::conforms) << mix.name;
  }
}

TEST(WideHistories, ThatAreLegalGetAPass) {
  for (Mix mix : as_people_record_them) {
    mix.steps = 160;
    mix.spread = 2400;
    for (mix.seed = 1; mix.seed <= 10; ++mix.seed)
      EXPECT_EQ(verdict_with_no_search(BlurredRun(mix).text), Verdict::conforms) << mix.name << mix.seed;
  }
}

std::string timed(const std::string& fields, int call, int returned) {
  return R"({"queue":"q","op":)" + fields + R"(,"call":)" + std::to_string(call) + R"(,"return":)" +
         std::to_string(returned) + "}\n";
}

/// The declaration, and 24 publishes that all overlap.
std::string burst(int partitions) {
  std::string text = timed(R"("declare","partitions":)" + std::to_string(partitions), 0, 1);
  for (int id = 0; id < 24; ++id) text += timed(R"("publish","id":)" + std::to_string(id), 10, 20);
  return text;
}

TEST(WideHistories, WhoseCountsFallWithoutADeliveryAreRefuted) {
  const auto verdict = [](const std::string& count) {
    return verdict_with_no_search(burst(1) + timed(R"("count","count":24)", 11, 12) +
                                  timed(R"("count","count":)" + count, 13, 14));
  };
  EXPECT_EQ(verdict("24"), Verdict::conforms);
  EXPECT_EQ(verdict("23"), Verdict::violates);
}

TEST(WideHistories, ThatOvertakeWithinATurnAreRefuted) {
  const auto verdict = [](int overtaker) {
    std::string text = burst(2);
    for (int id = 24; id < 28; ++id)
      text += timed(R"("publish","id":)" + std::to_string(id), 2 * id, (2 * id) + 1);
    for (int id = 0; id < 24; ++id) text += timed(R"("get","got":)" + std::to_string(id), 60, 70);
    return verdict_with_no_search(text + timed(R"("get","got":)" + std::to_string(overtaker), 80, 81));
  };
  EXPECT_EQ(verdict(25), Verdict::conforms);
  EXPECT_EQ(verdict(26), Verdict::violates);
}

TEST(LongHistories, WithAnImpossibleCountGetNone) {
  const std::string text = BlurredRun({.name = "counts", .counts = true}).text +
                           R"({"op":"count","queue":"q","count":900,"call":90000,"return":90500})";
  const Report report =
      check_input(Input::from_text("history", text), {.search_seconds = 2, .search_megabytes = 32});
  EXPECT_GT(report.steps, 1000U);
  EXPECT_TRUE(report.verdict == Verdict::undecided || report.verdict == Verdict::violates);
}

}  // namespace
}  // namespace mqspec::oracle
