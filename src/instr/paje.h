/* The Paje trace, streamed as the run goes. docs/traces.md describes what it holds. */
#pragma once

#include "instr/events.h"
#include "instr/resources.h"
#include "runtime/run.h"

/* False, with nothing done, unless a trace was asked for. */
bool paje_begin(void);
/* Ends the links that are still open, the ranks and the file. */
void paje_end(void);
const char* paje_path(void);
bool paje_shows_resources(void);

void paje_rank_began(const Rank* rank);
void paje_state_began(const Rank* rank, StateType* type, int64_t bytes, const void* site);
void paje_state_ended(const Rank* rank);
bool paje_shows_activity(RankActivity activity);
/* The rank's current state could not have ended before `partner` came, at that time. */
void paje_late_partner(const Rank* rank, const Rank* partner, double came);

/* NULL if the trace leaves that kind out. */
TraceLink* paje_link_began(LinkKind kind, const Rank* from, const Rank* to, int64_t bytes);
void paje_link_ended(TraceLink* link);
void paje_resource_carried(const Resource* resource);
