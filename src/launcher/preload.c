#include "launcher/preload.h"

#include "base/log.h"
#include "base/vector.h"
#include "launcher/contents.h"
#include "launcher/first_library.h"
#include "launcher/prefix.h"
#include "runtime/launch/orders.h"
#include "runtime/loader/layers.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct Library {
  char* name;
  char* path; /* NULL if the loader did not find it */
} Library;

typedef VECTOR(Library) Libraries;

/* What ldd does, without a shell. The user's own preloads are left out: they say nothing about the program. */
static NORETURN void list_libraries_to(int output, const char* program)
{
  Dl_info loader;
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  unsetenv("LD_PRELOAD");
  setenv("LD_TRACE_LOADED_OBJECTS", "1", true);
  if (dladdr((void*)getauxval(AT_BASE), &loader))
    execl(loader.dli_fname, loader.dli_fname, program, NULL);
  _exit(EXIT_FAILURE);
}

/* A line is "\tNAME => PATH (ADDRESS)", "\tNAME => not found" or "\tPATH (ADDRESS)". */
static void add_library(Libraries* libraries, char* line)
{
  static const char arrow[] = " => ";
  if (*line++ != '\t')
    return;
  char* address = strrchr(line, '(');
  if (address && address > line)
    address[-1] = '\0';
  char* path = strstr(line, arrow);
  if (path) {
    *path = '\0';
    path += strlen(arrow);
  } else if (strchr(line, '/')) {
    path = line;
  } else {
    return;
  }
  VECTOR_PUSH(libraries, (Library){text_copy(basename(line)), address ? text_copy(path) : NULL});
}

/* In the order in which symbols are searched. */
static Libraries libraries_of(const char* program)
{
  int ends[2];
  pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0)
    log_fatal("cannot inspect %s: %m", program);
  if (child == 0)
    list_libraries_to(ends[1], program);
  close(ends[1]);
  Libraries libraries = {0};
  FILE* listing = fdopen(ends[0], "r");
  char* line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, listing) > 0;)
    add_library(&libraries, line);
  free(line);
  fclose(listing);
  waitpid(child, NULL, 0);
  return libraries;
}

static const Library* find(const Libraries* libraries, const char* prefix)
{
  VECTOR_EACH (Library, library, libraries)
    if (strncmp(library->name, prefix, strlen(prefix)) == 0)
      return library;
  return NULL;
}

static const Library* find_layered(const Libraries* libraries)
{
  VECTOR_EACH (Library, library, libraries)
    if (layer_library_named(library->name))
      return library;
  return NULL;
}

/* For a program that is linked with no MPI that Orrery stands in for. */
static void refuse_if_unfit(const char* program, const Libraries* libraries)
{
  char* wrapper = prefix_path("bin/smpicc");
  VECTOR_EACH (Library, library, libraries)
    if (is_mpi_library(library->name))
      log_fatal("%s was built for an MPI whose ABI Orrery lacks (%s); rebuild it with %s", program, library->name,
                wrapper);
  if (find(libraries, "libsimgrid"))
    log_fatal("%s was built with SimGrid's smpicc; rebuild it with %s", program, wrapper);
  VECTOR_EACH (Library, library, libraries)
    if (!library->path)
      log_fatal("%s needs %s, which the loader cannot find", program, library->name);
  free(wrapper);
}

static bool may_call(const char* program, const Libraries* libraries, const char* const* functions)
{
  bool found = file_mentions(program, functions);
  VECTOR_EACH (Library, library, libraries)
    found = found || (library != find(libraries, "libc.so") && library != find(libraries, "ld-linux") &&
                      file_mentions(library->path, functions));
  return found;
}

/* Whether a program that is not linked with MPI should run as ranks from its start. Guessing no is safe: it then runs
 * as a wrapper, and starts again if it opens MPI. */
static bool opens_mpi_itself(const char* program, const Libraries* libraries)
{
  static const char* const opening[] = {"dlopen", NULL};
  static const char* const starting[] = {"execv", "execl", "posix_spawn", "popen", "system", NULL};
  if (is_python(program) || (file_mentions(program, opening) && !file_mentions(program, starting)))
    return true;
  if (!may_call(program, libraries, opening) && !may_call(program, libraries, starting))
    log_fatal("%s is not an MPI program: it needs no library of MPI, and can neither open one nor start another "
              "program",
              program);
  return false;
}

static bool is_same_file(const char* path, const char* other_path)
{
  struct stat one;
  struct stat other;
  return path && stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
}

/* LD_PRELOAD has no way to quote a separator, so such a path goes by a descriptor. */
static void append_path(FILE* list, const char* path)
{
  if (strpbrk(path, " :"))
    fprintf(list, "/proc/self/fd/%d:", open(path, O_RDONLY));
  else
    fprintf(list, "%s:", path);
}

static void append_layers(FILE* list)
{
  char* folder = prefix_path("lib/layers");
  for (size_t i = 0; i < COUNT_OF(layer_libraries); i++) {
    char* path = text_format("%s/%s", folder, layer_libraries[i].name);
    if (access(path, R_OK) != 0)
      log_fatal("cannot read %s: %m", path);
    append_path(list, path);
    free(path);
  }
  free(folder);
}

const char* save_variable(const char* name)
{
  const char* value = getenv(name) ? getenv(name) : "";
  char* saved_name = text_format(SAVED_PREFIX "%s", name);
  setenv(saved_name, value, true);
  free(saved_name);
  return value;
}

/* Keeps all that came before the library before it, since a profiling tool may be among them. AddressSanitizer insists
 * on being first. The layers replace some functions of an MPI's own C++ library, so they go ahead of that. */
static void set_preload(const Libraries* libraries, const Library* mpi, const char* own_path, bool with_layers)
{
  const char* given = save_variable("LD_PRELOAD");
  const Library* sanitizer = find(libraries, "libasan");
  char* text;
  size_t size;
  FILE* list = open_memstream(&text, &size);
  if (sanitizer && sanitizer->path)
    append_path(list, sanitizer->path);
  fprintf(list, "%s:", given);
  if (with_layers)
    append_layers(list);
  for (const Library* library = libraries->items; mpi && library < mpi; library++)
    if (library->path && library != find(libraries, "libc.so") && library != find(libraries, "libstdc++") &&
        library != find(libraries, "ld-linux"))
      append_path(list, library->path);
  append_path(list, own_path);
  fclose(list);
  setenv("LD_PRELOAD", text, true);
  free(text);
}

/* As preload_for, by the loader's list of the program's libraries. */
static bool preload_by_list(const char* path, bool loads_mpi, const char* own_path)
{
  Libraries libraries = libraries_of(path);
  const Library* standard = find(&libraries, LIBRARY_FILE);
  const Library* mpi = standard ? standard : find_layered(&libraries);
  if (!mpi) {
    refuse_if_unfit(path, &libraries);
    if (!loads_mpi && !opens_mpi_itself(path, &libraries))
      return false;
    setenv(LATE_VARIABLE, path, true);
  }
  if (!mpi || !is_same_file(mpi->path, own_path) || mpi > find(&libraries, "libc.so") ||
      (getenv("LD_PRELOAD") && find(&libraries, "libasan")))
    set_preload(&libraries, mpi, own_path, !standard);
  return true;
}

bool preload_for(const char* path, bool loads_mpi)
{
  char *own_path = prefix_path("lib/" LIBRARY_FILE), *first = first_library_of(path);
  bool runs_as_ranks = is_same_file(first, own_path) || preload_by_list(path, loads_mpi, own_path);
  free(first);
  free(own_path);
  if (runs_as_ranks) {
    setenv("PYTHONUNBUFFERED", "1", false); /* or an abort would lose what the other ranks printed */
    /* UCX comes with some libraries, though it is never used. It would rewrite libc's mmap, and yield halfway through.
     */
    setenv("UCX_MEM_EVENTS", "no", false);
  }
  return runs_as_ranks;
}
