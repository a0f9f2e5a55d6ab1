#include "props/faults/makers.hpp"

namespace mqspec::props {

std::vector<Fault> faults_of_leases() {
  return {
      before("extend-does-nothing",
             [](Scene& scene) {
               const Extend* extend = scene.as<Extend>();
               if (extend == nullptr || scene.queue() == nullptr) return;
               machine::for_each_copy(scene.queue()->held, &extend->id,
                                      [&](const auto&, const auto&) { scene.is_swallowed = true; });
             }),
      before("extend-adds-to-the-lease",
             [](Scene& scene) {
               Extend* extend = scene.as<Extend>();
               if (extend == nullptr || scene.queue() == nullptr) return;
               machine::for_each_copy(scene.queue()->held, &extend->id,
                                      [&](const auto&, const machine::Held& held) {
                                        if (held.lease)
                                          extend->lease_ms += held.lease->ends_ms - scene.state.now_ms;
                                      });
             }),
      in_commands<Get>("own-lease-ignored", [](Get& get) { get.lease_ms.reset(); }),
  };
}

}  // namespace mqspec::props
