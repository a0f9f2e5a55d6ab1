#include "props/faults/makers.hpp"

namespace mqspec::props {

std::vector<Fault> faults_of_delays() {
  return {
      in_commands<Publish>("delay-ignored", [](Publish& publish) { publish.delay_ms.reset(); }),
      in_commands<Publish>("zero-delay-is-the-queues",
                           [](Publish& publish) {
                             if (publish.delay_ms == 0) publish.delay_ms.reset();
                           }),
      in_commands<Settle>("requeue-delay-ignored", [](Settle& settle) { settle.delay_ms.reset(); }),
      loses_priority_on("delay-loses-priority", Rule::delay_wait),
      in_backlog("delayed-keeps-its-place",
                 [](const Queue&, Message& message) { message.place.position = message.arrival; }),
      after("count-includes-delayed",
            [](Scene& scene) {
              if (scene.as<Count>() != nullptr && scene.shown.count)
                *scene.shown.count += std::ssize(scene.queue()->delayed);
            }),
      before("delayed-blocks-the-queue",
             [](Scene& scene) {
               scene.is_swallowed =
                   scene.as<Get>() != nullptr && scene.queue() != nullptr && !scene.queue()->delayed.empty();
             }),
  };
}

}  // namespace mqspec::props
