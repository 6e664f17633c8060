// A library whose state is built by a constructor, on the heap. NAME is its one function.
#include <cstdio>
#include <vector>

namespace {
struct Counter {
  std::vector<int> values{1, 2};
  ~Counter() { std::printf("%s ends with %zu\n", LABEL, values.size()); }
} counter;

thread_local int calls = 100;
} // namespace

extern "C" int NAME()
{
  counter.values.push_back(0);
  return static_cast<int>(counter.values.size()) + calls++;
}
