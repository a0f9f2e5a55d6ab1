// Faults that need a large, long or unusual value.
#include "oracle/generate/texts.hpp"
#include "props/faults/makers.hpp"

namespace mqspec::props {
namespace {

Fault needing(Depth depth, Fault fault) {
  fault.depth = depth;
  return fault;
}

Fault in_texts(std::string_view name, oracle::Text kind, const std::function<void(std::string&)>& edit) {
  return before(name, [=](Scene& scene) {
    oracle::for_each_text(scene.command,
                          [&](oracle::Text its_kind, const FieldText& about, std::string& text) {
                            if (its_kind == kind && about.role != Role::consumer) edit(text);
                          });
  });
}

Fault loses_a_publish(std::string_view name, const std::function<bool(const Queue&)>& when) {
  return before(name, [=](Scene& scene) {
    scene.is_swallowed = scene.as<Publish>() != nullptr && scene.queue() != nullptr && when(*scene.queue());
  });
}

void wrap(std::optional<Number>& number, Number modulus) {
  if (number > modulus) *number %= modulus;
}

std::vector<Fault> faults_of_values() {
  using oracle::Text;
  return {
      in_texts("ids-cut-at-64-bytes", Text::id,
               [](std::string& id) {
                 if (oracle::is_ascii(id)) id.resize(std::min<std::size_t>(id.size(), 64));
               }),
      in_texts("ids-lose-accents", Text::id,
               [](std::string& id) {
                 std::ranges::replace_if(
                     id, [](char byte) { return static_cast<unsigned char>(byte) >= 0x80U; }, '?');
               }),
      in_texts("queue-names-cut-at-128-bytes", Text::name,
               [](std::string& name) { name.resize(std::min<std::size_t>(name.size(), 128)); }),
      in_texts("bodies-cut-at-16-kib", Text::body,
               [](std::string& body) {
                 if (oracle::is_ascii(body)) body.resize(std::min<std::size_t>(body.size(), 16'384));
               }),
      before("settle-matches-by-prefix",
             [](Scene& scene) {
               Settle* settle = scene.as<Settle>();
               if (settle == nullptr || scene.queue() == nullptr) return;
               for (const auto& [copy, held] : scene.queue()->held) {
                 if (copy.first.starts_with(settle->id)) settle->id = copy.first;
               }
             }),
      in_commands<Consume>("prefetch-in-one-byte", [](Consume& consume) { wrap(consume.prefetch, 256); }),
      in_commands<Declare>("max-length-in-16-bits",
                           [](Declare& declare) { wrap(declare.max_length, 65'535); }),
      in_commands<Publish>("ttl-in-16-bits", [](Publish& publish) { wrap(publish.ttl_ms, 65'535); }),
  };
}

std::vector<Fault> faults_of_size() {
  return {
      needing(Depth::large, before("subscribers-beyond-32-ignored",
                                   [](Scene& scene) {
                                     scene.is_swallowed = scene.as<Consume>() != nullptr &&
                                                          scene.queue() != nullptr &&
                                                          scene.queue()->subscribers.size() >= 32;
                                   })),
      needing(Depth::large, before("bindings-beyond-32-ignored",
                                   [](Scene& scene) {
                                     const Bind* bind = scene.as<Bind>();
                                     scene.is_swallowed =
                                         bind != nullptr && scene.queue() != nullptr &&
                                         scene.state.exchanges.contains(bind->exchange) &&
                                         std::ranges::any_of(
                                             scene.state.exchanges.at(bind->exchange).queues_by_key,
                                             [](const auto& bound) { return bound.second.size() >= 32; });
                                   })),
      needing(Depth::large, in_deliveries("delivery-count-in-7-bits",
                                          [](Delivery& delivery) { wrap(delivery.delivery_count, 127); })),
      needing(Depth::deep, loses_a_publish("backlog-beyond-8192-lost",
                                           [](const Queue& queue) { return queue.ready.size() >= 8192; })),
      needing(Depth::deep, before("gets-stop-at-2048-held",
                                  [](Scene& scene) {
                                    scene.is_swallowed = scene.as<Get>() != nullptr &&
                                                         scene.queue() != nullptr &&
                                                         scene.queue()->held.size() >= 2048;
                                  })),
      needing(Depth::deep, after("arrival-numbers-in-16-bits",
                                 [](Scene& scene) {
                                   if (scene.as<Publish>() == nullptr ||
                                       scene.state.positions_given / 256 != 256)
                                     return;
                                   scene.edit_ready([](const Queue&, Message& message) {
                                     message.place.position %= 65'536;
                                   });
                                 })),
  };
}

}  // namespace

std::vector<Fault> faults_of_depth() {
  std::vector<Fault> faults = faults_of_values();
  std::ranges::move(faults_of_size(), std::back_inserter(faults));
  return faults;
}

}  // namespace mqspec::props
