#include "mpi/io/pointer.h"

#include "base/option.h"
#include "mpi/coll/charge.h"
#include "mpi/core/error.h"
#include "mpi/core/meeting.h"
#include "mpi/io/leader.h"
#include "protocol/wire.h"

OPTION(update_time, .name = "storage/shared-pointer-time", .type = OPTION_REAL, .unit = UNIT_SECONDS, .preset = "1us",
       .help = "How long a rank holds a shared file pointer to read and move it. The preset is a round figure for a "
               "pointer kept in memory; one kept in a locked file takes about a millisecond.");

static void travel(Rank* from, Rank* to)
{
  Latch* arrived = latch_new(1);
  wire_send(from, to, sizeof(MPI_Offset), latch_count_down, arrived);
  latch_await_and_free(arrived, WAIT_BOUNDED);
}

MPI_Offset pointer_reserve(File* file, MPI_Offset etypes)
{
  SharedPointer* pointer = &file->body->shared_pointer;
  Rank* home = comm_peer(file->comm, 0)->rank;
  Latch* granted = latch_new(1);
  SimLockClaim* claim = NEW(SimLockClaim);
  *claim = (SimLockClaim){.mode = SIM_LOCK_EXCLUSIVE, .granted = latch_count_down, .data = granted};

  if (file->comm->rank != 0)
    travel(rank_current, home);
  sim_lock_request(&pointer->mutex, claim);
  latch_await_and_free(granted, WAIT_BOUNDED);
  MPI_Offset start = pointer->position;
  if (__builtin_add_overflow(start, etypes, &pointer->position))
    pointer->position = start; /* the access will be refused */
  wait_sleep(update_time.real);
  sim_lock_release(&pointer->mutex, claim);
  free(claim);
  if (file->comm->rank != 0)
    travel(home, rank_current);
  return start;
}

/* Turns each rank's amount into its start. */
static void place_in_order(File* file, const Meeting* meeting)
{
  MPI_Offset* entries = meeting_entry(meeting, 0);
  MPI_Offset total = 0;
  for (int rank = 0; rank < meeting->seats; rank++)
    total += entries[rank];
  MPI_Offset end = pointer_reserve(file, total) + total;
  for (int rank = meeting->seats - 1; rank >= 0; rank--)
    end = entries[rank] = end - entries[rank];
}

/* A scan gives the last rank the total. It moves the pointer, and tells the others where it was. */
int pointer_reserve_in_order(File* file, MPI_Offset etypes, MPI_Offset* start)
{
  Comm* comm = file->comm;
  int last = comm->group->size - 1;
  Meeting* meeting = meeting_join(comm, &etypes, sizeof etypes);
  int error = request_run(charge_scan(comm, sizeof etypes), NULL);
  if (!error && comm->rank == last)
    place_in_order(file, meeting);
  error = error ? error : request_run(charge_bcast(comm, last, sizeof etypes), NULL);
  *start = *(MPI_Offset*)meeting_entry(meeting, comm->rank);
  meeting_leave(meeting);
  return error;
}

static int move_pointer(File* file, MPI_Offset* position, MPI_Offset etypes, int whence)
{
  MPI_Offset base = whence == MPI_SEEK_CUR ? *position : 0;
  int error = file_check_random_access(file);
  if (error || (whence == MPI_SEEK_END && (error = view_find_end(file, &base))))
    return error;
  MPI_Offset target;
  if (__builtin_add_overflow(base, etypes, &target) || target < 0)
    return error_raise(MPI_ERR_ARG, "offset %lld from %lld lies outside the view", (long long)etypes, (long long)base);
  *position = target;
  return MPI_SUCCESS;
}

int file_seek(File* file, MPI_Offset etypes, int whence)
{
  return move_pointer(file, &file->position, etypes, whence);
}

int file_get_position(const File* file, MPI_Offset* etypes)
{
  *etypes = file->position;
  return file_check_random_access(file);
}

static int move_shared_pointer(LeaderStep* step)
{
  File* file = step->subject;
  return move_pointer(file, &file->body->shared_pointer.position, step->argument, (int)step->choice);
}

int file_seek_shared(File* file, MPI_Offset etypes, int whence)
{
  return leader_step_run(file->comm, &(LeaderStep){move_shared_pointer, file, .argument = etypes,
                                                   .argument_name = "offset or whence", .choice = whence});
}

int file_get_position_shared(File* file, MPI_Offset* etypes)
{
  *etypes = pointer_reserve(file, 0);
  return MPI_SUCCESS;
}
