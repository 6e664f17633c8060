/* In a run of many ranks, the state that a message's callback reads has long left the caches, and each part of it is
 * found through another. So a receiver says ahead where that state lies, and it is fetched while earlier transfers of
 * the same instant arrive. This changes nothing but the speed. */
#pragma once

enum { EXPECTED_PLACES = 9 };

/* Two cache lines are fetched from each place. It is never read, so it may be stale. */
typedef struct Expectation {
  const void* places[EXPECTED_PLACES];
} Expectation;

/* For the caller to fill in. It holds for the next transfers to that `receiver` (see SimTransfer). */
Expectation* expectation_of(int receiver);

/* Inside the flow engine: the two steps of fetching. */
void expectation_prefetch(int receiver);
void expectation_prefetch_places(int receiver);
