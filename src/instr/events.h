/* Plain events in: what ranks do and what passes between them. The trace and the summary are made from these. */
#pragma once

#include "runtime/rank.h"

#include <stdint.h>

typedef enum Category {
  CATEGORY_COMPUTING,
  CATEGORY_MESSAGES,
  CATEGORY_COLLECTIVES,
  CATEGORY_ONE_SIDED,
  CATEGORY_IO,
  CATEGORY_OTHER,
  CATEGORY_COUNT
} Category;

/* Something that a rank can be doing. Define one statically, with a name and a category. */
typedef struct StateType {
  const char* name;
  Category category;
  int number; /* given on first use, from 1 */
} StateType;

/* States nest. `site` is the address in user code that the call will return to, or NULL. */
void instr_state_begin(Rank* rank, StateType* type, int64_t bytes, const void* site);
void instr_state_end(Rank* rank);

typedef enum LinkKind {
  LINK_MESSAGE,
  LINK_INTERNAL, /* a message inside a collective call */
  LINK_ONE_SIDED
} LinkKind;

/* Data leaves one rank for another. Pass the result to instr_link_end when it has arrived. */
typedef struct TraceLink TraceLink;
TraceLink* instr_link_begin(LinkKind kind, const Rank* from, const Rank* to, int64_t bytes);
void instr_link_end(TraceLink* link);

/* What the rank waits for has only now been started by its partner, so its call has lost the time up to here. */
void instr_partner_came(const Rank* rank);
