#include "unit/catch.hpp"

#include <map>
#include <random>
#include <string>

extern "C" {
#include "base/map.h"
}

TEST_CASE("Keys that have the same hash stay apart")
{
  const char* first = "declinate"; // both have the same FNV-1a
  const char* second = "macallums";
  ByteMap map{};
  byte_map_put(&map, TEXT_KEY(first), &map);
  CHECK(byte_map_get(&map, TEXT_KEY(second)) == nullptr);
  CHECK(byte_map_remove(&map, TEXT_KEY(second)) == nullptr);
  CHECK(byte_map_remove(&map, TEXT_KEY(first)) == &map);
  CHECK(text_id(first) != text_id(second));
  CHECK(text_id(first) == text_id(std::string(first).c_str()));
}

TEST_CASE("A map of bytes agrees with the standard one")
{
  std::mt19937 random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same in every run
  std::map<std::string, void*> expected;
  ByteMap map{};
  for (uintptr_t step = 1; step < 5000; step++) {
    std::string key(random() % 7, 0);
    for (char& byte : key)
      byte = static_cast<char>(random() % 3);
    void*& value = expected[key];
    REQUIRE(byte_map_get(&map, key.data(), key.size()) == value);
    if (value) {
      REQUIRE(byte_map_remove(&map, key.data(), key.size()) == value);
      value = nullptr;
    } else {
      value = reinterpret_cast<void*>(step);
      const void* copy = byte_map_put(&map, key.data(), key.size(), value);
      REQUIRE(std::string(static_cast<const char*>(copy), key.size()) == key);
    }
  }
  for (const auto& [key, value] : expected)
    CHECK(byte_map_remove(&map, key.data(), key.size()) == value);
}

TEST_CASE("Keys at any regular distance are spread well enough for the table to grow, which the map asserts")
{
  const uint64_t count = 2000;
  for (uint64_t stride = 16; stride <= 4096; stride += 16)
    for (bool in_subkey : {false, true}) {
      Map map{};
      for (uint64_t i = 0; i < count; i++)
        map_put(&map, in_subkey ? 0x55550000 : i * stride, in_subkey ? i * stride : 0, &map);
      CHECK(map_count(&map) == count);
      map_clear(&map, nullptr);
    }
}
