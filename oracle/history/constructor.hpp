// Builds one likely order of a part's operations. It is only a guess, but the model checks every step of it.
#pragma once

#include "oracle/history/agenda.hpp"

namespace mqspec::oracle {

/// Whatever takes from a queue happens as early as it can, and whatever adds to it as late as it must, unless
/// the operation has been given a moment of its own.
class Constructor {
 public:
  struct Progress {
    Judge judge;
    std::size_t returns_passed = 0;
    Index calls_passed = 0;
    std::size_t done = 0;
    std::vector<Index> pending{};
    std::vector<Index> unanswered_gets{};
  };

  Constructor(const Profile& profile, const Part& part, Number slack_ms, const Budget& budget);

  [[nodiscard]] const Agenda& agenda() const { return agenda_; }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] bool is_finished() const { return progress_.returns_passed == agenda_.by_return().size(); }

  /// After false, only `go_back_to` makes it usable again.
  bool pass_next_return();
  void go_back_to(const Progress& earlier);
  /// 0 takes the moment away.
  void set_moment(Index index, Rank moment) { moments_[index] = moment; }

 private:
  [[nodiscard]] const Operation& at(Index index) const { return agenda_.at(index); }
  [[nodiscard]] const model::State& state() const { return progress_.judge.state(); }

  // constructor.cpp: what is done because it can be.
  [[nodiscard]] bool must_stop();
  void begin(Index index);
  [[nodiscard]] const model::Subscription* subscription_for(Index push) const;
  [[nodiscard]] const model::Queue* queue_for(Index index) const;
  [[nodiscard]] bool has_credit(Index delivery) const;
  static const model::Held* find_held(const model::Queue& queue, const Name& id);
  [[nodiscard]] const model::Message* head_before(const model::Queue& queue, const Name& id) const;
  [[nodiscard]] bool is_possible_and_harmless(Index index) const;
  [[nodiscard]] Index find_harmless_step() const;
  void take_what_can_be_taken();
  bool apply(Index index, const Step& step);

  // forcing.cpp: what is done because it must be.
  bool force(Index index);
  bool force_a_pending(const std::function<bool(Index)>& suits);
  bool prepare(Index index);
  bool remove_head(const model::Queue& queue, const model::Message& head);
  bool prepare_delivery(Index index, const model::Queue& queue);
  bool find_credit(Index push, const model::Queue& queue);
  bool prepare_arrival(Index index, const model::Queue& queue);
  [[nodiscard]] Index find_overtaken(Index index, model::Place place, const model::Queue& queue) const;
  void let_sooner_leavers_go_first(Index index, const model::Queue& queue);
  [[nodiscard]] bool suits_the_turn(Index index, const model::Queue& queue) const;

  const Profile& profile_;
  const Budget& budget_;
  Agenda agenda_;
  Progress progress_;
  std::vector<Rank> moments_;
  std::vector<Index> forcing_;
  std::size_t forces_left_ = 0;
  Rank now_ = 0;
  bool has_failed_ = false;
};

}  // namespace mqspec::oracle
