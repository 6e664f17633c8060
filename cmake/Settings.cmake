# Languages, warnings, optimisation and the layout of the build folder.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF) # so that the standard is spelt out for clang-tidy, whose default is older
set(CMAKE_C_FLAGS_DEBUG "-g -Og")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow;-Wformat=2;-Wno-format-nonliteral>"
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes>")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # The generic tuning clears small structures with "rep stos", whose start-up took a tenth of a message's time.
  # This one uses plain stores, and the code still runs on any x86-64.
  set(ORRERY_TUNING -mtune=skylake)
endif()
if(ORRERY_LTO AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  # A message passes through many small functions of several rooms, most of which are above -O2's limit for inlining.
  list(APPEND ORRERY_TUNING --param=max-inline-insns-auto=80)
  # A wide load of fields that were just stored one by one has to wait until they have reached the cache.
  list(APPEND ORRERY_TUNING -fno-tree-slp-vectorize -fno-store-merging)
  # Threading the jumps of the argument checks leaves GCC 12 believing that the work behind them never runs.
  list(APPEND ORRERY_TUNING -fno-thread-jumps)
endif()
if(ORRERY_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>")
endif()
if(ORRERY_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=undefined -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
