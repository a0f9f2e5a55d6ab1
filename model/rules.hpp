// The model's table of contents. FIFO and priority queues need only the first five topics.
#pragma once

#include "model/turn.hpp"

namespace mqspec::model {

// step.cpp: runs one command, and all that follows from it.
void step(Turn& turn, const Command& command);
void come_to_rest(Turn& turn);
Queue* find_queue(Turn& turn, const Name& name, Refusals& refusals);

// declare.cpp
void apply(Turn& turn, const Declare& command);
void apply(Turn& turn, const Exchange& command);
void apply(Turn& turn, const Bind& command);

// publish.cpp
void apply(Turn& turn, const Publish& command);
Placed admit(Turn& turn, Queue& queue, Message message);

// order.cpp
Number rank_of(const Profile& profile, const Queue& queue, Priority priority);
Place first_place(const Profile& profile, const Queue& queue, const Message& message, Home home);
Place place_on_return(const Profile& profile, const Queue& queue, const Message& message, ReturnTo where,
                      Number position);
/// Who asks for a message. Null stands for the broker itself, which passes over nothing.
using Asker = const Name*;
/// The first message at each place that `home` may serve now.
std::vector<const Message*> heads_of(const Turn& turn, const Queue& queue, Home home, Asker asker);
/// Every message that `home` may serve now: the heads, and those that tie with them.
std::vector<const Message*> next_in(const Turn& turn, const Queue& queue, Home home, Asker asker);
Message take_in_order(Turn& turn, Queue& queue, const Message& message);

// deliver.cpp
void apply(Turn& turn, const Get& command);
void apply(Turn& turn, const Consume& command);
const Subscription* subscription_of(const State& state, const Name& consumer);
enum class Credit : std::uint8_t { none, unspecified, some };
Credit credit_of(const Profile& profile, const Subscription& subscription);
Delivery delivery_of(const Message& message);
bool push_one(Turn& turn, Queue& queue);

// settle.cpp
void apply(Turn& turn, const Settle& command);
void apply(Turn& turn, const Cancel& command);
void apply(Turn& turn, const Close& command);
void give_back(Turn& turn, Queue& queue, const Copy& copy, Rule rule, Number batch = 0);

// backlog.cpp: count, purge, and the bookkeeping that moves a message between ready, held and gone.
void apply(Turn& turn, const Count& command);
void apply(Turn& turn, const Purge& command);
void make_ready(Turn& turn, Queue& queue, Message message);
Message take_ready(Turn& turn, Queue& queue, const Ticket& ticket);
void hold(Turn& turn, Queue& queue, Held held);
Message release(Turn& turn, Queue& queue, const Copy& copy);
void discard(Turn& turn, Queue& queue, const Message& message, Rule rule);
void add_bytes(Queue& queue, Home home, Number bytes);
Backlog::const_iterator start_of(const Queue& queue, Home home);
std::vector<Home> occupied_homes(const Queue& queue);

// partitions.cpp
void apply(Turn& turn, const Fail& command);
void apply(Turn& turn, const Recover& command);
Placed place_in_partition(Turn& turn, Queue& queue, const Message& message);
Number bytes_in(const Queue& queue, Home home);

// length.cpp
bool is_over_length_limit(Turn& turn, const Queue& queue, const Message& newcomer);
void drop_heads_before_pushes(Turn& turn, Queue& queue);
void enforce_length(Turn& turn, Queue& queue);

// dead_letters.cpp
void kill(Turn& turn, Queue& queue, Message message, Rule rule, Number batch = 0);
bool is_exhausted(const Profile& profile, const Queue& queue, const Message& message);
bool comes_from(const Queue& queue, const Message& message, const Name& origin);
bool forward_dead_letter(Turn& turn);
std::set<Name> choose_overtaken_copies(Turn& turn, const std::set<Name>& reached, const Message& message);

// time.cpp
void apply(Turn& turn, const Advance& command);
std::optional<Deadline> expiry_of(const Queue& queue, const Message& message);
std::optional<Deadline> lease_of(const Queue& queue, const Held& held);
bool has_expired(const State& state, const Message& message);
bool expired_while_held(Turn& turn, const Message& message);
void notice_expiry(Turn& turn, Queue& queue);
bool fire_deadline(Turn& turn);

// sessions.cpp
bool is_locked_against(const Queue& queue, const Message& message, const Name& consumer);
void lock_session(Queue& queue, const Held& held);
void unlock_session(Queue& queue, const Message& message);

// restart.cpp
void apply(Turn& turn, const Restart& command);
void remember_for_crash(const Profile& profile, Queue& queue, const Message& message);

}  // namespace mqspec::model
