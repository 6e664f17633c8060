/* Starting ranks: those of smpirun, the caller of MPI_Init in a plain process, and spawned ones. */
#include "runtime/launch/command_line.h"
#include "runtime/launch/rank_variables.h"
#include "runtime/launch/stacks.h"
#include "runtime/loader/objects.h"
#include "runtime/state.h"
#include "sim/kernel/shared_stack.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static MainFunction program_main;

/* In one block. Programs reorder their arguments and write into them. */
static char** copy_arguments(int argc, char* const* argv)
{
  size_t size = (argc + 1) * sizeof(char*);
  for (int i = 0; i < argc; i++)
    size += strlen(argv[i]) + 1;
  char** copy = memory_allocate(size);
  char* text = (char*)(copy + argc + 1);
  for (int i = 0; i < argc; i++) {
    copy[i] = text;
    text = stpcpy(text, argv[i]) + 1;
  }
  copy[argc] = NULL;
  return copy;
}

/* Loading the program is not the program's work, so the clock starts at `main`. */
static void rank_main(void* data)
{
  RankState* rank = ((ThreadState*)data)->rank;
  const Job* job = rank->rank.job;
  Command command = rank->rank.command ? *rank->rank.command : (Command){0, job->argc, job->argv};
  rank->main.first_frame = __builtin_frame_address(0);
  rank->arguments = copy_arguments(command.argc, command.argv);
  environ = rank_variables_add(environ, !shared_stack_holds(rank->main.first_frame));
  thread_state->loads++;
  bench_begin();
  objects_construct_program();
  bench_end();
  thread_state->loads--;
  bench_start_counting();
  bench_begin();
  rank_exit(program_main(command.argc, rank->arguments, environ));
}

static Job* job_create(int size, int argc, char* const* argv)
{
  Job* job = NEW(Job);
  *job = (Job){.first_id = rank_count(), .size = size, .argc = argc, .argv = copy_arguments(argc, argv)};
  ranks_create(job);
  return job;
}

static void number_ranks(const Job* job)
{
  int* counts = NEW_ARRAY(int, sim_host_count());
  Digits size = digits_of(job->size);
  for (int i = 0; i < job->size; i++) {
    Rank* rank = rank_with_id(job->first_id + i);
    rank_state(rank)->place =
        (RankPlace){digits_of(i), size, .local_rank = digits_of(counts[sim_host_index(rank->host)]++)};
  }
  for (int id = job->first_id; id < job->first_id + job->size; id++)
    rank_state(rank_with_id(id))->place.local_size = digits_of(counts[sim_host_index(rank_with_id(id)->host)]);
  free(counts);
}

static void job_start(Job* job)
{
  number_ranks(job);
  job_reserve_stacks(job);
  for (int id = job->first_id; id < job->first_id + job->size; id++)
    rank_with_id(id)->main_thread.task = sim_task_start(rank_main, &rank_state(rank_with_id(id))->main);
  RUN_NOTIFY(job_began, job);
}

void job_start_first(MainFunction entry, int size, int argc, char** argv)
{
  program_main = entry;
  Job* job = job_create(size, argc, argv);
  rank_inherit_exit_handlers(rank_state(rank_with_id(0)));
  objects_make_private(argc, argv);
  streams_prepare(rank_state(rank_with_id(0)));
  job_start(job);
}

void job_adopt_caller(const SimHooks* hooks)
{
  Job* job = job_create(1, 1, &program_invocation_name);
  rank_current = rank_with_id(0);
  thread_switch_to(&rank_state(rank_current)->main);
  thread_running->task = sim_run_around_caller(hooks, thread_state);
  RUN_NOTIFY(job_began, job);
  bench_start_counting();
  bench_begin();
}

bool job_is_running_file(const char* path)
{
  struct stat named;
  struct stat running;
  return stat(path, &named) == 0 && stat("/proc/self/exe", &running) == 0 && named.st_dev == running.st_dev &&
         named.st_ino == running.st_ino;
}

static bool is_own_program(const char* name)
{
  const char* started_as = rank_with_id(0)->job->argv[0];
  return job_is_running_file(name) || strcmp(name, started_as) == 0 || strcmp(name, basename(started_as)) == 0;
}

/* The #! line of a script. The kernel reads no more than this of it. */
typedef struct ScriptHeader {
  char interpreter[256];
  char option[256];
} ScriptHeader;

static bool is_own_script(const char* path, ScriptHeader* header)
{
  char line[sizeof header->option] = "";
  FILE* file = fopen(path, "re");
  bool has_line = file && fgets(line, sizeof line, file);
  if (file)
    fclose(file);
  *header = (ScriptHeader){"", ""};
  if (!has_line || sscanf(line, "#! %255s %255[^\r\n]", header->interpreter, header->option) < 1)
    return false;
  if (strcmp(basename(header->interpreter), "env") != 0)
    return is_own_program(header->interpreter);
  bool is_own = is_own_program(header->option);
  header->option[0] = '\0';
  return is_own;
}

bool job_runs_command(const char* name)
{
  return is_own_program(name) || is_own_script(name, &(ScriptHeader){"", ""});
}

/* The result's `argv` is allocated, but its strings are not copied. */
static Command command_with(const char* name, char* const* arguments, ScriptHeader* header)
{
  VECTOR(char*) argv = {0};
  VECTOR_PUSH(&argv, rank_with_id(0)->job->argv[0]);
  if (!is_own_program(name) && is_own_script(name, header)) {
    if (header->option[0])
      VECTOR_PUSH(&argv, header->option);
    VECTOR_PUSH(&argv, (char*)name);
  }
  for (; arguments && *arguments; arguments++)
    VECTOR_PUSH(&argv, *arguments);
  return (Command){0, (int)argv.count, argv.items};
}

Job* job_spawn(int size, const char* name, char* const* arguments)
{
  if (!program_main || size > RANK_LIMIT - rank_count())
    return NULL;
  ScriptHeader header;
  Command command = command_with(name, arguments, &header);
  Job* job = job_create(size, command.argc, command.argv);
  free(command.argv);
  job_start(job);
  return job;
}

void job_set_command(Job* job, int number, int first, int size, const char* name, char* const* arguments)
{
  ScriptHeader header;
  Command given = command_with(name, arguments, &header);
  Command* command = NEW(Command);
  *command = (Command){number, given.argc, copy_arguments(given.argc, given.argv)};
  free(given.argv);
  for (int i = first; i < first + size; i++)
    rank_with_id(job->first_id + i)->command = command;
}
