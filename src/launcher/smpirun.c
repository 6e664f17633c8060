/* smpirun: checks the command line and the program, and becomes the program or waits for its wrapper. The library does
 * the rest. */
#include "base/closed_streams.h"
#include "base/log.h"
#include "launcher/contents.h"
#include "launcher/prefix.h"
#include "launcher/preload.h"
#include "launcher/supervisor.h"
#include "runtime/launch/command_line.h"
#include "runtime/launch/orders.h"
#include "runtime/launch/rank_variables.h"
#include "sim/kernel/thread_pointer.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

static const char usage[] = "Usage: smpirun [OPTION]... PROGRAM [ARGUMENT]...\n"
                            "   or: smpirun [OPTION]... -replay FILE\n"
                            "Runs an MPI program on a simulated machine, and predicts its time.\n"
                            "\n"
                            "  -np N, -n N         start N ranks (default: one for each slot or host)\n"
                            "  -platform FILE      the machine, in SimGrid's XML (default: a built-in cluster)\n"
                            "  -hostfile FILE      where ranks go: lines of HOST, HOST:N or HOST slots=N\n"
                            "  -ppn N              put N ranks on each host\n"
                            "  -map-by POLICY      node, socket or numa: those in turn; core: fill each host;\n"
                            "                      ppr:N:node, ppr:N:socket or ppr:N:numa: N ranks on each\n"
                            "  -rank-order FILE    the order in which the ranks take their places\n"
                            "  -cpus-per-task N    give each rank N cores for its threads (default: an equal share)\n"
                            "  -map                print the host of each rank\n"
                            "  -trace              write a Paje trace\n"
                            "  -trace-ti           write a text trace for SMPI's replay instead\n"
                            "  -trace-file FILE    name the trace\n"
                            "  -summary FILE       write a summary of the run as JSON\n"
                            "  -record FILE        write a recording of the run's calls and computation\n"
                            "  -replay FILE        run a recording, or a text trace of SMPI, in place of a program\n"
                            "  -time-limit TIME    stop at this simulated time, such as 90 or 5ms\n"
                            "  -check              report races and misuse of MPI\n"
                            "  -check-ignore KINDS leave these kinds of findings out\n"
                            "  -shuffle SEED       take other legal orders of matches, locks and completions\n"
                            "  -quiet              print no closing lines and no progress\n"
                            "  -x NAME=VALUE       set a variable for the ranks; also -genv NAME VALUE\n"
                            "  -wdir FOLDER        start the ranks in this folder\n"
                            "  -wrapper COMMAND    start the program through a tool, such as \"gdb --args\"\n"
                            "  --cfg=NAME:VALUE    set an option\n"
                            "  --log=SETTING       configure the logging of SimGrid\n"
                            "  --help-cfg          list the options\n"
                            "  --help, --version\n"
                            "\n"
                            "Other common flags of mpiexec, of MPICH and of Open MPI, are accepted too.\n";

static void list_options(void)
{
  char* path = prefix_path("lib/" LIBRARY_FILE);
  void* library = dlopen(path, RTLD_LAZY);
  free(path);
  void (*list)(void) = library ? (void (*)(void))dlsym(library, "orrery_list_options") : NULL;
  if (!list)
    log_fatal("%s", dlerror());
  list();
}

static bool is_program(const char* path)
{
  struct stat file;
  return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

/* Like mpiexec, and unlike a shell, this tries the current folder first. The result has a slash. */
static char* find_program(const char* name)
{
  char* here = text_format("%s%s", strchr(name, '/') ? "" : "./", name);
  if (is_program(here))
    return here;
  char* folders = text_copy(!strchr(name, '/') && getenv("PATH") ? getenv("PATH") : "");
  for (const char* folder = strtok(folders, ":"); folder; folder = strtok(NULL, ":")) {
    char* path = text_format("%s/%s", folder, name);
    if (is_program(path))
      return path;
    free(path);
  }
  log_fatal("cannot run %s: %s", name, access(here, F_OK) == 0 ? "it is not an executable file" : "no such program");
}

static bool is_script(const char* path)
{
  FILE* file = fopen(path, "re");
  bool marked = file && getc(file) == '#' && getc(file) == '!';
  if (file)
    fclose(file);
  return marked;
}

/* Simulated threads take turns, so one that spins only keeps the others from running. These make the libraries sleep at
 * once, whatever the user has set, and the model of threads charges what their spinning would have cost. */
static void set_waiting_policies(void)
{
  if (!THREAD_POINTER_CAN_CHANGE) {
    setenv("OPENBLAS_NUM_THREADS", "1", false); /* its real threads would run on other ranks' globals */
    return;
  }
  setenv("GOMP_SPINCOUNT", "0", true);
  setenv("KMP_BLOCKTIME", "0", true);
  setenv("KMP_LOCK_KIND", "futex", true);
  setenv("KMP_TOPOLOGY_METHOD", "flat", true); /* the others look at this machine */
  setenv("OPENBLAS_THREAD_TIMEOUT", "4", true);
}

static void set_variables(const CommandLine* line, char* const* words)
{
  setenv("GFORTRAN_UNBUFFERED_PRECONNECTED", "y", false); /* or an abort would lose what the other ranks printed */
  VECTOR_EACH (Assignment, variable, &line->variables)
    if (variable->value)
      setenv(variable->name, variable->value, true);
  set_waiting_policies();
  for (int i = 0; i <= line->program; i++) {
    char* name = text_format(WORD_VARIABLE "%d", i);
    if (i < line->program)
      setenv(name, words[i], true);
    else
      unsetenv(name);
    free(name);
  }
}

/* Wrappers and the first run of constructors see the place of rank 0, as far as it is known. */
static void set_rank_variables(int ranks)
{
  rank_variables_unset();
  rank_variables_set(&(RankPlace){digits_of(0), digits_of(MAX(ranks, 1)), digits_of(0), digits_of(1)});
  for (char** variable = rank_variables_add((char*[]){NULL}, false); *variable; variable++)
    putenv(*variable);
}

static void warn_of_rank_variables(const char* path, char* const* command)
{
  static const char* const names[] = {"PMI_RANK", "PMIX_RANK", "MPI_LOCALRANKID", "OMPI_COMM_WORLD_", NULL};
  bool is_mentioned = is_script(path) && file_mentions(path, names);
  for (char* const* word = command; *word; word++)
    for (const char* const* name = names; *name; name++)
      is_mentioned = is_mentioned || strstr(*word, *name);
  if (is_mentioned && !file_mentions(path, (const char*[]){"mpi4py", NULL}))
    log_warning("%s reads the variables of a rank, but a wrapper runs once for all ranks, and sees those of rank 0",
                *command);
}

static NORETURN void start_wrapped(const char* wrapper, char** command)
{
  wordexp_t words;
  if (wordexp(wrapper, &words, WRDE_NOCMD) != 0 || !words.we_wordc)
    log_fatal("-wrapper takes a command and its arguments, not \"%s\"", wrapper);
  VECTOR(char*) argv = {0};
  for (size_t i = 0; i < words.we_wordc; i++)
    VECTOR_PUSH(&argv, words.we_wordv[i]);
  do
    VECTOR_PUSH(&argv, *command);
  while (*command++);
  execvp(argv.items[0], argv.items);
  log_fatal("cannot run the wrapper %s: %m", argv.items[0]);
}

static NORETURN void start(const CommandLine* line, char** words)
{
  char** command = words + line->program;
  if (line->replay && *command)
    log_warning("-replay needs no program, so %s is not run", *command);
  char* replay[] = {line->replay ? prefix_path("lib/orrery/replay") : NULL, NULL};
  command = line->replay ? replay : command;
  if (!*command)
    log_fatal("no program to run; see smpirun --help");
  for (char** argument = command; *argument; argument++)
    if (strcmp(*argument, ":") == 0)
      log_fatal("several programs in one run (\"a : b\") are not supported: all ranks run one executable");
  VECTOR_EACH (IgnoredFlag, flag, &line->ignored)
    log_warning("%s's %s has no meaning in Orrery, and is ignored", flag->owner, flag->word);
  char* path = find_program(*command);
  set_variables(line, words);
  set_rank_variables(line->ranks);
  if (is_script(path) || !preload_for(path, false)) {
    warn_of_rank_variables(path, command);
    supervise(*command);
  }
  if (line->wrapper) {
    *command = path;
    start_wrapped(line->wrapper, command);
  }
  execv(path, command);
  log_fatal("cannot run %s: %m", *command);
}

/* The orders are in the environment already. */
static NORETURN void restart(const char* path, char** command)
{
  orders_restore_variable(SAVED_PREFIX "LD_AUDIT");
  preload_for(path, true);
  execv(path, command);
  log_fatal("cannot run %s: %m", path);
}

/* A real launcher gives its ranks pipes. If their output is /dev/null itself, gfortran refuses to reopen it there, as
 * Quantum ESPRESSO does to silence all ranks but one. /dev/zero drops output too. */
static void disguise_null_outputs(void)
{
  struct stat null, output;
  for (int number = STDOUT_FILENO; number <= STDERR_FILENO; number++) {
    if ((fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY || stat("/dev/null", &null) != 0 ||
        fstat(number, &output) != 0 || !S_ISCHR(output.st_mode) || output.st_rdev != null.st_rdev)
      continue;
    int zero = open("/dev/zero", O_WRONLY);
    if (zero >= 0) {
      dup2(zero, number);
      close(zero);
    }
  }
}

int main(int argc, char** argv)
{
  closed_streams_reserve();
  disguise_null_outputs();
  if (argc > 3 && strcmp(argv[1], RESTART_FLAG) == 0)
    restart(argv[2], argv + 3);
  CommandLine line;
  char* problem = command_line_parse(argv, &line);
  if (problem)
    log_fatal("%s", problem);
  if (line.action == COMMAND_RUN)
    start(&line, argv);
  if (line.action == COMMAND_LIST_OPTIONS)
    list_options();
  else
    fputs(line.action == COMMAND_HELP ? usage : "smpirun (Orrery) " ORRERY_VERSION "\n", stdout);
  command_line_release(&line);
  return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
