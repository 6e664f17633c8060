/* In a run of many ranks, the state that a message's callback reads has long left the caches, and each part of it is
 * found through another. So a receiver says ahead where that state lies, and it is fetched while earlier transfers of
 * the same instant arrive. This changes nothing but the speed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Up to 448 bytes to be fetched: their cache line, with the number of lines in its low bits. They are never read, so it
 * may be stale. */
typedef uintptr_t ExpectedPlace;

static inline ExpectedPlace expected_place(const void* start, size_t size)
{
  return ((uintptr_t)start & ~(uintptr_t)63) | (((uintptr_t)start % 64 + size + 63) / 64 & 7);
}

enum { EXPECTED_PLACES = 7, PLACES_FOR_SENDERS = 4 };

typedef struct Expectation {
  ExpectedPlace places[EXPECTED_PLACES]; /* first those that a sender to it reads too */
  int partner;                           /* the receiver that it will send to after the next transfer, plus 1; or 0 */
} Expectation;

/* For the caller to fill in. It holds for the next transfers to that `receiver` (see SimTransfer). */
Expectation* expectation_of(int receiver);

/* Inside the flow engine: the three steps of fetching. */
void expectation_prefetch(int receiver);
void expectation_prefetch_places(int receiver);
void expectation_prefetch_partner(int receiver);
