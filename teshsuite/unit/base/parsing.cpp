#include "unit/catch.hpp"

#include <string>

extern "C" {
#include "base/option.h"
}

TEST_CASE("Quantities take SimGrid's suffixes")
{
  auto parsed = [](const char* text, Unit unit) {
    double value = 0;
    return units_parse(text, unit, &value) ? value : -1;
  };
  CHECK(parsed("1.5us", UNIT_SECONDS) == Approx(1.5e-6));
  CHECK(parsed("2m", UNIT_SECONDS) == 120);
  CHECK(parsed(" 64 KiB\r", UNIT_BYTES) == 65536);
  CHECK(parsed("100Gbps", UNIT_BYTES_PER_SECOND) == 12.5e9);
  CHECK(parsed("10Gf", UNIT_FLOPS) == 1e10);
  for (const char* text : {"", "us", "1 s s", "1GB", "inf", "nan", "1e999"})
    CHECK(parsed(text, UNIT_SECONDS) == -1);
}

TEST_CASE("Quantities print with a fitting prefix")
{
  CHECK(std::string(units_format(0.0015, UNIT_SECONDS).text) == "1.5 ms");
  CHECK(std::string(units_format(0, UNIT_SECONDS).text) == "0 s");
  CHECK(std::string(units_format(86400, UNIT_SECONDS).text) == "86400 s");
  CHECK(std::string(units_format(2.5e9, UNIT_BYTES).text) == "2.5 GB");
}

TEST_CASE("A piece holds above its bound, in whatever order the pieces are given")
{
  Piecewise function{};
  REQUIRE(piecewise_parse("100:3:0.5; 0:2;", &function));
  CHECK(piecewise_find(&function, 0) == nullptr);
  CHECK(piecewise_find(&function, 100)->a == 2);
  CHECK(piecewise_find(&function, 101)->b == 0.5);
  free(function.pieces);
  for (const char* text : {"1;2", "0:", "0:1:2:3", "0:-1", "x:1"})
    CHECK_FALSE(piecewise_parse(text, &function));
}

TEST_CASE("The user's value beats the platform's, and a bad one changes nothing")
{
  Option option{};
  option.name = "size";
  option.type = OPTION_INTEGER;
  option.unit = UNIT_BYTES;
  CHECK(option_assign(&option, "2kB", OPTION_FROM_USER) == nullptr);
  CHECK(option_assign(&option, "5", OPTION_FROM_PLATFORM) == nullptr);
  char* problem = option_assign(&option, "-1", OPTION_FROM_USER);
  CHECK(std::string(problem) == "option size takes bytes, 0 or more, such as 64KiB, not \"-1\"");
  CHECK(option.integer == 2000);
  free(problem);
  free(option.text);
}
