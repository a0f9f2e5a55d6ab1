#include "props/faults/makers.hpp"

namespace mqspec::props {

std::vector<Fault> faults_of_batches_and_peeks() {
  return {
      in_commands<Get>("batch-one-too-many",
                       [](Get& get) {
                         if (get.max > 1) ++*get.max;
                       }),
      after("batch-reversed", [](Scene& scene) { std::ranges::reverse(scene.shown.batch); }),
      after("batch-loses-its-last",
            [](Scene& scene) {
              if (scene.shown.batch.size() > 2) scene.shown.batch.pop_back();
            }),
      before("peek-takes",
             [](Scene& scene) {
               if (const Peek* peek = scene.as<Peek>())
                 scene.command = Get{.queue = peek->queue, .max = peek->max};
             }),
      with_knob("peek-shows-held", [](Profile& profile) { profile.peek_shows = PeekShows::also_withheld; }),
  };
}

}  // namespace mqspec::props
