#include "bindings/tools/performance.h"

#include "base/map.h"
#include "bindings/tools/interface.h"
#include "mpi/p2p/counters.h"

#include <string.h>

typedef struct Variable {
  const char* name;
  int variable_class;
  uint64_t (*measure)(const Process* process);
  const char* description;
} Variable;

static const Variable variables[] = {
    {"messages_sent", MPI_T_PVAR_CLASS_COUNTER, counter_messages_sent,
     "Messages that the rank has sent, those inside collectives included."},
    {"bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE, counter_bytes_sent, "The bytes of data in those messages."},
    {"unmatched_receives", MPI_T_PVAR_CLASS_LEVEL, counter_unmatched_receives,
     "Receives that the rank has posted, and for which no message has been sent."},
    {"unmatched_messages", MPI_T_PVAR_CLASS_LEVEL, counter_unmatched_messages,
     "Messages that have been sent to the rank, and for which it has posted no receive."}};

/* What a handle stands for. Its value is `base`, plus the variable's while it runs. */
typedef struct Meter {
  const Variable* variable;
  bool running;
  uint64_t base;
} Meter;

/* Handles are numbers that are never reused. A session, found by rank and handle, is a Map of its meters by handle. */
static Map sessions;

static uintptr_t next_handle(void)
{
  static uintptr_t last = (uintptr_t)MPI_T_PVAR_ALL_HANDLES;
  return ++last;
}

static bool is_level(const Variable* variable)
{
  return variable->variable_class == MPI_T_PVAR_CLASS_LEVEL;
}

static uint64_t meter_read(const Meter* meter)
{
  return meter->base + (meter->running ? meter->variable->measure(process_current()) : 0);
}

static void meter_set(Meter* meter, bool running, uint64_t value)
{
  meter->running = running;
  meter->base = value - (running ? meter->variable->measure(process_current()) : 0);
}

int pvar_count(void)
{
  return COUNT_OF(variables);
}

static int check_index(int index)
{
  return tools_check(index >= 0 && index < pvar_count(), MPI_T_ERR_INVALID_INDEX);
}

int pvar_get_info(int index, char* name, int* name_length, int* verbosity, int* variable_class, MPI_Datatype* type,
                  MPI_T_enum* enumeration, char* description, int* description_length, int* bind, int* read_only,
                  int* continuous, int* atomic)
{
  int error = check_index(index);
  if (error)
    return error;
  const Variable* variable = &variables[index];
  tools_tell_text(name, name_length, variable->name);
  tools_tell_text(description, description_length, variable->description);
  TOOLS_TELL(verbosity, MPI_T_VERBOSITY_USER_BASIC);
  TOOLS_TELL(variable_class, variable->variable_class);
  TOOLS_TELL(type, MPI_UNSIGNED_LONG_LONG);
  TOOLS_TELL(enumeration, MPI_T_ENUM_NULL);
  TOOLS_TELL(bind, MPI_T_BIND_NO_OBJECT);
  TOOLS_TELL(read_only, is_level(variable));
  TOOLS_TELL(continuous, is_level(variable));
  TOOLS_TELL(atomic, !is_level(variable));
  return MPI_SUCCESS;
}

int pvar_get_index(const char* name, int variable_class, int* index)
{
  for (int i = 0; name && i < pvar_count(); i++)
    if (variables[i].variable_class == variable_class && strcmp(variables[i].name, name) == 0)
      return tools_count(index, i);
  return tools_outcome(MPI_T_ERR_INVALID_NAME);
}

static int find_session(MPI_T_pvar_session session, Map** meters)
{
  *meters = rank_current ? map_get(&sessions, rank_current->id, (uintptr_t)session) : NULL;
  return tools_check(*meters, MPI_T_ERR_INVALID_SESSION);
}

static int find_meter(MPI_T_pvar_session session, MPI_T_pvar_handle handle, Meter** meter)
{
  Map* meters = NULL;
  int error = find_session(session, &meters);
  *meter = error ? NULL : map_get(meters, (uintptr_t)handle, 0);
  return error ? error : tools_check(*meter, MPI_T_ERR_INVALID_HANDLE);
}

int pvar_session_create(MPI_T_pvar_session* session)
{
  int error = tools_check(session, MPI_T_ERR_INVALID);
  if (error)
    return error;
  *session = (MPI_T_pvar_session)next_handle();
  map_put(&sessions, rank_current->id, (uintptr_t)*session, NEW(Map));
  return MPI_SUCCESS;
}

int pvar_session_free(MPI_T_pvar_session* session)
{
  Map* meters = NULL;
  int error = session ? find_session(*session, &meters) : tools_outcome(MPI_T_ERR_INVALID);
  if (error)
    return error;
  map_clear(meters, free);
  free(map_remove(&sessions, rank_current->id, (uintptr_t)*session));
  *session = MPI_T_PVAR_SESSION_NULL;
  return MPI_SUCCESS;
}

int pvar_handle_allocate(MPI_T_pvar_session session, int index, MPI_T_pvar_handle* handle, int* count)
{
  Map* meters = NULL;
  int error = find_session(session, &meters);
  if (!error)
    error = handle ? check_index(index) : MPI_T_ERR_INVALID;
  if (error)
    return error;
  Meter* meter = NEW(Meter);
  *meter = (Meter){&variables[index], is_level(&variables[index]), 0};
  *handle = (MPI_T_pvar_handle)next_handle();
  map_put(meters, (uintptr_t)*handle, 0, meter);
  TOOLS_TELL(count, 1);
  return MPI_SUCCESS;
}

int pvar_handle_free(MPI_T_pvar_session session, MPI_T_pvar_handle* handle)
{
  Map* meters = NULL;
  int error = find_session(session, &meters);
  if (error)
    return error;
  Meter* meter = handle ? map_remove(meters, (uintptr_t)*handle, 0) : NULL;
  if (!meter)
    return MPI_T_ERR_INVALID_HANDLE;
  free(meter);
  *handle = MPI_T_PVAR_HANDLE_NULL;
  return MPI_SUCCESS;
}

static void act(void* item, void* context)
{
  Meter* meter = item;
  PvarAction action = *(PvarAction*)context;
  if (is_level(meter->variable))
    return;
  if (action == PVAR_RESET)
    meter_set(meter, meter->running, 0);
  else
    meter_set(meter, action == PVAR_START, meter_read(meter));
}

int pvar_apply(MPI_T_pvar_session session, MPI_T_pvar_handle handle, PvarAction action)
{
  Map* meters = NULL;
  Meter* meter = NULL;
  int error = handle == MPI_T_PVAR_ALL_HANDLES ? find_session(session, &meters) : find_meter(session, handle, &meter);
  if (error)
    return error;
  if (meters)
    map_each(meters, act, &action);
  else if (is_level(meter->variable))
    return action == PVAR_RESET ? MPI_T_ERR_PVAR_NO_WRITE : MPI_T_ERR_PVAR_NO_STARTSTOP;
  else
    act(meter, &action);
  return MPI_SUCCESS;
}

int pvar_read(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value)
{
  Meter* meter = NULL;
  int error = value ? find_meter(session, handle, &meter) : tools_outcome(MPI_T_ERR_INVALID);
  if (!error)
    *(unsigned long long*)value = meter_read(meter);
  return error;
}

int pvar_write(MPI_T_pvar_session session, MPI_T_pvar_handle handle, const void* value)
{
  Meter* meter = NULL;
  int error = value ? find_meter(session, handle, &meter) : tools_outcome(MPI_T_ERR_INVALID);
  if (!error && is_level(meter->variable))
    return MPI_T_ERR_PVAR_NO_WRITE;
  if (!error)
    meter_set(meter, meter->running, *(const unsigned long long*)value);
  return error;
}

int pvar_read_and_reset(MPI_T_pvar_session session, MPI_T_pvar_handle handle, void* value)
{
  int error = pvar_read(session, handle, value);
  return error ? error : pvar_apply(session, handle, PVAR_RESET);
}
