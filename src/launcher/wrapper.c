/* smpicc and its kin: the compiler, with Orrery's headers and library. Built once for each language. */
#include "base/log.h"
#include "base/vector.h"
#include "launcher/prefix.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef enum Part { COMMAND = 1, COMPILING = 2, LINKING = 4 } Part;

typedef struct Query {
  const char* name; /* given after one dash or two */
  int parts;
  const char* folder; /* of the prefix, to be printed instead */
  const char* text;   /* likewise */
} Query;

/* MPICH's and Open MPI's, which is what build systems ask. */
static const Query queries[] = {
    {"show", .parts = COMMAND | COMPILING | LINKING},
    {"showme", .parts = COMMAND | COMPILING | LINKING},
    {"compile-info", .parts = COMMAND | COMPILING},
    {"compile_info", .parts = COMMAND | COMPILING},
    {"link-info", .parts = COMMAND | COMPILING | LINKING},
    {"link_info", .parts = COMMAND | COMPILING | LINKING},
    {"show-compile-info", .parts = COMPILING},
    {"show-link-info", .parts = LINKING},
    {"showme:command", .parts = COMMAND},
    {"showme:compile", .parts = COMPILING},
    {"showme:link", .parts = LINKING},
    {"showme:incdirs", .folder = "include"},
    {"showme:libdirs", .folder = "lib"},
    {"showme:libs", .text = "mpi_abi"},
    {"showme:version", .text = "Orrery " ORRERY_VERSION},
};

static VECTOR(const char*) words;
static char* include_folder;
static char* library_folder;
/* With -check, the program's calls of these go through src/check/program/instrumentation.c. */
static const char* const wrapped[] = {"memcpy", "memmove", "memset", "memcmp", "strcpy"};
static const char* const wrapped_guards[] = {"pthread_once", "__cxa_guard_acquire", "__cxa_guard_release"};

static void add(const char* word)
{
  VECTOR_PUSH(&words, word);
}

static const Query* find_query(const char* word)
{
  for (const Query* query = queries; *word == '-' && query < queries + COUNT_OF(queries); query++)
    if (strcmp(word + (word[1] == '-' ? 2 : 1), query->name) == 0)
      return query;
  return NULL;
}

static bool stops_before_linking(const char* word)
{
  static const char* const flags[] = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"};
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (strcmp(word, flags[i]) == 0)
      return true;
  return false;
}

static bool is_check_flag(const char* word)
{
  return strcmp(word, "-check") == 0 || strcmp(word, "--check") == 0;
}

static bool uses_clang(void)
{
  const char* chosen = getenv(COMPILER_VARIABLE);
  return strstr(chosen && *chosen ? chosen : COMPILER, "clang") != NULL;
}

/* The variable may hold several words, as "ccache gcc" does. */
static void add_compiler(void)
{
  static char* compiler;
  const char* chosen = getenv(COMPILER_VARIABLE);
  if (!chosen || !chosen[strspn(chosen, " ")]) {
    add(access(COMPILER, X_OK) == 0 ? COMPILER : basename(COMPILER));
    return;
  }
  compiler = text_copy(chosen);
  for (const char* word = strtok(compiler, " "); word; word = strtok(NULL, " "))
    add(word);
}

/* A profiling tool defines MPI's functions itself, which it cannot do where they are macros. */
static bool defines_mpi_functions(const char* path)
{
  const char* suffix = strrchr(path, '.');
  FILE* file = *path != '-' && suffix && (suffix[1] == 'c' || suffix[1] == 'C') ? fopen(path, "r") : NULL;
  if (!file)
    return false;
  char* text = NULL;
  size_t size;
  bool found = getdelim(&text, &size, '\0', file) > 0 && strstr(text, "PMPI_");
  free(text);
  fclose(file);
  return found;
}

/* The thread sanitizer's instrumentation without its library: libmpi_abi has the functions that it calls. GCC would
 * link that library if its driver saw the flag, so a spec file gives it to the compiler proper. */
static void add_instrumenting(bool is_clang, bool wraps_calls)
{
  static const char* const of_clang[] = {"-fno-sanitize=address",
                                         "-fsanitize=thread",
                                         "-Xclang",
                                         "-mllvm",
                                         "-Xclang",
                                         "-tsan-instrument-func-entry-exit=0"};
  add("-g");
  for (size_t i = 0; is_clang && i < COUNT_OF(of_clang); i++)
    add(of_clang[i]);
  add(is_clang ? "-fno-sanitize-link-runtime" : text_format("-specs=%s/check.specs", library_folder));
  add("-fno-plt");
  for (size_t i = 0; !FOR_FORTRAN && i < COUNT_OF(wrapped); i++)
    add(text_format("-fno-builtin-%s", wrapped[i]));
  if (!FOR_FORTRAN && wraps_calls)
    add("-DORRERY_CHECK_BUFFERS");
}

static void add_wrapping(void)
{
  for (size_t i = 0; i < COUNT_OF(wrapped); i++)
    add(text_format("-Wl,--wrap=%s", wrapped[i]));
  for (size_t i = 0; i < COUNT_OF(wrapped_guards); i++)
    add(text_format("-Wl,--wrap=%s", wrapped_guards[i]));
  add("-lorrery_check");
}

static void add_compiling(void)
{
  add(text_format("-I%s", include_folder));
  if (FOR_FORTRAN)
    add("-fallow-argument-mismatch"); /* mpif.h declares no interfaces, so buffers of two types look like a mistake */
  add("-fstack-clash-protection");    /* or a large frame could leap the guard page into another rank's stack */
}

/* A program that calls no MPI function itself must still load the library, to be started as ranks. */
static void add_linking(bool for_real)
{
  if (SANITIZED)
    add("-fsanitize=address,undefined");
  add(text_format("-L%s", library_folder));
  add(text_format("-Wl,-rpath,%s", library_folder));
  if (for_real)
    add("-Wl,--push-state,--no-as-needed");
  add("-lmpi_abi");
  if (for_real)
    add("-Wl,--pop-state");
}

/* Build systems expect the quotes after the flag: -I"/a b". */
static void print_word(const char* word, char end)
{
  static const char* const flags[] = {"-I", "-L", "-Wl,-rpath,"};
  bool is_plain = *word && !strpbrk(word, " \t\n\"'\\$`&|;<>()*?[]#~");
  for (size_t i = 0; !is_plain && i < COUNT_OF(flags); i++)
    if (strncmp(word, flags[i], strlen(flags[i])) == 0) {
      word += printf("%s", flags[i]);
      break;
    }
  const char* quote = is_plain ? "" : "\"";
  fputs(quote, stdout);
  for (; *word; word++)
    printf("%s%c", strchr("\"\\$`", *word) ? "\\" : "", *word);
  printf("%s%c", quote, end);
}

static NORETURN void answer(const Query* query)
{
  if (query->text)
    puts(query->text);
  if (query->folder)
    print_word(prefix_path(query->folder), '\n');
  for (size_t i = 0; i < words.count; i++)
    print_word(words.items[i], i + 1 < words.count ? ' ' : '\n');
  _exit(fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

int main(int argc, char** argv)
{
  include_folder = prefix_path("include");
  library_folder = prefix_path("lib");
  const Query* query = NULL;
  bool links = true;
  bool checks = false;
  bool wraps_calls = true;
  bool has_input = false; /* "smpicc -v" must not try to link */
  for (int i = 1; i < argc; i++) {
    query = query ? query : find_query(argv[i]);
    checks = checks || is_check_flag(argv[i]);
    links = links && !stops_before_linking(argv[i]);
    has_input = has_input || argv[i][0] != '-' || !argv[i][1] || argv[i][1] == 'l';
  }
  int parts = query ? query->parts : COMMAND | COMPILING | (has_input ? LINKING : 0);
  if (parts & COMMAND)
    add_compiler();
  if (parts & COMPILING)
    add_compiling();
  for (int i = 1; checks && i < argc; i++)
    wraps_calls = wraps_calls && !defines_mpi_functions(argv[i]);
  if (parts & COMPILING && checks)
    add_instrumenting(uses_clang(), wraps_calls);
  for (int i = 1; parts & COMMAND && i < argc; i++)
    if (strcmp(argv[i], "-trace-call-location") == 0) /* SMPI's flag; Orrery finds lines in the debug information */
      add("-g");
    else if (!find_query(argv[i]) && !is_check_flag(argv[i]))
      add(argv[i]);
  if (parts & LINKING && links && checks)
    add_wrapping();
  if (parts & LINKING && links)
    add_linking(!query);
  if (query)
    answer(query);
  add(NULL);
  execvp(words.items[0], (char* const*)words.items);
  log_fatal("cannot run the compiler %s: %m; set " COMPILER_VARIABLE " to another", words.items[0]);
}
