#include "mpi/rma/win.h"

#include "base/pool.h"
#include "mpi/coll/charge.h"
#include "mpi/core/alignment.h"
#include "mpi/core/attribute.h"
#include "mpi/core/error.h"
#include "mpi/core/meeting.h"
#include "mpi/core/nodes.h"
#include "mpi/rma/epoch.h"
#include "mpi/rma/regions.h"
#include "runtime/timing/bench.h"
#include "runtime/timing/spin.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* What the ranks agree on when they make a window: that all succeeded, and a key for remote access. */
enum { AGREEMENT_BYTES = 16 };
enum { PAGE_BYTES = 4096, CACHE_LINE_BYTES = 64 };

static const Hint win_hints[] = {{"no_locks", "false"},
                                 {"accumulate_ordering", "rar,raw,war,waw"},
                                 {"accumulate_ops", "same_op_no_op"},
                                 {"mpi_accumulate_granularity", "0"},
                                 {"same_size", "false"},
                                 {"same_disp_unit", "false"},
                                 {"alloc_shared_noncontig", "false"},
                                 {"mpi_minimum_memory_alignment", NULL},
                                 {"mpi_assert_memory_alloc_kinds", NULL},
                                 {0}};

static Pool wins = POOL_OF(Win);

int win_fail(const Win* win, int target, int error_class, const char* format, ...)
{
  char reason[MPI_MAX_ERROR_STRING], place[32] = "";
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(reason, sizeof reason, format, arguments);
  va_end(arguments);
  if (target != NO_TARGET)
    snprintf(place, sizeof place, ", target %d", target);
  const char* name = object_name(&win->object);
  return error_raise(error_class, *name ? "window \"%s\", origin %d%s: %s" : "unnamed window%s, origin %d%s: %s", name,
                     win->comm->rank, place, reason);
}

static void destroy_body(Object* object)
{
  WinBody* body = (WinBody*)object;
  free(body->shared_segment);
  free(body->members);
  free(body);
}

static void destroy(Object* object)
{
  Win* win = (Win*)object;
  if (win->body->flavor == MPI_WIN_FLAVOR_ALLOCATE)
    free(win->base);
  regions_clear(win);
  targets_clear(win);
  win->body->members[win->comm->rank] = NULL;
  object_release(win->hints);
  object_release(win->comm);
  object_release(win->body);
  pool_give(&wins, win);
}

static bool builtin_attribute(Object* object, int key, void** value)
{
  static int model = MPI_WIN_UNIFIED;
  Win* win = (Win*)object;
  switch (key) {
    case MPI_WIN_BASE:
      *value = win->base;
      return true;
    case MPI_WIN_SIZE:
      *value = &win->size;
      return true;
    case MPI_WIN_DISP_UNIT:
      *value = &win->unit_attribute;
      return true;
    case MPI_WIN_CREATE_FLAVOR:
      *value = &win->body->flavor;
      return true;
    case MPI_WIN_MODEL:
      *value = &model;
      return true;
    default:
      return false;
  }
}

static WinBody* body_new(int flavor, int size)
{
  static const ObjectType body_type = {.kind = OBJECT_INTERNAL, .destroy = destroy_body};
  WinBody* body = NEW(WinBody);
  *body = (WinBody){.object = object_new(&body_type, NULL), .flavor = flavor, .members = NEW_ARRAY(Win*, size)};
  return body;
}

/* Lays the parts end to end, in the order of their ranks, and returns the size of them all. */
static size_t lay_out(const WinBody* body, int ranks, char* segment)
{
  size_t end = 0;
  for (int rank = 0; rank < ranks; rank++) {
    Win* win = body->members[rank];
    if (info_is_true(win->hints, "alloc_shared_noncontig")) {
      size_t alignment = MAX(alignment_asked(win->hints), CACHE_LINE_BYTES);
      end += -((uintptr_t)segment + end) % alignment + (segment ? 0 : alignment);
    }
    if (segment)
      win->base = address_add(segment, (MPI_Count)end);
    end += win->size;
  }
  return end;
}

/* Real libraries map new pages, and programs rely on their zeros: ADIOS2 never initialises the locks in its window. */
static void* allocate_memory(MPI_Aint size, const Info* hints, size_t alignment)
{
  return allocate_zeroed_for_user(buffers_are_absent ? 0 : size, MAX(alignment_asked(hints), alignment));
}

static void allocate_shared_segment(WinBody* body, int ranks)
{
  body->shared_segment = allocate_memory((MPI_Aint)lay_out(body, ranks, NULL), body->members[0]->hints, PAGE_BYTES);
  lay_out(body, ranks, body->shared_segment);
  body->short_of_memory = !body->shared_segment;
}

static void join_body(Win* win, int flavor, Comm* comm)
{
  Meeting* meeting = meeting_join(comm, NULL, 0);
  if (!meeting->result) {
    meeting->result = body_new(flavor, comm->group->size);
    meeting->release_result = object_release;
  }
  win->body = object_retain(meeting->result);
  win->body->members[comm->rank] = win;
  if (flavor == MPI_WIN_FLAVOR_ALLOCATE && !(win->base = allocate_memory(win->size, win->hints, 1)))
    win->body->short_of_memory = true;
  if (flavor == MPI_WIN_FLAVOR_SHARED && meeting_is_full(meeting))
    allocate_shared_segment(win->body, comm->group->size);
  meeting_leave(meeting);
}

static int make(int flavor, void* base, MPI_Aint size, MPI_Aint unit, const Info* info, Comm* comm, Win** result)
{
  static const ObjectType win_type = {.kind = OBJECT_WIN, .destroy = destroy, .builtin_attribute = builtin_attribute};
  if (comm_is_inter(comm))
    return error_raise(MPI_ERR_COMM, "a window cannot be made on an intercommunicator");
  if (flavor == MPI_WIN_FLAVOR_SHARED && group_nodes(comm->group)->count > 1 && !buffers_are_absent)
    return error_raise(MPI_ERR_RMA_SHARED,
                       "the ranks are on %d hosts, which share no memory; divide them with MPI_Comm_split_type and "
                       "MPI_COMM_TYPE_SHARED, or place them on one host",
                       group_nodes(comm->group)->count);
  Comm* own = comm_fork(comm);
  Win* win = pool_take(&wins);
  *win = (Win){.object = object_new(&win_type, process_current()),
               .comm = own,
               .base = base,
               .size = size,
               .unit = unit,
               .unit_attribute = (int)unit,
               .idle_time = -1};
  spin_set_window_test(windows_expose);
  hints_accept(&win->hints, info, win_hints);
  join_body(win, flavor, comm);
  OBSERVE(window_made, win);
  int error = request_run(charge_allreduce(comm, AGREEMENT_BYTES), NULL);
  if (!error && win->body->flavor != flavor)
    error = error_raise(MPI_ERR_RMA_FLAVOR, "the ranks made the window with different calls");
  if (!error && win->body->short_of_memory)
    error = error_raise(MPI_ERR_NO_MEM, "the memory of the window cannot be allocated on every rank");
  OBSERVE_IF(error && win->observed, window_freed, win);
  if (error)
    object_release(win);
  else
    *result = win;
  return error;
}

static int report_base(int error, Win* const* win, void* base_result)
{
  if (!error)
    memcpy(base_result, &(*win)->base, sizeof(void*));
  return error;
}

int win_create(void* base, MPI_Aint size, MPI_Aint unit, const Info* info, Comm* comm, Win** win)
{
  return make(MPI_WIN_FLAVOR_CREATE, base, size, unit, info, comm, win);
}

int win_allocate(MPI_Aint size, MPI_Aint unit, const Info* info, Comm* comm, void* base_result, Win** win)
{
  return report_base(make(MPI_WIN_FLAVOR_ALLOCATE, NULL, size, unit, info, comm, win), win, base_result);
}

int win_allocate_shared(MPI_Aint size, MPI_Aint unit, const Info* info, Comm* comm, void* base_result, Win** win)
{
  return report_base(make(MPI_WIN_FLAVOR_SHARED, NULL, size, unit, info, comm, win), win, base_result);
}

int win_create_dynamic(const Info* info, Comm* comm, Win** win)
{
  return make(MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1, info, comm, win);
}

int win_free(Win* win)
{
  int error = epoch_require_none(win);
  if (!error && win->posted)
    error = win_fail(win, NO_TARGET, MPI_ERR_RMA_SYNC, "MPI_Win_wait has not ended the epoch of MPI_Win_post");
  if (!error)
    error = attributes_delete_all(&win->object);
  if (error)
    return error;
  bench_settle(); /* the others wait for the user's delete callbacks too */
  latch_await(&win->pending.remote, WAIT_BOUNDED);
  OBSERVE(window_synchronised, win, SYNC_FREE, NO_TARGET, 0);
  error = request_run(charge_barrier(win->comm), NULL);
  OBSERVE_IF(!error && win->observed, window_freed, win);
  return error;
}

/* What MPI_PROC_NULL stands for: the lowest rank that has any memory. */
static const Win* first_with_memory(const Win* win)
{
  for (int rank = 0; rank < win->comm->group->size; rank++)
    if (win->body->members[rank]->size > 0)
      return win->body->members[rank];
  return win;
}

int win_shared_query(Win* win, int rank, MPI_Aint* size, MPI_Count* unit, void* base_result)
{
  if (win->body->flavor == MPI_WIN_FLAVOR_DYNAMIC)
    return win_fail(win, rank, MPI_ERR_RMA_FLAVOR, "a dynamic window has no memory to share");
  bool is_shared = win->body->flavor == MPI_WIN_FLAVOR_SHARED;
  const Win* other = rank != MPI_PROC_NULL ? win->body->members[rank] : is_shared ? first_with_memory(win) : win;
  bool reachable = other == win || is_shared;
  void* base = reachable ? other->base : NULL;
  memcpy(base_result, &base, sizeof base);
  *size = reachable ? other->size : 0;
  *unit = other->unit;
  return MPI_SUCCESS;
}

int win_get_group(const Win* win, Group** group)
{
  return comm_get_group(win->comm, group);
}

int win_set_info(Win* win, const Info* info)
{
  hints_accept(&win->hints, info, win_hints);
  return MPI_SUCCESS;
}

int win_get_info(const Win* win, Info** info)
{
  *info = hints_report(win->hints, win_hints);
  info_put(*info, "mpi_memory_alloc_kinds", "mpi,system");
  return MPI_SUCCESS;
}
