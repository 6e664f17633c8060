/* Prints who has laid out a platform, its hosts, and the links between each two of them, to the last bit.
 * Usage: routes PLATFORM [OPTION:VALUE]... */
#include "loading.h"
#include "sim/network/path.h"
#include "sim/platform/host.h"

#include <stdio.h>

int main(int argc, char** argv)
{
  (void)argc;
  load_platform(argv[1], argv + 2);
  puts(platform_cluster ? "Orrery" : "SimGrid");
  static Path path;
  for (int from = 0; from < sim_host_count(); from++) {
    const SimHost* host = sim_host_at(from);
    const char* colour = sim_host_property(host, "colour");
    printf("%s %a %d %s\n", sim_host_name(host), sim_host_speed(host), sim_host_cores(host), colour ? colour : "");
    for (int to = 0; to < sim_host_count(); to++) {
      path_read(&path, host, sim_host_at(to));
      printf("%d %d %a", from, to, path.latency);
      VECTOR_EACH (NetworkLink*, link, &path.links)
        printf(" %s %a %d", link_name(*link), (*link)->channel.capacity, (*link)->is_shared);
      putchar('\n');
    }
  }
}
