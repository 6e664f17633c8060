#include "runtime/loader/objects.h"

#include "base/log.h"
#include "base/option.h"
#include "base/vector.h"
#include "runtime/launch/orders.h"
#include "runtime/libc/real.h"
#include "runtime/loader/constant_copies.h"
#include "runtime/loader/image.h"
#include "runtime/loader/layers.h"
#include "runtime/rank.h"
#include "runtime/threads/openmp.h"
#include "runtime/timing/bench.h"
#include "sim/kernel/thread_pointer.h"

#include <string.h>
#include <strings.h>

OPTION(shared_libraries, .name = "orrery/shared-libraries", .type = OPTION_TEXT,
       .preset = "libcurl,libcurl-gnutls,libcrypto,libssl,libgnutls,libz",
       .help = "Libraries that all ranks share, as threads would, along with what only they need: names up to "
               "\".so\", between commas. The preset names thread-safe ones that HDF5 and netCDF bring in, which are "
               "slow to start and to swap.");

#define LIBRARY_NAME "libmpi_abi"

#ifdef __x86_64__
#define OPENMP_IF_SHARED ""
#else
#define OPENMP_IF_SHARED "libgomp,libomp," /* their threads are real */
#endif

/* The libraries that ranks always share: those that the process itself runs on, and those without state that a program
 * could see. */
static const char system_libraries[] =
    LIBRARY_NAME ",libsimgrid,linux-vdso,ld-linux-x86-64,ld-linux-aarch64,libc,libm,libmvec,libdl,librt,libpthread,"
                 "libstdc++,libgcc_s,libquadmath,libatomic," OPENMP_IF_SHARED "libasan,libubsan,liblsan,libtsan,"
                 "libclang_rt.asan-x86_64,libclang_rt.asan-aarch64,libjemalloc,libtcmalloc,libtcmalloc_minimal,"
                 "libmimalloc";

typedef enum Origin { WITH_PROGRAM, OPENED, OPENED_BY_SYSTEM } Origin;

typedef struct Object {
  Image image;
  Origin origin;
  VECTOR(SegmentImage) variables;
  VECTOR(struct Object*) needs;
  VECTOR(bool) constructed; /* by rank id; false past the end */
  bool is_needed;           /* by another that came with the program */
  bool is_private;
  bool is_deferred; /* the loader has not run its constructors */
} Object;

typedef VECTOR(Object*) Objects;

static Objects objects;      /* as loaded, the executable first */
static Objects private_ones; /* each after those that it needs */
static size_t program_count; /* how many of these came with the program */

static bool is_listed(const char* list, const char* name)
{
  const char* suffix = strstr(name, ".so");
  size_t length = suffix ? (size_t)(suffix - name) : strlen(name);
  for (const char* item = list; *item; item += strspn(item, ", ")) {
    size_t item_length = strcspn(item, ", ");
    if (length && item_length == length && strncmp(item, name, length) == 0)
      return true;
    item += item_length;
  }
  return false;
}

static bool is_system(const Object* object)
{
  static const char valgrind_prefix[] = "vgpreload_";
  return is_listed(system_libraries, object->image.name) || layer_library_named(object->image.name) ||
         strncmp(object->image.name, valgrind_prefix, strlen(valgrind_prefix)) == 0;
}

static Object* object_at(const void* address)
{
  VECTOR_EACH (Object*, object, &objects)
    if (image_holds(&(*object)->image, address))
      return *object;
  return NULL;
}

/* The executable holds copies of libraries' variables, which the loader put where the file has only zeros. */
static void record_copy(UNUSED const char* name, char* copy, size_t size, void* executable)
{
  if (copy)
    VECTOR_EACH (SegmentImage, variables, &((Object*)executable)->variables)
      segment_image_refresh(variables, copy, size);
}

static int notice(struct dl_phdr_info* loaded, UNUSED size_t size, void* origin)
{
  VECTOR_EACH (Object*, known, &objects)
    if ((*known)->image.headers == loaded->dlpi_phdr)
      return 0;
  Object* object = NEW(Object);
  object->image = image_from(loaded);
  object->origin = *(Origin*)origin;
  for (int i = 0; !is_system(object); i++) {
    SegmentImage variables = image_variables(&object->image, i);
    if (!variables.size)
      break;
    VECTOR_PUSH(&object->variables, variables);
  }
  if (!objects.count)
    image_each_import(&object->image, record_copy, object);
  VECTOR_PUSH(&objects, object);
  return 0;
}

static void find_needs(Object* object)
{
  const char* name;
  for (int i = 0; (name = image_needed(&object->image, i)); i++)
    VECTOR_EACH (Object*, other, &objects) {
      const Image* image = &(*other)->image;
      if (strcmp(name, image->name) == 0 || strcmp(basename(name), basename(image->path)) == 0) {
        (*other)->is_needed |= object->origin == WITH_PROGRAM;
        VECTOR_PUSH(&object->needs, *other);
        break;
      }
    }
}

/* The standard ABI goes first, so that a program of that ABI keeps it whatever its libraries need. */
static void choose_abi(size_t first_new)
{
  for (int foreign = false; foreign <= true; foreign++)
    for (size_t i = first_new; i < objects.count; i++)
      VECTOR_EACH (Object*, need, &objects.items[i]->needs) {
        const LayerLibrary* library = layer_library_named((*need)->image.name);
        if (is_system(objects.items[i]))
          break;
        if (foreign && library)
          layers_choose(library, objects.items[i]->image.name);
        else if (!foreign && is_listed(LIBRARY_NAME, (*need)->image.name))
          layers_choose_none(objects.items[i]->image.name);
      }
}

static void notice_new(Origin origin)
{
  size_t known = objects.count;
  dl_iterate_phdr(notice, &origin);
  for (size_t i = known; i < objects.count; i++)
    find_needs(objects.items[i]);
  choose_abi(known);
}

void objects_notice(void)
{
  notice_new(WITH_PROGRAM);
}

static void leave_to_loader(Object* object)
{
  if (!object->is_deferred)
    return;
  object->is_deferred = false;
  VECTOR_EACH (Object*, need, &object->needs)
    leave_to_loader(*need);
}

void objects_defer_constructors(void)
{
  VECTOR_EACH (Object*, object, &objects)
    (*object)->is_deferred = true;
  for (size_t i = 1; i < objects.count; i++)
    if (is_system(objects.items[i]) || !image_can_defer_constructors(&objects.items[i]->image))
      leave_to_loader(objects.items[i]);
  for (size_t i = 1; i < objects.count; i++)
    if (objects.items[i]->is_deferred)
      image_defer_constructors(&objects.items[i]->image);
}

void objects_notice_shared(void)
{
  notice_new(OPENED_BY_SYSTEM);
}

/* `depth` ends the search in a cycle of libraries. */
static bool needs_mpi(const Object* object, int depth)
{
  if (is_system(object))
    return is_listed(LIBRARY_NAME, object->image.name) || layer_library_named(object->image.name);
  VECTOR_EACH (Object*, need, &object->needs)
    if (depth > 0 && needs_mpi(*need, depth - 1))
      return true;
  return false;
}

bool objects_use_mpi(void)
{
  enum { DEEPEST_NEED = 8 };
  return needs_mpi(objects.items[0], DEEPEST_NEED);
}

bool objects_is_private(const void* address)
{
  const Object* object = object_at(address);
  return object && object->is_private;
}

/* `wanted` points to a name, and then to NULL once that is found. */
static void look_for_import(const char* name, UNUSED char* copy, UNUSED size_t size, void* wanted)
{
  if (*(const char**)wanted && strcmp(name, *(const char**)wanted) == 0)
    *(const char**)wanted = NULL;
}

bool objects_use(const char* name)
{
  VECTOR_EACH (Object*, object, &private_ones)
    image_each_import(&(*object)->image, look_for_import, &name);
  return !name;
}

const char* objects_name_at(const void* address)
{
  const Object* object = object_at(address);
  return object ? object->image.name : "";
}

bool objects_may_switch_in(const void* address)
{
  enum { PAGE_BITS = 12 };
  static struct {
    uintptr_t page;
    bool answer;
  } recent[64];
  uintptr_t page = (uintptr_t)address >> PAGE_BITS;
  __auto_type slot = &recent[page % COUNT_OF(recent)];
  if (slot->page != page) {
    const Object* object = object_at(address);
    slot->page = page;
    slot->answer = !object || !is_system(object) || strstr(object->image.name, "asan"); /* it passes calls on */
  }
  return slot->answer;
}

static bool is_constructed(const Object* object, size_t rank_id)
{
  return rank_id < object->constructed.count && object->constructed.items[rank_id];
}

static void set_constructed(Object* object, size_t rank_id, bool constructed)
{
  bool was_in_user_code = bench_in_user_code;
  bench_in_user_code = false; /* the table is no memory of the rank's */
  while (object->constructed.count <= rank_id)
    VECTOR_PUSH(&object->constructed, false);
  bench_in_user_code = was_in_user_code;
  object->constructed.items[rank_id] = constructed;
}

/* SimGrid's library exports an MPI of its own, which would take the calls that Orrery does not define. */
static void refuse_foreign_mpi(const char* name, UNUSED char* copy, UNUSED size_t size, UNUSED void* context)
{
  const char* unprofiled = name + (*name == 'P' || *name == 'p');
  if (strncasecmp(unprofiled, "mpi_", 4) == 0 && is_listed("libsimgrid", objects_name_at(dlsym(RTLD_DEFAULT, name))))
    log_fatal("the program calls %s, which would reach SimGrid's SMPI; Orrery does not provide it, or the program "
              "links libsimgrid first",
              name);
}

/* Of the exported variable or function at `address`; 0 for a stub that stands for another object's. */
static size_t size_of_definition(const void* address)
{
  Dl_info place;
  const ElfW(Sym)* symbol = NULL;
  dladdr1(address, &place, (void**)&symbol, RTLD_DL_SYMENT);
  return symbol && symbol->st_shndx != SHN_UNDEF ? symbol->st_size : 0;
}

void* objects_import(const Image* importer, const char* name)
{
  void* function = dlsym(RTLD_DEFAULT, name);
  if (function && size_of_definition(function))
    return function;
  void* handle = *importer->path ? REAL(dlopen)(importer->path, RTLD_LAZY | RTLD_NOLOAD) : RTLD_NEXT;
  if (!(function = dlsym(handle, name)))
    log_fatal("the program calls %s, which none of its libraries defines", name);
  return function;
}

/* Makes std::cout and the other C++ streams private, since programs set their format or buffer in each rank. They are
 * private already if the compiler copied them into the executable, but otherwise lie in the shared libstdc++. */
static void take_cxx_stream(const char* name, UNUSED char* copy, UNUSED size_t size, UNUSED void* context)
{
  static const char* const streams[] = {"_ZSt3cin", "_ZSt4cout", "_ZSt4cerr", "_ZSt4clog"};
  static bool taken[COUNT_OF(streams)];
  for (size_t i = 0; i < COUNT_OF(streams); i++) {
    if (taken[i] || strcmp(name, streams[i]) != 0)
      continue;
    taken[i] = true;
    char* stream = dlsym(RTLD_DEFAULT, name);
    size_t stream_size = size_of_definition(stream);
    if (object_at(stream) != objects.items[0] && stream_size) {
      SegmentImage image = segment_image(stream, stream_size, stream, stream_size);
      segments_add(&image, false);
    }
  }
}

/* Those of main threads lie under the usual thread pointer, and are swapped like globals. */
static void add_thread_variables(const Image* image)
{
  void* pointer = thread_pointer_set(NULL);
  SegmentImage variables = image_thread_variables(image);
  thread_pointer_set(pointer);
  if (!variables.size)
    return;
  control_blocks_add(&variables);
  segments_add(&variables, false);
}

static void make_private(Object* object, int loader_id)
{
  if (object->is_private || is_system(object) || is_listed(shared_libraries.text, object->image.name))
    return;
  object->is_private = true;
  VECTOR_EACH (Object*, need, &object->needs)
    make_private(*need, loader_id);
  image_each_import(&object->image, refuse_foreign_mpi, NULL);
  image_each_import(&object->image, take_cxx_stream, NULL);
  openmp_note_object(&object->image);
  image_divert_imports(&object->image, openmp_stub_for, object->variables.items, object->variables.count);
  VECTOR_EACH (SegmentImage, variables, &object->variables)
    constant_copies_add_rest(variables);
  add_thread_variables(&object->image);
  set_constructed(object, loader_id, !object->is_deferred);
  VECTOR_PUSH(&private_ones, object);
}

/* The executable's copy of a shared library's variable, such as std::cout, is recorded again after that library's
 * constructors have run, because they do not run again for each rank. */
static void settle_copy(const char* name, char* copy, size_t size, void* executable)
{
  if (!copy)
    return;
  VECTOR_EACH (Object*, library, &objects) {
    void* handle = *library == executable ? NULL : REAL(dlopen)((*library)->image.path, RTLD_LAZY | RTLD_NOLOAD);
    const void* original = handle ? dlsym(handle, name) : NULL;
    if (!original)
      continue;
    const Object* owner = object_at(original);
    if (!owner || is_system(owner) || is_listed(shared_libraries.text, owner->image.name))
      record_copy(name, copy, size, executable);
    if (owner && layer_library_named(owner->image.name))
      constant_copies_note(copy, size);
    break;
  }
  dlerror();
}

static void construct_for_all(Object* object, int argc, char** argv)
{
  if (!object->is_deferred)
    return;
  object->is_deferred = false;
  VECTOR_EACH (Object*, need, &object->needs)
    construct_for_all(*need, argc, argv);
  image_run_constructors(&object->image, argc, argv);
}

void objects_make_private(int argc, char** argv)
{
  Object* executable = objects.items[0];
  for (size_t i = objects.count; i-- > 0;)
    if (is_listed(shared_libraries.text, objects.items[i]->image.name))
      construct_for_all(objects.items[i], argc, argv);
  const void* allocator = dlsym(RTLD_DEFAULT, "malloc");
  if (object_at(allocator) == executable && size_of_definition(allocator))
    log_fatal("the program has its own malloc linked in, which ranks cannot share; link the allocator or the "
              "sanitizer as a shared library (with Clang, -shared-libsan)");
  image_each_import(&executable->image, settle_copy, executable);
  for (size_t i = objects.count; i-- > 0;)
    if (objects.items[i]->origin == WITH_PROGRAM && !objects.items[i]->is_needed)
      make_private(objects.items[i], 0);
  /* The constructor that opened one of these opens it again in each rank. They come last, in case it does not. */
  VECTOR_EACH (Object*, object, &objects)
    if ((*object)->origin == OPENED)
      make_private(*object, 0);
  program_count = private_ones.count;
}

static void construct(Object* object)
{
  if (!object->is_private || is_constructed(object, rank_current->id))
    return;
  set_constructed(object, rank_current->id, true);
  VECTOR_EACH (Object*, need, &object->needs)
    construct(*need);
  image_run_constructors(&object->image, rank_current->job->argc, rank_current->job->argv);
}

void objects_construct_program(void)
{
  for (size_t i = 0; i < program_count; i++)
    construct(private_ones.items[i]);
}

/* Calls meant for it would reach Orrery with handles of another ABI. */
static void refuse_unknown_mpi(const Object* object)
{
  if (!is_system(object) && is_listed("libmpi,libmpich,libmpi_cray,libmpi_ibm", object->image.name))
    log_fatal("the program loads %s, an MPI whose ABI Orrery lacks; rebuild what needs it with smpicc",
              object->image.path);
}

void objects_notice_opened(void)
{
  size_t known = objects.count;
  notice_new(OPENED);
  if (!rank_current)
    return;
  size_t count = objects.count;
  for (size_t i = known; i < count; i++)
    refuse_unknown_mpi(objects.items[i]);
  for (size_t i = known; i < count; i++)
    make_private(objects.items[i], rank_current->id);
  for (size_t i = known; i < count; i++)
    VECTOR_EACH (Object*, need, &objects.items[i]->needs)
      construct(*need);
}

void* objects_finish_opening(void* handle, const void* dynamic)
{
  Object* object = object_at(dynamic);
  if (!object)
    return handle;
  const char* name = object->image.name;
  if (layer_library_named(name))
    layers_choose(layer_library_named(name), "");
  else if (is_listed(LIBRARY_NAME, name))
    layers_choose_none("");
  else
    construct(object);
  /* Of two objects with one soname, the loader finds the first. */
  return is_system(object) && is_mpi_library(name) ? REAL(dlopen)(name, RTLD_LAZY | RTLD_NOLOAD) : handle;
}

void objects_destruct(void)
{
  for (size_t i = private_ones.count; i-- > 0;) {
    Object* object = private_ones.items[i];
    if (is_constructed(object, rank_current->id)) {
      set_constructed(object, rank_current->id, false);
      image_run_destructors(&object->image);
    }
  }
}
