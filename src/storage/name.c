#include "storage/name.h"

#include "base/log.h"
#include "base/map.h"
#include "base/option.h"
#include "runtime/run.h"
#include "storage/path.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

OPTION(root_name, .name = "storage/root", .type = OPTION_TEXT, .preset = "orrery-files",
       .help = "The real folder that holds the files under the platform's mounts, other than /.");
OPTION(contents, .name = "storage/contents", .type = OPTION_FLAG, .preset = "yes",
       .help = "Whether what is written is kept. If not, the files of MPI-IO and new ones under storage/root keep only "
               "their sizes and read as zeros: for studies of files too large to store.");
OPTION(free_folders, .name = "storage/free-folders", .type = OPTION_TEXT,
       .preset = "/bin,/boot,/lib,/lib32,/lib64,/nix,/opt,/run,/sbin,/snap,/usr,/var",
       .help = "Folders whose files POSIX calls reach at no cost, between commas, besides /dev, /etc, /proc and /sys. "
               "The run's own folder and the platform's mounts are timed even within them.");

static char* start;        /* the folder that the run began in */
static char* root;         /* tidy; NULL if the option is empty */
static char* placeholders; /* NULL until it is needed */
static ByteMap hidden;     /* real paths */
static VECTOR(char*) system_folders;
static bool is_imagined;

bool storage_keeps_contents(void)
{
  return contents.flag;
}

void storage_leave_real_files(void)
{
  free(option_assign(&contents, "no", OPTION_FROM_USER));
  is_imagined = true;
}

bool storage_is_imagined(void)
{
  return is_imagined;
}

bool name_is_of_machine(const char* path)
{
  static const char* const folders[] = {"/dev", "/etc", "/proc", "/sys"};
  for (size_t i = 0; i < COUNT_OF(folders); i++)
    if (path_within(path, folders[i]))
      return true;
  return strcmp(path, "/") == 0; /* getpwuid and its kin examine it while they hold a lock that all ranks share */
}

bool name_is_installed(const char* shown)
{
  return strstr(shown, "/lib/") || strstr(shown, "/lib64/");
}

static bool is_in_system_folder(const char* path)
{
  if (name_is_of_machine(path))
    return true;
  VECTOR_EACH (char*, folder, &system_folders)
    if (path_within(path, *folder))
      return !path_within(path, start) || path_within(*folder, start);
  return false;
}

static bool exists(const char* path)
{
  struct stat status;
  return lstat(path, &status) == 0;
}

static bool parent_exists(const char* path)
{
  char* parent = text_format("%.*s/.", (int)(strrchr(path, '/') - path), path);
  bool found = exists(parent);
  free(parent);
  return found;
}

static const char* placeholder_folder(void)
{
  if (placeholders)
    return placeholders;
  const char* temporary = getenv("TMPDIR");
  char* pattern = text_format("%s/orrery-XXXXXX", temporary && *temporary == '/' ? temporary : P_tmpdir);
  if (!mkdtemp(pattern) || !(placeholders = realpath(pattern, NULL)))
    log_fatal("cannot make the folder %s, which %s:no needs: %m", pattern, contents.name);
  free(pattern);
  return placeholders;
}

static void move_into(Name* name, const char* folder, const char* path)
{
  char* real = text_format("%s%s", folder, path);
  free(name->real);
  name->real = real;
  name->is_moved = true;
  name->is_placeholder = folder == placeholders;
  name->is_under_root = folder == root;
}

static bool exists_in(const char* folder, const char* path, bool (*test)(const char* path))
{
  if (!folder)
    return false;
  char* real = text_format("%s%s", folder, path);
  bool found = test(real);
  free(real);
  return found;
}

static bool is_file(const char* path)
{
  struct stat status;
  return lstat(path, &status) == 0 && !S_ISDIR(status.st_mode);
}

static bool is_visible(const char* path)
{
  return !byte_map_get(&hidden, TEXT_KEY(path)) && exists(path);
}

/* Where a path that leads to nothing yet belongs, if that is not the path itself. */
static void move_new(Name* name, const char* path, const char* mount, unsigned use)
{
  if (!root && contents.flag)
    log_fatal("option %s is empty, and must name a folder", root_name.name);
  const char* folder = contents.flag ? root : placeholder_folder();
  move_into(name, folder, path);
  bool is_provided = path_within(mount, path); /* the mount, or a folder above it */
  if (!(use & NAME_CREATES) && !is_provided)
    return;
  char* top = text_format("%s%s/", folder, mount);
  path_make_parents(top);
  free(top);
  if (use & NAME_BY_MPI || (!contents.flag && exists_in(root, path, parent_exists)))
    path_make_parents(name->real);
}

/* A real file comes before one in storage/root. MPI-IO makes no real one under a mount. */
static void find_under_mount(Name* name, const char* path, const char* mount, unsigned use)
{
  if (is_visible(path))
    return;
  if (exists_in(placeholders, path, exists))
    move_into(name, placeholders, path);
  else if (exists_in(root, path, is_visible))
    move_into(name, root, path);
  else if (use & NAME_BY_MPI || !exists(mount) || exists(path) ||
           (!parent_exists(path) &&
            (exists_in(root, path, parent_exists) || exists_in(placeholders, path, parent_exists))))
    move_new(name, path, mount, use);
}

/* Without contents, MPI-IO makes a placeholder where it would make a real file. A deleted one stays behind that. */
static void find_without_contents(Name* name, const char* path, unsigned use)
{
  bool is_made = use & NAME_BY_MPI && use & NAME_CREATES && !exists(path);
  if (!is_made && !byte_map_get(&hidden, TEXT_KEY(path)))
    return;
  move_into(name, placeholder_folder(), path);
  if (use & NAME_CREATES)
    path_make_parents(name->real);
}

/* The path that a rank means by one in a folder of Orrery's, which it can reach by changing directory. */
static const char* meaning_of(SimHost* client, const char* path)
{
  const char* rest = placeholders ? path_within(path, placeholders) : NULL;
  if (rest && *rest)
    return rest;
  rest = root ? path_within(path, root) : NULL;
  return rest && *rest && system_locate(client, rest).mount ? rest : NULL;
}

static const char* shown_of(const char* path)
{
  const char* rest = path_within(path, start);
  return !rest ? path : rest[0] && rest[1] ? rest + 1 : ".";
}

/* A relative path within the run's folder is under no mount, so that a prediction does not depend on where it is made.
 */
Name name_resolve(SimHost* client, const char* folder, const char* path, unsigned use)
{
  char* directory = path[0] == '/' || folder ? NULL : getcwd(NULL, 0);
  Name name = {.real = path[0] == '/' ? text_copy(path)
                                      : text_format("%s/%s",
                                                    folder      ? folder
                                                    : directory ? directory
                                                                : start,
                                                    path)};
  free(directory);
  char* tidy = path_tidy(name.real);
  const char* inner = meaning_of(client, tidy);
  const char* meant = inner ? inner : tidy;
  Location location = system_locate(client, inner ? inner : path[0] == '/' ? path : shown_of(tidy));
  name.system = location.system;
  name.shown = text_copy(location.mount ? meant : shown_of(meant));
  name.is_free = !location.mount && is_in_system_folder(meant);

  if (is_imagined)
    name.is_placeholder = true;
  else if (inner && contents.flag)
    name.is_under_root = true;
  else if (exists_in(placeholders, meant, is_file))
    move_into(&name, placeholders, meant);
  else if (location.mount)
    find_under_mount(&name, meant, location.mount, use);
  else if (system_has_mount_below(client, meant) && !exists(meant))
    move_new(&name, meant, meant, use);
  else if (!contents.flag)
    find_without_contents(&name, meant, use);

  if (inner && !contents.flag && !name.is_moved)
    move_into(&name, "", meant);
  if (name.is_moved && *path && path[strlen(path) - 1] == '/') {
    char* real = text_format("%s/", name.real);
    free(name.real);
    name.real = real;
  }
  free(tidy);
  return name;
}

void name_clear(Name* name)
{
  free(name->shown);
  free(name->real);
}

static char* absolute_tidy(const char* path)
{
  char* absolute = text_format("%s/%s", path[0] == '/' ? "" : start, path);
  char* tidy = path_tidy(absolute);
  free(absolute);
  return tidy;
}

void name_put_beside(Name* target, const Name* source)
{
  bool goes_to_root = source->is_under_root && !target->is_moved && !target->is_under_root &&
                      source->system == target->system && target->shown[0] == '/' && !exists(target->real);
  if (!goes_to_root && (!source->is_placeholder || target->is_placeholder))
    return;
  if (!parent_exists(target->real))
    return;
  if (exists(target->real))
    name_hide(target);
  char* path = absolute_tidy(target->shown);
  move_into(target, goes_to_root ? root : placeholders, path);
  path_make_parents(target->real);
  free(path);
}

void name_hide(const Name* name)
{
  char* path = path_tidy(name->real);
  if (!byte_map_get(&hidden, TEXT_KEY(path)))
    byte_map_put(&hidden, TEXT_KEY(path), &hidden);
  free(path);
}

static void job_began(Job* job)
{
  if (job->first_id > 0)
    return;
  if (!(start = getcwd(NULL, 0)))
    start = text_copy("/");
  if (*root_name.text && !(root = realpath(root_name.text, NULL)))
    root = absolute_tidy(root_name.text);
  char* list = text_copy(free_folders.text);
  for (char *rest = list, *folder; (folder = strtok_r(rest, ",", &rest));)
    VECTOR_PUSH(&system_folders, absolute_tidy(folder + strspn(folder, " ")));
  free(list);
}

static int remove_placeholder(const char* path, UNUSED const struct stat* status, UNUSED int kind,
                              UNUSED struct FTW* place)
{
  remove(path);
  return 0;
}

static void run_ended(UNUSED RunEnding ending)
{
  enum { OPEN_FOLDERS = 8 };
  if (placeholders)
    nftw(placeholders, remove_placeholder, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

RUN_OBSERVER(names, .job_began = job_began, .run_ended = run_ended);
