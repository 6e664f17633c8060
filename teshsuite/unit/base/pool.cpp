#include "unit/catch.hpp"

#include <algorithm>
#include <cstring>
#include <random>
#include <set>
#include <vector>

extern "C" {
#include "base/pool.h"
}

namespace {
struct Block {
  unsigned char* bytes;
  size_t size;
  unsigned char filling;
};

bool give_if_whole(const Block& block)
{
  bool is_whole = std::count(block.bytes, block.bytes + block.size, block.filling) == (ptrdiff_t)block.size;
  block_give(block.bytes, block.size);
  return is_whole;
}
} // namespace

TEST_CASE("Blocks are aligned and never overlap, while sizes come and go in phases")
{
  std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same in every run
  std::vector<Block> held;
  int faults = 0;
  for (size_t largest : {40, 300, 3000, 70000, 3000, 20}) {
    for (size_t total = 0; total < 12000000 && held.size() < 200000; total += held.back().size) {
      size_t size = largest - random() % (largest / 4);
      held.push_back({static_cast<unsigned char*>(block_take(size)), size, (unsigned char)random()});
      faults += (uintptr_t)held.back().bytes % 16 != 0;
      memset(held.back().bytes, held.back().filling, size);
    }
    std::shuffle(held.begin(), held.end(), random);
    for (size_t kept = held.size() / 1000; held.size() > kept; held.pop_back())
      faults += !give_if_whole(held.back());
  }
  for (const Block& block : held)
    faults += !give_if_whole(block);
  CHECK(faults == 0);
}

#ifndef __SANITIZE_ADDRESS__ // under which pools keep nothing
TEST_CASE("The memory of one phase serves the next")
{
  const size_t total = 40000000;
  std::set<uintptr_t> pages;
  for (size_t size : {1000, 1500, 700}) {
    std::vector<void*> blocks(total / size);
    for (void*& block : blocks)
      pages.insert((uintptr_t)(block = block_take(size)) / 4096);
    for (void* block : blocks)
      block_give(block, size);
  }
  CHECK(pages.size() * 4096 < total * 13 / 10);
}
#endif
