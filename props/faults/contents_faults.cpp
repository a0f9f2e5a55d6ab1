#include "props/faults/makers.hpp"

namespace mqspec::props {

std::vector<Fault> faults_of_contents() {
  return {
      in_deliveries("sequence-through-a-double",
                    [](Delivery& delivery) {
                      delivery.sequence = static_cast<std::uint64_t>(
                          static_cast<double>(delivery.sequence.value_or(0) + (std::uint64_t{1} << 60)));
                    }),
      in_deliveries("sequence-changes-on-return",
                    [](Delivery& delivery) {
                      delivery.sequence = (1000 * delivery.sequence.value_or(0)) +
                                          static_cast<std::uint64_t>(delivery.delivery_count.value_or(0));
                    }),
      in_deliveries("body-trimmed",
                    [](Delivery& delivery) {
                      if (delivery.body && delivery.body->ends_with(' ')) delivery.body->pop_back();
                    }),
      in_deliveries("dead-letter-loses-its-body",
                    [](Delivery& delivery) {
                      if (delivery.body && delivery.origin) delivery.body->clear();
                    }),
  };
}

}  // namespace mqspec::props
