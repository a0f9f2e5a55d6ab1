#include "oracle/cli/drivers.hpp"

namespace mqspec::cli {

std::span<const Driver> all_drivers() {
  static constexpr std::array drivers{
      Driver{.flag = "--amqp",
             .purpose = "An AMQP 0-9-1 broker. The password may come from MQSPEC_AMQP_PASSWORD",
             .queue_types = {"classic", "quorum"},
             .can_restart = true,
#ifdef MQSPEC_AMQP
             .make = oracle::make_amqp_target,
#endif
             .build_option = "MQSPEC_AMQP"},
      Driver{.flag = "--amqp10",
             .purpose = "An AMQP 1.0 broker, with the same URL and password",
             .queue_types = {"classic", "quorum"},
             .takes_an_existing_queue = true,
#ifdef MQSPEC_AMQP10
             .make = oracle::make_amqp10_target,
#endif
             .build_option = "MQSPEC_AMQP10"},
      Driver{.flag = "--sqs",
             .purpose = "An SQS endpoint. The keys come from AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
             .queue_types = {"standard", "fifo"},
#ifdef MQSPEC_SQS
             .make = oracle::make_sqs_target,
#endif
             .build_option = "MQSPEC_SQS"}};
  return drivers;
}

}  // namespace mqspec::cli
