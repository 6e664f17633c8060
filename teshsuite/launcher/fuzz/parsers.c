/* A libFuzzer target for hostfiles and for smpirun's command line, whose words it takes one a line:
 *
 *   clang -g -fsanitize=fuzzer,address,undefined -D_GNU_SOURCE -Isrc teshsuite/launcher/fuzz/parsers.c \
 *     src/runtime/{hostfile,command_line}.c src/base/{memory,log,units}.c -lm -o fuzz && ./fuzz -max_total_time=120
 */
#include "runtime/command_line.h"
#include "runtime/hostfile.h"

#include <assert.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const char* bytes, size_t size);

int LLVMFuzzerTestOneInput(const char* bytes, size_t size)
{
  Hostfile hostfile = {0};
  free(hostfile_parse(bytes, size, &hostfile));
  VECTOR_EACH (HostfileEntry, entry, &hostfile)
    assert(entry->slots >= 1 && entry->slots <= RANK_LIMIT && !strpbrk(entry->host, " \r\n#"));
  hostfile_release(&hostfile);

  char* text = memcpy(memory_zeroed(size + 1, 1), bytes, size);
  VECTOR(char*) words = {0};
  VECTOR_PUSH(&words, "smpirun");
  for (char* rest = text; words.items[words.count - 1];)
    VECTOR_PUSH(&words, strsep(&rest, "\n"));
  CommandLine line;
  free(command_line_parse(words.items, &line));
  assert((size_t)line.program < words.count && line.ranks >= 0 && line.ranks <= RANK_LIMIT);
  command_line_release(&line);
  free(words.items);
  free(text);
  return 0;
}
