#include "mpi/core/meeting.h"

#include "base/log.h"
#include "base/map.h"

#include <string.h>

/* Those that still wait for someone. */
static Map comm_meetings, named_meetings;

static Meeting* join(Map* open, uint64_t key, uint64_t subkey, int seat, int seats, const void* entry, size_t size)
{
  Meeting* meeting = map_get(open, key, subkey);
  if (!meeting) {
    meeting = NEW(Meeting);
    *meeting = (Meeting){.seats = seats, .entry_size = size, .entries = memory_zeroed(seats, size)};
    map_put(open, key, subkey, meeting);
  }
  if (meeting->seats != seats || meeting->entry_size != size)
    log_fatal("rank %d: the ranks of a communicator disagree on which collective call comes next", rank_current->id);
  if (size)
    memcpy(meeting_entry(meeting, seat), entry, size);
  if (++meeting->arrived == seats)
    map_remove(open, key, subkey);
  return meeting;
}

Meeting* meeting_join(Comm* comm, const void* entry, size_t entry_size)
{
  return join(&comm_meetings, comm->body->context, comm->meetings++, comm_seat(comm), comm_seat_count(comm), entry,
              entry_size);
}

Meeting* meeting_join_named(uint64_t key, uint64_t subkey, int seat, int seats, const void* entry, size_t entry_size)
{
  return join(&named_meetings, key, subkey, seat, seats, entry, entry_size);
}

void meeting_leave(Meeting* meeting)
{
  if (++meeting->departed < meeting->seats)
    return;
  if (meeting->release_result)
    meeting->release_result(meeting->result);
  free(meeting->entries);
  free(meeting);
}
