#include "unit/catch.hpp"

#include <algorithm>
#include <list>
#include <random>

extern "C" {
#include "mpi/p2p/queue.h"
}

namespace {

Envelope draw_envelope(std::mt19937& random, bool wild)
{
  Envelope envelope{random() % 2, static_cast<int>(random() % 12), static_cast<int>(random() % 12)};
  if (wild && random() % 5 == 0)
    envelope.source = MPI_ANY_SOURCE;
  if (wild && random() % 5 == 0)
    envelope.tag = MPI_ANY_TAG;
  return envelope;
}

} // namespace

TEST_CASE("A queue finds what a walk from its oldest entry finds, as it grows deep and drains")
{
  const bool holds_receives = GENERATE(true, false);
  std::mt19937 random(7);
  std::list<QueueEntry> entries;
  Queue queue{};
  int indexed_searches = 0;
  for (int step = 0; step < 30000 || !entries.empty(); step++) {
    if (step < 30000 && step / 1000 % 5 == 0 && random() % 2 == 0) {
      entries.emplace_back().envelope = draw_envelope(random, holds_receives);
      queue_append(&queue, &entries.back());
      continue;
    }
    Envelope wanted = draw_envelope(random, !holds_receives);
    auto expected = std::find_if(entries.begin(), entries.end(), [&](const QueueEntry& entry) {
      return holds_receives ? envelope_matches(&entry.envelope, &wanted) : envelope_matches(&wanted, &entry.envelope);
    });
    QueueEntry* found = holds_receives ? queue_find_receive(&queue, &wanted) : queue_find_message(&queue, &wanted);
    REQUIRE(found == (expected == entries.end() ? nullptr : &*expected));
    indexed_searches += queue.index != nullptr;
    if (found) {
      queue_remove(&queue, found);
      entries.erase(expected);
    }
  }
  CHECK(indexed_searches > 1000);
  CHECK(queue.index == nullptr);
}
