#include "recording/pmpi/profiler.h"

#include "recording/format/file_events.h"
#include "recording/format/queries.h"
#include "recording/pmpi/lanes.h"
#include "recording/pmpi/tight_loop.h"
#include "runtime/timing/core_speed.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define FOLDER_VARIABLE "ORRERY_RECORDING"

typedef int MpiFunction(ALL_ARGUMENTS(AS_PARAMETER));
typedef int PollFunction(POLL_ARGUMENTS(AS_PARAMETER));

static Recorder recorder;
static RecorderRank rank = {.recorder = &recorder};
static RecorderThread* events; /* of the first lane; NULL unless this process is being recorded */
static char* path;
static pid_t process;
static int64_t first_time, first_cpu_time; /* after MPI_Init */
static int64_t last_event;
static int64_t reading_cost;
static TightLoop loop;

static bool has_threads; /* that may call at the same time; only then is the lock used */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Calls that the MPI makes itself, or the recorder, are not the program's. */
static __thread bool is_inside __attribute__((tls_model("initial-exec")));

static int64_t time_on(clockid_t clock)
{
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int64_t now(void)
{
  return time_on(CLOCK_MONOTONIC);
}

static void give_up(const char* subject, const char* problem)
{
  fprintf(stderr, "orrery: warning: this rank is not recorded%s: %s: %s\n", recorder.writer.size ? " any further" : "",
          subject, problem);
  events = NULL;
}

/* The two families' handles would crash each other's libraries. */
static void check_mpi(void)
{
#ifdef OPEN_MPI
  const char* foreign = "MPII_Version_string";
#else
  const char* foreign = "ompi_mpi_comm_world";
#endif
  if (!dlsym(RTLD_DEFAULT, foreign))
    return;
  fputs("orrery: error: the recorder was built for another MPI than the program; give orrery record the program's "
        "--mpicc\n",
        stderr);
  _exit(EXIT_FAILURE);
}

static void stop_in_child(void)
{
  events = NULL;
}

__attribute__((constructor)) static void start(void)
{
  if (!getenv(FOLDER_VARIABLE))
    return;
  events = lanes_open(&rank);
  pthread_atfork(NULL, NULL, stop_in_child);
  process = getpid();
  reading_cost = INT64_MAX;
  for (int i = 0; i < 100; i++) {
    int64_t first = now();
    last_event = now();
    reading_cost = MIN(reading_cost, last_event - first);
  }
}

static int ranks_on_node(void)
{
  MPI_Comm node;
  PMPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int count = query_comm((intptr_t)node).size;
  PMPI_Comm_free(&node);
  return count;
}

/* MPI has just been initialised. */
static void open_file(void)
{
  char library[MPI_MAX_LIBRARY_VERSION_STRING], notes[300];
  MPI_Comm parent;
  int level, length;
  PMPI_Comm_get_parent(&parent);
  if (parent != MPI_COMM_NULL) { /* its parents' recording says that they spawned it */
    events = NULL;
    return;
  }
  int sharers = ranks_on_node();
  CommShape world = query_comm((intptr_t)MPI_COMM_WORLD);
  if (asprintf(&path, "%s/rank-%d", getenv(FOLDER_VARIABLE), world.rank) < 0)
    memory_exhausted(1);
  int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) {
    give_up(path, errno == EEXIST ? "an earlier MPI program has written it" : strerror(errno));
    return;
  }
  PMPI_Query_thread(&level);
  has_threads = level == MPI_THREAD_MULTIPLE;
  first_time = now();
  first_cpu_time = time_on(CLOCK_PROCESS_CPUTIME_ID);
  PMPI_Get_library_version(library, &length);
  snprintf(notes, sizeof notes, "ranks=%d\nrecorder=PMPI\nmpi=%.*s\nspeed=%ld\n", world.size,
           (int)MIN(strcspn(library, ",\n"), 100), library, (long)core_speed_measure(now));
  writer_open(&recorder.writer, descriptor, notes);
  recorder_note(&recorder, NOTE_WITHOUT_FILES, "it was made under a real MPI");
  recorder_thread_name(events, world.rank, 0);
  Bytes* fields = recorder_add_event(events, CALL_START, NULL);
  put_integer(fields, sharers);
  put_integer(fields, sharers);
}

static COLD MpiFunction* look_up(int call, const void* site)
{
  char name[64];
  check_mpi();
  snprintf(name, sizeof name, "P%s", call_types[call].name);
  return (MpiFunction*)real_function(name, site);
}

static inline MpiFunction* real_for(int call, const void* site)
{
  static MpiFunction* functions[CALL_TYPES];
  return LIKELY(functions[call]) ? functions[call] : (functions[call] = look_up(call, site));
}

static const void* user_site(const void* site)
{
  return profiler_fortran_site ? profiler_fortran_site : site;
}

static int call_real(int call, const intptr_t* arguments, const void* site)
{
#define AS_ITEM(index) arguments[index]
  return real_for(call, site)(ALL_ARGUMENTS(AS_ITEM));
}

/* The upper half of a register that holds an int may be anything. */
static void widen(const CallType* type, intptr_t* arguments)
{
  for (int i = 0; i < type->field_count; i++) {
    const Field* field = &type->fields[i];
    bool is_handle = field->role == FIELD_HANDLE || (field->role == FIELD_INSPECTED && field->length == LENGTH_ONE);
    bool is_number = field->role == FIELD_INTEGER || field->role == FIELD_SOURCE || field->role == FIELD_WILDCARD_TAG;
    if ((is_handle ? handle_sizes[field->detail] : is_number ? field->width : 0) == sizeof(int))
      arguments[i] = (int)arguments[i];
  }
}

static void take_lock(void)
{
  if (has_threads)
    pthread_mutex_lock(&lock);
}

static void drop_lock(bool was_taken)
{
  if (was_taken)
    pthread_mutex_unlock(&lock);
}

/* A rank that has used more processor time than one core has must have had threads at work. */
static void note_threads(void)
{
  if ((double)(time_on(CLOCK_PROCESS_CPUTIME_ID) - first_cpu_time) > 1.1 * (double)(now() - first_time))
    recorder_note(&recorder, "lacks",
                  "the threads that computed between MPI calls: a rank's time there is that on all its cores, and "
                  "replays on one");
}

static void end_call(RecorderThread* thread, RecordedCall* recorded, int call, const void* site, int error)
{
  int error_class = error;
  if (UNLIKELY(call == CALL_MPI_Finalize))
    note_threads();
  if (error != MPI_SUCCESS)
    PMPI_Error_class(error, &error_class);
  recorder_end(thread, recorded, user_site(site), error_class);
  if (UNLIKELY(call == CALL_MPI_Init || call == CALL_MPI_Init_thread) && error == MPI_SUCCESS)
    open_file();
  else if (UNLIKELY(call == CALL_MPI_Finalize))
    lanes_flush();
  else if (UNLIKELY(!path) && (call == CALL_MPI_Session_init || thread->events.count >= FULL_BLOCK_EVENTS - 2))
    give_up(call_types[call].name, "it comes before MPI_Init");
  if (UNLIKELY(recorder.writer.error) && events)
    give_up(path, strerror(recorder.writer.error));
}

/* Accounts for the time up to `time`. */
static void add_work(RecorderThread* thread, int64_t time, LoopEnding ending)
{
  thread->measured[COLUMN_MISSES] += loop.untimed;
  recorder_add_work(thread, tight_loop_take_work(&loop, (double)(MAX(time - last_event, 0) - reading_cost), ending), 0);
  last_event = MAX(last_event, time);
}

int profiler_call(int call, intptr_t* arguments, const void* site)
{
  if (is_inside || !events)
    return call_real(call, arguments, site);
  int64_t entry = now(), before = last_event;
  bool locks = has_threads;
  is_inside = true;
  RecordedCall recorded;
  widen(&call_types[call], arguments);

  take_lock();
  int lane;
  RecorderThread* thread = lanes_enter(&lane);
  add_work(thread, entry, loop.untimed > 0 ? LOOP_IS_LEFT : LOOP_GOES_ON);
  double misses = thread->measured[COLUMN_MISSES];
  recorder_begin(thread, &recorded, &call_types[call], arguments);
  drop_lock(locks);

  int error = call_real(call, arguments, site);

  take_lock();
  locks = has_threads;
  end_call(thread, &recorded, call, site, error);
  lanes_leave(lane);
  last_event = now();
  tight_loop_note_call(&loop, !has_threads && thread->measured[COLUMN_MISSES] > misses, user_site(site),
                       (double)(last_event - before), (double)(last_event - first_time));
  drop_lock(locks);
  is_inside = false;
  return error;
}

/* Where a poll has its arguments, or -1. */
typedef struct PollPlaces {
  int8_t result; /* its flag or count, which is 0 if it has missed */
  int8_t requests;
  int8_t count;
  int8_t statuses;
} PollPlaces;

static PollPlaces places_in(const CallType* type)
{
  PollPlaces places = {-1, -1, -1, -1};
  for (int8_t i = 0; i < type->field_count; i++) {
    const Field* field = &type->fields[i];
    places.result = field->role == FIELD_FLAG || field->role == FIELD_OUTCOUNT ? i : places.result;
    places.requests = field->role == FIELD_COMPLETED ? i : places.requests;
    places.count = field->length == LENGTH_COUNT ? (int8_t)field->of[0] : places.count;
    places.statuses = field->role == FIELD_STATUSES ? i : places.statuses;
  }
  return places;
}

/* `requests` are as they were before the call. */
static void end_poll(int call, intptr_t* arguments, const MPI_Request* requests, int count, const void* site, int error)
{
  RecordedCall recorded;
  widen(&call_types[call], arguments);
  recorder_begin(events, &recorded, &call_types[call], arguments);
  if (recorded.handles)
    memcpy(recorded.handles, requests, (size_t)count * sizeof(MPI_Request));
  end_call(events, &recorded, call, site, error);
}

int profiler_poll(int call, intptr_t* arguments, const void* site)
{
  enum { MOST_REQUESTS = 32 };
  static PollPlaces all_places[CALL_TYPES];
  const void* place = user_site(site);
  if (is_inside || !events || !(loop.allowed > 0 || tight_loop_is_on(&loop)) || !tight_loop_includes(&loop, place))
    return profiler_call(call, arguments, site);
  if (UNLIKELY(!all_places[call].result))
    all_places[call] = places_in(&call_types[call]);
  PollPlaces places = all_places[call];
  int count = places.count < 0 ? 1 : (int)arguments[places.count];
  if (count > MOST_REQUESTS || count < 0 || !arguments[places.result] ||
      (places.requests >= 0 && !arguments[places.requests]))
    return profiler_call(call, arguments, site);

  MPI_Request requests[MOST_REQUESTS];
  MPI_Status statuses[MOST_REQUESTS];
  for (int i = 0; places.requests >= 0 && i < count; i++)
    requests[i] = ((const volatile MPI_Request*)arguments[places.requests])[i]; /* quicker than a call of memcpy */
  if (places.statuses >= 0 && arguments[places.statuses] == (intptr_t)MPI_STATUS_IGNORE)
    arguments[places.statuses] = (intptr_t)statuses;
  bool is_timed = loop.allowed-- <= 0;
  if (UNLIKELY(is_timed)) {
    add_work(events, now(), LOOP_GOES_ON);
    last_event = now();
  }
  is_inside = true;
  int error = ((PollFunction*)(void (*)(void))real_for(call, site))(POLL_ARGUMENTS(AS_ITEM));
  bool has_missed = error == MPI_SUCCESS && *(int*)arguments[places.result] == 0;
  if (LIKELY(has_missed && !is_timed)) {
    loop.untimed++;
  } else if (has_missed) {
    int64_t end = now();
    events->measured[COLUMN_MISSES]++;
    tight_loop_note_miss(&loop, (double)(end - last_event - reading_cost));
    last_event = end;
  } else {
    if (!is_timed)
      add_work(events, now(), LOOP_SUCCEEDED);
    end_poll(call, arguments, requests, count, site, error);
    tight_loop_note_call(&loop, false, place, 0, 0);
    last_event = now();
  }
  is_inside = false;
  return error;
}

void profiler_flush(void)
{
  take_lock();
  if (events)
    lanes_flush();
  drop_lock(has_threads);
}

void profiler_begin_phase(int level)
{
  if (is_inside || !events || !path)
    return;
  take_lock();
  int lane;
  RecorderThread* thread = lanes_enter(&lane);
  add_work(thread, now(), LOOP_IS_LEFT);
  put_integer(recorder_add_event(thread, CALL_PHASE, NULL), level);
  lanes_leave(lane);
  last_event = now();
  drop_lock(has_threads);
}

/* The status is not known here. A rank that has not finalised MPI has failed, and its recording ends early. */
__attribute__((destructor)) static void finish(void)
{
  int is_finalized;
  if (!events || !path || getpid() != process)
    return;
  PMPI_Finalized(&is_finalized);
  if (is_finalized) {
    lanes_close();
    add_work(events, now(), LOOP_IS_LEFT);
    put_integer(recorder_add_event(events, CALL_EXIT, NULL), 0);
  }
  profiler_flush();
  events = NULL;
}
