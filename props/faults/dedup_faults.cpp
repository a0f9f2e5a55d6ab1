#include "props/faults/makers.hpp"

namespace mqspec::props {

std::vector<Fault> faults_of_deduplication() {
  return {
      before("dedup-forgotten-once-settled",
             [](Scene& scene) {
               Queue* queue = scene.queue();
               if (queue != nullptr && queue->ready.empty() && queue->held.empty())
                 queue->dedup_ends_ms.clear();
             }),
      in_commands<Declare>("dedup-never-ends",
                           [](Declare& declare) {
                             if (declare.dedup_ms > 0) declare.dedup_ms = 1'000'000'000;
                           }),
      in_commands<Publish>("dedup-ids-all-alike",
                           [](Publish& publish) {
                             if (publish.dedup) publish.dedup = "d";
                           }),
  };
}

}  // namespace mqspec::props
