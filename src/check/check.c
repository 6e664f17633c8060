/* The checker, smpirun -check. This file turns it on, and hands each event of mpi/core/observer.h to its part. */
#include "base/option.h"
#include "check/collectives.h"
#include "check/files.h"
#include "check/leftovers.h"
#include "check/messages.h"
#include "check/operation.h"
#include "check/partitions.h"
#include "check/program/accesses.h"
#include "check/program/heap.h"
#include "check/races/buffer_use.h"
#include "check/rules/buffers.h"
#include "check/threads/levels.h"
#include "check/threads/threads.h"
#include "check/windows/epochs.h"
#include "check/windows/operations.h"
#include "runtime/run.h"

OPTION(enabled, .name = "orrery/check", .type = OPTION_FLAG, .preset = "no",
       .help = "Report races and misuse of MPI, as smpirun -check does.");

static void call_entered(unsigned traits)
{
  CheckedRank* rank = checked_current();
  if (UNLIKELY(!rank->first_call.call))
    rank->first_call = site_current();
  rank->unbuffered.has_choices |= thread_current() != &rank_current->main_thread;
  if (!list_is_empty(&rank->written_windows))
    operations_learn_arrived(rank);
  program_commit();
  if (UNLIKELY(rank_current->has_threads))
    levels_note_call(traits);
  buffer_notes_take();
}

static void buffer_used(const Buffer* buffer, bool writes)
{
  BufferUse use = buffer_use_of(buffer, writes);
  buffer_use_at_once(&use);
}

static void status_given(int source)
{
  wildcards_reveal(&checked_current()->wildcards, source);
}

static void reducing(bool done)
{
  checked_current()->reductions += done ? -1 : 1;
}

static const MpiObserver checker = {.call_entered = call_entered,
                                    .handle_given = check_handle_given,
                                    .buffer_used = buffer_used,
                                    .array_given = buffer_check_array,
                                    .status_given = status_given,
                                    .reducing = reducing,
                                    .send_made = check_send_made,
                                    .receive_made = check_receive_made,
                                    .partitioned_made = check_partitioned_made,
                                    .collective_made = check_collective_made,
                                    .file_access_made = check_file_access_made,
                                    .request_started = operation_started,
                                    .request_reported = operation_reported,
                                    .request_given_up = operation_given_up,
                                    .request_destroyed = operation_destroyed,
                                    .message_sent = check_message_sent,
                                    .message_probed = check_message_probed,
                                    .message_matched = check_message_matched,
                                    .message_copying = check_message_copying,
                                    .message_ended = check_message_ended,
                                    .partitions_paired = check_partitions_paired,
                                    .partition_ready = check_partition_ready,
                                    .partition_arrived = check_partition_arrived,
                                    .window_made = check_window_made,
                                    .window_freed = check_window_freed,
                                    .window_attached = check_window_attached,
                                    .window_detached = check_window_detached,
                                    .window_synchronised = check_window_synchronised,
                                    .rma_issued = check_rma_issued,
                                    .rma_took_effect = check_rma_took_effect,
                                    .rma_copying = check_rma_copying,
                                    .rma_ended = check_rma_ended,
                                    .file_opened = check_file_opened,
                                    .file_viewed = check_file_viewed,
                                    .file_synchronised = check_file_synchronised,
                                    .file_closed = check_file_closed};

static void run_began(void)
{
  if (!enabled.flag)
    return;
  findings_prepare();
  program_prepare();
  heap_follow();
  threads_follow();
  mpi_observer = &checker;
}

/* Spawned ranks follow all that their parent has done. */
static void job_began(Job* job)
{
  if (!enabled.flag)
    return;
  Clock parent = job->first_id > 0 ? release_current() : (Clock){0};
  Process* processes = job_processes(job);
  CheckedRank* ranks = NEW_LASTING(CheckedRank, job->size);
  for (int i = 0; i < job->size; i++) {
    ranks[i] = (CheckedRank){.rank = rank_with_id(job->first_id + i), .strand = strand_new()};
    strand_acquire(&ranks[i].strand, &parent);
    processes[i].observed = &ranks[i];
  }
  clock_clear(&parent);
}

static void run_ending(RunEnding ending)
{
  if (!enabled.flag)
    return;
  program_commit();
  unbuffered_finish();
  check_open_collectives(ending == RUN_COMPLETED);
  if (ending == RUN_COMPLETED)
    check_leftovers();
  findings_conclude(ending == RUN_COMPLETED);
}

RUN_OBSERVER(checking, .run_began = run_began, .job_began = job_began, .thread_began = check_thread_began,
             .thread_ended = check_thread_ended, .run_ending = run_ending);
