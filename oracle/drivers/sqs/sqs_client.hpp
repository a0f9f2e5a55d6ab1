// Commands as SQS actions.
#pragma once

#include <set>

#include "oracle/drivers/sqs/sequence_numbers.hpp"
#include "oracle/drivers/sqs/service.hpp"

namespace mqspec::oracle {

class SqsClient {
 public:
  SqsClient(const Endpoint& endpoint, Milliseconds timeout, bool fifo)
      : service_(endpoint, timeout), fifo_(fifo) {}

  /// What SQS has no way to say is not sent, rather than answered here on its behalf.
  [[nodiscard]] bool can_send(const Command& command) const;
  Observation apply(const Command& command);
  void make_the_next_get_a_long_poll() { polls_long_ = true; }
  void delete_queues();

  Service& service() { return service_; }
  [[nodiscard]] const Service& service() const { return service_; }

 private:
  struct Queue {
    std::string url{};
    Clock::time_point made_at{};
    bool has_redrive = false;
    bool was_purged = false;
    SequenceNumbers sequences{};
    std::map<Name, std::vector<std::string>> handles{};  ///< For each id, those of its deliveries so far.
  };

  void run(const Declare& command, Observation& seen);
  void run(const Publish& command, Observation& seen);
  void run(const Get& command, Observation& seen);
  void run(const Settle& command, Observation& seen);
  void run(const Extend& command, Observation& seen);
  void run(const Count& command, Observation& seen);
  void run(const Purge& command, Observation& seen);
  void run(const auto& /*command*/, Observation& seen) { seen.error = Error::adapter; }

  [[nodiscard]] std::string full_name(const Name& queue) const { return fifo_ ? queue + ".fifo" : queue; }
  [[nodiscard]] const std::string* handle_for(const Name& queue, const Name& id,
                                              std::optional<Number> delivery) const;
  simdjson::dom::element call_on(const Name& queue, std::string_view action, JsonWriter request);
  std::string attribute_of(const Name& queue, std::string_view attribute);
  Delivery delivery_in(const Name& queue, simdjson::dom::element message);

  Service service_;
  bool fifo_;
  bool polls_long_ = false;
  std::map<Name, Queue> queues_;
  std::set<Name> asked_for_;  // A creation that timed out may still take effect.
};

}  // namespace mqspec::oracle
