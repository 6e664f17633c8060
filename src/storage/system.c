#include "storage/system.h"

#include "base/log.h"
#include "base/units.h"
#include "storage/path.h"
#include "storage/settings.h"

#include <pthread.h>
#include <string.h>

typedef struct Mount {
  const char* path;
  FileSystem* system;
} Mount;

typedef VECTOR(Mount) Mounts;

typedef struct HostStorage {
  Mounts mounts; /* its own disks, then the one that remote_disk names */
  SimShare queue;
} HostStorage;

static HostStorage* hosts;
static Mounts shared_mounts;
static FileSystem* last_resort; /* for a host that has no disk and sees none */

static double interval(StorageSetting rate, const SimHost* host, const SimDisk* disk)
{
  double value = storage_setting(rate, host, disk);
  return value > 0 ? 1 / value : 0;
}

static void read_metadata_settings(FileSystem* system, const SimHost* host, const SimDisk* disk)
{
  static const StorageSetting times[] = {[METADATA_OPEN] = SETTING_METADATA_TIME,
                                         [METADATA_STAT] = SETTING_STAT_TIME,
                                         [METADATA_CREATE] = SETTING_CREATE_TIME,
                                         [METADATA_REMOVE] = SETTING_REMOVE_TIME,
                                         [METADATA_CHANGE] = SETTING_METADATA_TIME};
  for (MetadataKind kind = 0; kind < METADATA_KIND_COUNT; kind++)
    system->metadata_times[kind] = storage_setting(times[kind], host, disk);
  if (!system->shared)
    return;
  system->client_change_interval = interval(SETTING_CLIENT_CHANGE_RATE, host, disk);
  system->client_lookup_interval = interval(SETTING_CLIENT_LOOKUP_RATE, host, disk);
  system->client_folder_interval = interval(SETTING_CLIENT_FOLDER_RATE, host, disk);
  system->folder_interval = interval(SETTING_FOLDER_CHANGE_RATE, host, disk);
}

static void read_cache_settings(FileSystem* system, const SimHost* host, const SimDisk* disk)
{
  system->dirty_limit = (int64_t)storage_setting(SETTING_DIRTY_LIMIT, host, disk);
  system->read_ahead = (int64_t)storage_setting(SETTING_READ_AHEAD, host, disk);
  int64_t size = (int64_t)storage_setting(SETTING_CACHE_SIZE, host, disk);
  system->cache_size = MAX(size, system->dirty_limit + 2 * system->read_ahead);
  system->cache_bandwidth = storage_setting(SETTING_CACHE_BANDWIDTH, host, disk);
  system->cache_latency = storage_setting(SETTING_CACHE_LATENCY, host, disk);
}

static FileSystem* system_new(const char* mount, bool shared, SimHost* host, const SimDisk* disk)
{
  FileSystem* system = NEW(FileSystem);
  *system = (FileSystem){.mount = mount,
                         .shared = shared,
                         .metadata_host = host,
                         .metadata_queue.servers = 1,
                         .stripe_size = (int64_t)storage_setting(SETTING_STRIPE_SIZE, host, disk),
                         .stripe_count = (int)storage_setting(SETTING_STRIPE_COUNT, host, disk)};
  read_metadata_settings(system, host, disk);
  read_cache_settings(system, host, disk);
  if (!shared)
    return system;
  system->lock_time = storage_setting(SETTING_LOCK_TIME, host, disk);
  system->contention = storage_setting(SETTING_CONTENTION, host, disk);
  system->client_bandwidth = storage_setting(SETTING_CLIENT_BANDWIDTH, host, disk);
  system->node_bandwidth = storage_setting(SETTING_NODE_BANDWIDTH, host, disk);
  const char* server = host ? sim_host_property(host, "storage/metadata-server") : NULL;
  if (server && !(system->metadata_host = sim_host_named(server)))
    log_fatal("storage/metadata-server names the host '%s', which the platform does not have", server);
  return system;
}

static StorageTarget target_new(char* name, SimHost* host, const SimDisk* disk, bool node_disk)
{
  double size = storage_setting(node_disk ? SETTING_LOCAL_SIZE : SETTING_SIZE, host, disk);
  return (StorageTarget){
      .name = name,
      .host = host,
      .bandwidth = {storage_setting(node_disk ? SETTING_LOCAL_READ_BANDWIDTH : SETTING_READ_BANDWIDTH, host, disk),
                    storage_setting(node_disk ? SETTING_LOCAL_WRITE_BANDWIDTH : SETTING_WRITE_BANDWIDTH, host, disk)},
      .latency = storage_setting(SETTING_LATENCY, host, disk),
      .capacity = size > 0 ? size : INFINITY,
      .queue.servers = 1};
}

/* The result is allocated, and the two functions below take it over. */
static char* mount_path(const SimHost* host, const char* given)
{
  if (given && given[0] != '/')
    log_fatal("host '%s' has a disk mounted at \"%s\", which is not an absolute path", sim_host_name(host), given);
  return path_tidy(given ? given : "/");
}

/* Targets with the same mount make up one file system, which takes its settings from the first. */
static void add_shared_target(char* mount, SimHost* host, const SimDisk* disk, char* name)
{
  FileSystem* system = NULL;
  VECTOR_EACH (Mount, known, &shared_mounts)
    if (strcmp(known->path, mount) == 0)
      system = known->system;
  if (system) {
    free(mount);
  } else {
    system = system_new(mount, true, host, disk);
    VECTOR_PUSH(&shared_mounts, (Mount){mount, system});
  }
  VECTOR_PUSH(&system->targets, target_new(name, host, disk, false));
}

static void add_local_disk(char* mount, SimHost* host, const SimDisk* disk, char* name)
{
  FileSystem* system = system_new(mount, false, host, disk);
  VECTOR_PUSH(&system->targets, target_new(name, host, disk, !disk));
  VECTOR_PUSH(&hosts[sim_host_index(host)].mounts, (Mount){mount, system});
  last_resort = last_resort ? last_resort : system;
}

static void read_disks(SimHost* host)
{
  const char* role = sim_host_property(host, "role");
  bool serves = role && strcmp(role, "storage") == 0;
  SimDisk disk;
  for (int i = 0; sim_host_disk(host, i, &disk); i++)
    (serves ? add_shared_target : add_local_disk)(mount_path(host, sim_disk_property(&disk, "mount")), host, &disk,
                                                  text_format("%s:%s", sim_host_name(host), disk.name));
  const char* local_mount = sim_host_property(host, "storage/local-mount");
  if (local_mount)
    add_local_disk(mount_path(host, local_mount), host, NULL, text_format("%s:local", sim_host_name(host)));
}

/* Each server's first target comes before any second, so that consecutive stripes use different servers. */
static void read_servers(void)
{
  VECTOR(SimHost*) servers = {0};
  for (int i = 0; i < sim_host_count(); i++)
    if (sim_host_serves_storage(sim_host_at(i)))
      VECTOR_PUSH(&servers, sim_host_at(i));
  bool more = true;
  for (int number = 0; more; number++) {
    more = false;
    VECTOR_EACH (SimHost*, host, &servers)
      if (number < storage_setting(SETTING_TARGETS, *host, NULL)) {
        add_shared_target(mount_path(*host, sim_host_property(*host, "storage/mount")), *host, NULL,
                          text_format("%s:%d", sim_host_name(*host), number));
        more = true;
      }
  }
  free(servers.items);
}

static FileSystem* system_with_target(const Mounts* mounts, const char* name)
{
  VECTOR_EACH (Mount, mount, mounts)
    VECTOR_EACH (StorageTarget, target, &mount->system->targets)
      if (strcmp(target->name, name) == 0)
        return mount->system;
  return NULL;
}

/* SMPI's way to mount another host's disk: MOUNT:DISK:HOST. */
static void read_remote_disk(SimHost* host)
{
  const char* given = sim_host_property(host, "remote_disk");
  if (!given)
    return;
  char* mount = text_copy(given);
  char* rest = mount;
  strsep(&rest, ":");
  const char* disk = strsep(&rest, ":");
  SimHost* server = rest ? sim_host_named(rest) : NULL;
  FileSystem* system = NULL;
  if (server) {
    char* name = text_format("%s:%s", rest, disk);
    system = system_with_target(&hosts[sim_host_index(server)].mounts, name);
    system = system ? system : system_with_target(&shared_mounts, name);
    free(name);
  }
  if (!system)
    log_fatal("host '%s' has remote_disk \"%s\", which is not MOUNT:DISK:HOST with a disk of that host",
              sim_host_name(host), given);
  VECTOR_PUSH(&hosts[sim_host_index(host)].mounts, (Mount){mount_path(host, mount), system});
  free(mount);
}

static FileSystem* stand_in(void)
{
  FileSystem* system = system_new("/", true, NULL, NULL);
  VECTOR_PUSH(&system->targets, target_new(text_copy("default"), NULL, NULL, false));
  const double* bandwidth = system->targets.items->bandwidth;
  log_warning("the platform has no disks, so files are timed on one shared disk that reads %s and writes %s, with no "
              "network cost (see storage/read-bandwidth and storage/write-bandwidth)",
              units_format(bandwidth[READING], UNIT_BYTES_PER_SECOND).text,
              units_format(bandwidth[WRITING], UNIT_BYTES_PER_SECOND).text);
  return system;
}

static void discover(void)
{
  hosts = NEW_ARRAY(HostStorage, sim_host_count());
  for (int i = 0; i < sim_host_count(); i++) {
    hosts[i].queue.servers = 1;
    read_disks(sim_host_at(i));
  }
  read_servers();
  for (int i = 0; i < sim_host_count(); i++)
    read_remote_disk(sim_host_at(i));
  if (!last_resort && shared_mounts.count == 0)
    last_resort = stand_in();
}

/* Any thread of a rank may be the first to name a file. */
static const Mounts* mounts_of(const SimHost* client)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, discover);
  return &hosts[sim_host_index(client)].mounts;
}

static const Mount* longest_match(const Mount* best, const Mounts* mounts, const char* path)
{
  VECTOR_EACH (Mount, mount, mounts)
    if ((!best || strlen(mount->path) > strlen(best->path)) && path_enters(path, mount->path))
      best = mount;
  return best;
}

Location system_locate(SimHost* client, const char* path)
{
  const Mounts* own = mounts_of(client);
  const Mount* mount = longest_match(longest_match(NULL, own, path), &shared_mounts, path);
  if (mount)
    return (Location){mount->system, strcmp(mount->path, "/") != 0 ? mount->path : NULL};
  const Mounts* visible = shared_mounts.count ? &shared_mounts : own;
  return (Location){visible->count ? visible->items->system : last_resort, NULL};
}

bool system_has_mount_below(SimHost* client, const char* path)
{
  const Mounts* lists[] = {mounts_of(client), &shared_mounts};
  for (size_t i = 0; i < COUNT_OF(lists); i++)
    VECTOR_EACH (Mount, mount, lists[i])
      if (path_within(mount->path, path))
        return true;
  return false;
}

bool system_has_disks(void)
{
  if (sim_platform_has_property("storage/servers") || sim_platform_has_property("storage/local-mount"))
    return true;
  for (int i = 0; i < sim_host_count(); i++)
    if (sim_host_disk(sim_host_at(i), 0, &(SimDisk){0}))
      return true;
  return false;
}

SimShare* system_node_queue(const SimHost* client)
{
  return &hosts[sim_host_index(client)].queue;
}
