#include "unit/catch.hpp"

#include <deque>
#include <random>
#include <set>
#include <vector>

#pragma GCC diagnostic ignored "-Wmissing-field-initializers" // C allows them
extern "C" {
#include "base/pool.h"
#include "mpi/core/handle.h"
}

TEST_CASE("A handle is never given twice, and means its object until it is retired")
{
  const int start = GENERATE(0, HANDLE_LIMIT - 1000); // the second makes the counter go round
  std::mt19937 random(3);
  std::deque<Object> objects;
  std::vector<std::pair<int, Object*>> held;
  std::set<int> given;
  std::vector<int> stale;
  HandleTable table{};
  table.latest = start;
  for (int step = 0; step < 40000; step++) {
    const size_t wanted = step / 5000 % 2 ? 300 : 2;
    if (held.empty() || random() % (2 * wanted) >= held.size()) {
      Object* object = &objects.emplace_back();
      const int handle = handle_give(&table, object);
      REQUIRE((handle >= HANDLE_FIRST && handle < HANDLE_LIMIT && given.insert(handle).second));
      held.emplace_back(handle, object);
      continue;
    }
    std::swap(held[random() % held.size()], held.back());
    REQUIRE(handle_find(&table, held.back().first) == held.back().second);
    handle_retire(&table, held.back().first);
    stale.push_back(held.back().first);
    held.pop_back();
    REQUIRE(handle_find(&table, stale[random() % stale.size()]) == nullptr);
  }
  CHECK(table.capacity <= 1024);
  CHECK(handle_find(&table, 0) == nullptr);
  CHECK(handle_find(&table, held.at(0).first + (intptr_t{1} << 32)) == nullptr);
  block_give(table.slots, table.capacity * sizeof *table.slots);
}
