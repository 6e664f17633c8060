/* Tables that the linker assembles, so that a module can add its own entry and nothing runs when the library loads. */
#pragma once

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators */
#define REGISTRY_ADD(registry, Type, variable)                                                                         \
  static Type* variable##_entry __attribute__((used, section("orrery_" #registry))) = &variable

/* Once in the file that walks the registry. */
#define REGISTRY_DECLARE(registry, Type)                                                                               \
  extern Type* __start_orrery_##registry[] __attribute__((weak, visibility("hidden")));                                \
  extern Type* __stop_orrery_##registry[] __attribute__((weak, visibility("hidden")))

/* `entry` points to each registered pointer in turn, in no promised order. */
#define REGISTRY_EACH(registry, Type, entry)                                                                           \
  for (Type** entry = __start_orrery_##registry; entry != __stop_orrery_##registry; entry++)
/* NOLINTEND(bugprone-macro-parentheses) */
