// Faults behind one value that nothing suggests. Only a fuzzer that sees comparisons finds them.
#include "props/faults/makers.hpp"

namespace mqspec::props {

std::vector<Fault> magic_faults() {
  return {
      in_commands<Publish>("priority-173-is-0",
                           [](Publish& publish) {
                             if (publish.priority == 173) publish.priority = 0;
                           }),
      before("size-48879-is-lost",
             [](Scene& scene) {
               const Publish* publish = scene.as<Publish>();
               scene.is_swallowed = publish != nullptr && publish->size == 48879;
             }),
      in_commands<Publish>("ttl-31337-is-0",
                           [](Publish& publish) {
                             if (publish.ttl_ms == 31337) publish.ttl_ms = 0;
                           }),
      in_commands<Consume>("prefetch-4242-is-1",
                           [](Consume& consume) {
                             if (consume.prefetch == 4242) consume.prefetch = 1;
                           }),
      in_commands<Publish>("body-PING-is-answered",
                           [](Publish& publish) {
                             if (publish.body == "PING") publish.body = "PONG";
                           }),
  };
}

}  // namespace mqspec::props
