#include "runtime/memory/segment.h"

#include "base/log.h"
#include "runtime/memory/written_pages.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
  /* From this size on, the area of a rank is a mapping, which is paid for by the page and can be moved. */
  MAPPED_BYTES = 64 << 10,
  /* The kernel moves a whole table at once between addresses that agree modulo the span of one. */
  PAGE_TABLE_SPAN = 2 << 20,
  /* A page that ranks keep writing, though they agree on it, is left swapped after this many tries. */
  MOST_CLEANINGS = 8
};

SegmentImage segment_image(char* home, size_t size, const char* source, size_t filled)
{
  SegmentImage image = {home, size, memory_allocate(filled), filled};
  copy_unchecked(image.bytes, source, filled);
  return image;
}

void segment_image_refresh(SegmentImage* image, const char* start, size_t size)
{
  if (start < image->home || start + size > image->home + image->size)
    return;
  size_t end = start + size - image->home;
  if (end > image->filled) {
    image->bytes = memory_resize(image->bytes, end, 1);
    memset(image->bytes + image->filled, 0, end - image->filled);
    image->filled = end;
  }
  copy_unchecked(image->bytes + (start - image->home), start, size);
}

/* `to` must be zeroed. */
static void copy_from_image(const SegmentImage* image, char* to, const char* home, size_t size)
{
  size_t offset = home - image->home;
  if (offset < image->filled)
    copy_unchecked(to, image->bytes + offset, MIN(size, image->filled - offset));
}

Segment* segment_new(const SegmentImage* image, bool owns_pages, int rank_count)
{
  size_t page_size = getpagesize();
  size_t head = (uintptr_t)image->home % page_size;
  Segment* segment = NEW(Segment);
  *segment = (Segment){.image = *image,
                       .owns_pages = owns_pages,
                       .first_page = image->home - head,
                       .page_count = (head + image->size + page_size - 1) / page_size,
                       .areas = NEW_ARRAY(char*, rank_count)};
  segment->pages = NEW_ARRAY(Page*, segment->page_count);
  return segment;
}

bool segment_is_remappable(const Segment* segment)
{
  return segment->owns_pages && segment->image.size >= MAPPED_BYTES;
}

static size_t mapped_size(const Segment* segment)
{
  return segment->page_count * getpagesize();
}

/* Where the area of a rank starts, at home. */
static char* area_home(const Segment* segment)
{
  return segment_is_remappable(segment) ? segment->first_page : segment->image.home;
}

static char* map_pages(char* at, size_t size)
{
  int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (at ? MAP_FIXED : 0);
  char* pages = REAL(mmap)(at, size, PROT_READ | PROT_WRITE, flags, -1, 0);
  if (pages == MAP_FAILED)
    memory_exhausted(size);
  return pages;
}

/* The slack stays mapped, so that the areas of many ranks count as one mapping. */
static char* map_area(const Segment* segment)
{
  size_t size = mapped_size(segment);
  if (size < PAGE_TABLE_SPAN)
    return map_pages(NULL, size);
  char* pages = map_pages(NULL, size + PAGE_TABLE_SPAN);
  return pages + ((uintptr_t)segment->first_page - (uintptr_t)pages) % PAGE_TABLE_SPAN;
}

static char* area_of(Segment* segment, int rank_id)
{
  char** area = &segment->areas[rank_id];
  if (UNLIKELY(!*area))
    *area = segment_is_remappable(segment) ? map_area(segment) : memory_allocate(segment->image.size);
  return *area;
}

ptrdiff_t segment_shift(Segment* segment, int rank_id)
{
  return (ptrdiff_t)((uintptr_t)area_of(segment, rank_id) - (uintptr_t)area_home(segment));
}

static char* place_of_copy(const Page* page, int rank_id)
{
  return area_of(page->segment, rank_id) + (page->home - area_home(page->segment));
}

Page* segment_swap_page(Segment* segment, size_t index, int rank_count)
{
  assert(!segment->is_remapped && index < segment->page_count);
  const SegmentImage* image = &segment->image;
  Page* page = segment->pages[index];
  if (!page) {
    char* start = segment->first_page + index * getpagesize();
    char* end = MIN(start + getpagesize(), image->home + image->size);
    start = MAX(start, image->home);
    page = segment->pages[index] = NEW(Page);
    *page = (Page){start, end - start, memory_zeroed(end - start, 1), .segment = segment};
    copy_from_image(image, page->common, start, page->size);
    segment->swapped_start = segment->swapped_start ? MIN(segment->swapped_start, start) : start;
    segment->swapped_end = MAX(segment->swapped_end, end);
  }
  assert(!page->copies);
  page->copies = NEW_ARRAY(char*, rank_count);
  segment->swapped_bytes += page->size;
  return page;
}

COLD void page_make_copy(Page* page, int rank_id)
{
  if (!page->copies[rank_id])
    copy_unchecked(page->copies[rank_id] = place_of_copy(page, rank_id), page->common, page->size);
}

bool page_is_agreed(const Page* page, int rank_in_place, int rank_count)
{
  if (page->times_cleaned == MOST_CLEANINGS || (!page->segment->owns_pages && page->size < (size_t)getpagesize()))
    return false;
  bool agrees_with_common = equal_unchecked(page->home, page->common, page->size);
  for (int id = 0; id < rank_count; id++) {
    const char* copy = page->copies[id];
    if (id != rank_in_place && !(copy ? equal_unchecked(page->home, copy, page->size) : agrees_with_common))
      return false;
  }
  return true;
}

bool page_make_common(Page* page)
{
  page->times_cleaned++;
  if (!written_pages_clean(page->home - (uintptr_t)page->home % getpagesize()))
    return false;
  copy_unchecked(page->common, page->home, page->size);
  free(page->copies);
  page->copies = NULL;
  page->segment->swapped_bytes -= page->size;
  return true;
}

/* Copies the loader's tables, which share the first page, too. */
static void fill_from_image(Segment* segment, int rank_id)
{
  size_t head = segment->image.home - segment->first_page;
  char* area = area_of(segment, rank_id);
  copy_unchecked(area, segment->first_page, head);
  copy_unchecked(area + head, segment->image.bytes, segment->image.filled);
}

static void* grow_table(void* table, int old_count, int new_count)
{
  char** grown = memory_resize(table, new_count, sizeof *grown);
  memset(grown + old_count, 0, (new_count - old_count) * sizeof *grown);
  return grown;
}

void segment_add_ranks(Segment* segment, int old_count, int new_count)
{
  segment->areas = grow_table(segment->areas, old_count, new_count);
  for (int id = old_count; segment->is_remapped && id < new_count; id++)
    fill_from_image(segment, id);
  for (size_t i = 0; !segment->is_remapped && i < segment->page_count; i++) {
    Page* page = segment->pages[i];
    if (page)
      page->copies = grow_table(page->copies, old_count, new_count);
    for (int id = old_count; page && page->times_cleaned && id < new_count; id++) {
      page->copies[id] = memset(place_of_copy(page, id), 0, page->size);
      copy_from_image(&segment->image, page->copies[id], page->home, page->size);
    }
  }
}

static void move_pages(char* to, char* from, size_t size)
{
  if (REAL(mremap)(from, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, to) == MAP_FAILED)
    log_fatal("cannot move a rank's global variables: %m; vm.max_map_count may be too low for this many ranks");
}

static bool is_zero(const char* bytes, size_t size)
{
  return equal_unchecked(bytes, "", 1) && equal_unchecked(bytes, bytes + 1, size - 1);
}

/* mremap moves one mapping at a time, and the home is made of several. Pages that nobody has touched stay unpaid. */
static void make_one_mapping(const Segment* segment)
{
  size_t page_size = getpagesize();
  written_pages_look_again();
  char* area = map_area(segment);
  const char* end = segment->first_page + mapped_size(segment);
  for (size_t i = 0; i < segment->page_count; i++) {
    char* page = segment->first_page + i * page_size;
    if ((page < segment->image.home + segment->image.filled || segment->pages[i] || written_pages_include(page, end)) &&
        !is_zero(page, page_size))
      copy_unchecked(area + i * page_size, page, page_size);
  }
  move_pages(segment->first_page, area, mapped_size(segment));
}

/* Fills in the pages of which the rank has no copy. Its area may hold an older one, from before a page was common. */
static void complete_area(Segment* segment, int rank_id)
{
  const SegmentImage* image = &segment->image;
  size_t page_size = getpagesize();
  char* area = area_of(segment, rank_id);
  copy_unchecked(area, segment->first_page, image->home - segment->first_page);
  const char* end = MAX(image->home + image->filled, segment->swapped_end);
  for (size_t i = 0; segment->first_page + i * page_size < end; i++) {
    const Page* page = segment->pages[i];
    char* start = MAX(segment->first_page + i * page_size, image->home);
    char* place = area + (start - segment->first_page);
    if (!page)
      copy_from_image(image, place, start, page_size - (uintptr_t)start % page_size);
    else if (!(page->copies && page->copies[rank_id]) && (page->times_cleaned || !is_zero(page->common, page->size)))
      copy_unchecked(place, page->common, page->size);
  }
}

void segment_start_remapping(Segment* segment, int rank_in_place, int rank_count)
{
  assert(segment_is_remappable(segment) && !segment->is_remapped);
  make_one_mapping(segment);
  for (int id = 0; id < rank_count; id++)
    if (id != rank_in_place)
      complete_area(segment, id);
  for (size_t i = 0; i < segment->page_count; i++) {
    Page* page = segment->pages[i];
    if (page) {
      free(page->copies);
      free(page->common);
      free(page);
    }
  }
  free(segment->pages);
  segment->pages = NULL;
  segment->swapped_start = segment->image.home;
  segment->swapped_end = segment->image.home + segment->image.size;
  segment->is_remapped = true;
}

NOINLINE void segment_remap(Segment* segment, int from, int to)
{
  size_t size = mapped_size(segment);
  move_pages(area_of(segment, from), segment->first_page, size);
  /* The place must stay taken for their return. Valgrind and Linux before 5.7 need a further call for that. */
  static bool can_keep_place = true;
  const int keeping = MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP;
  if (can_keep_place && REAL(mremap)(segment->areas[to], size, size, keeping, segment->first_page) != MAP_FAILED)
    return;
  can_keep_place = false;
  move_pages(segment->first_page, segment->areas[to], size);
  map_pages(segment->areas[to], size);
}
