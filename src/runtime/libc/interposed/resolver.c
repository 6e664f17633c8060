/* Programs look up their host's name, or another rank's, to open sockets. All ranks are on this machine. */
#include "runtime/libc/interposed/interposed.h"
#include "sim/platform/platform.h"

#include <netdb.h>

static const char* real_name(const char* name)
{
  const SimHost* host = name && called_by_rank() ? sim_host_named(name) : NULL;
  return host && rank_count_on(host) > 0 ? "localhost" : name;
}

EXPORT int getaddrinfo(const char* name, const char* service, const struct addrinfo* hints, struct addrinfo** result)
{
  return REAL(getaddrinfo)(real_name(name), service, hints, result);
}

EXPORT struct hostent* gethostbyname(const char* name)
{
  return REAL(gethostbyname)(real_name(name));
}

EXPORT struct hostent* gethostbyname2(const char* name, int family)
{
  return REAL(gethostbyname2)(real_name(name), family);
}

EXPORT int gethostbyname_r(const char* name, struct hostent* entry, char* room, size_t size, struct hostent** result,
                           int* error)
{
  return REAL(gethostbyname_r)(real_name(name), entry, room, size, result, error);
}

EXPORT int gethostbyname2_r(const char* name, int family, struct hostent* entry, char* room, size_t size,
                            struct hostent** result, int* error)
{
  return REAL(gethostbyname2_r)(real_name(name), family, entry, room, size, result, error);
}
