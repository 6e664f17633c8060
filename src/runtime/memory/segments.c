/* Switching all segments, and choosing for each how (segment.h). Costs are in bytes that could be swapped meanwhile. */
#include "runtime/memory/segments.h"

#include "runtime/memory/segment.h"
#include "runtime/memory/written_pages.h"

#include <unistd.h>

enum {
  /* Asking the kernel whether any page was written, which a switch does while any is common. */
  CHECK_BYTES = 16 << 10,
  /* Finding which pages of one segment were, after a page fault anywhere. */
  SCAN_BYTES = 8 << 10,
  SCAN_BYTES_PER_PAGE = 32,
  /* Remapping: the second if the copies of all ranks are too many for the caches. */
  REMAP_BYTES = 512 << 10,
  COLD_REMAP_BYTES = 128 << 10,
  CACHE_BYTES = 32 << 20,
  /* A segment with this much swapped is remapped without waiting to see whether ranks come to agree on it. */
  SURE_REMAP_BYTES = 2 << 20,
  /* Each remapped copy is one of the 65,530 mappings that a process may have by default; stacks take some too. */
  MOST_REMAPPED_COPIES = 32768,
  /* Reviews grow rarer up to one in this many switches, and in this many for each rank. A review may read all copies.
   */
  REVIEW_SWITCHES = 4096,
  REVIEW_ROUNDS = 16
};

static VECTOR(Segment*) segments; /* by address */
static VECTOR(Segment*) remapped;
static VECTOR(Page*) swapped;
static size_t common_bytes;
static int rank_capacity;
static int rank_in_place;
/* Between two segments: where the last buffer outside them lay. */
static uintptr_t gap_start, gap_end;

static uint64_t switches;
static uint64_t next_review;
static uint64_t review_period;
static uint64_t last_review;
static uint64_t scans; /* since then */

static size_t common_bytes_of(const Segment* segment)
{
  return segment->is_remapped ? 0 : segment->image.size - segment->swapped_bytes;
}

static bool is_common(const Segment* segment, size_t index)
{
  return !segment->is_remapped && !(segment->pages[index] && segment->pages[index]->copies);
}

static bool would_remap(const Segment* segment, size_t cost)
{
  return cost >= (cost * rank_capacity > CACHE_BYTES ? COLD_REMAP_BYTES : REMAP_BYTES) &&
         segment_is_remappable(segment) && (remapped.count + 1) * rank_capacity <= MOST_REMAPPED_COPIES;
}

static void start_remapping(Segment* segment)
{
  size_t kept = 0;
  VECTOR_EACH (Page*, page, &swapped)
    if ((*page)->segment != segment)
      swapped.items[kept++] = *page;
  swapped.count = kept;
  common_bytes -= common_bytes_of(segment);
  segment_start_remapping(segment, rank_in_place, rank_capacity);
  VECTOR_PUSH(&remapped, segment);
}

/* Constructors write the same in every rank, and ranks have come to agree on that after two switches each. */
static uint64_t switches_to_agree(void)
{
  return 2 * (uint64_t)rank_capacity;
}

static void swap_page(Segment* segment, size_t index)
{
  if (!is_common(segment, index))
    return;
  Page* page = segment_swap_page(segment, index, rank_capacity);
  VECTOR_PUSH(&swapped, page);
  common_bytes -= page->size;
  if (!would_remap(segment, segment->swapped_bytes))
    return;
  if (segment->swapped_bytes >= SURE_REMAP_BYTES) {
    start_remapping(segment);
  } else if (!segment->heavy_since) {
    segment->heavy_since = switches + 1;
    next_review = MIN(next_review, segment->heavy_since + switches_to_agree());
  }
}

static void swap_all_pages(Segment* segment)
{
  for (size_t i = 0; i < segment->page_count; i++)
    swap_page(segment, i);
}

static NOINLINE void swap_written_pages(void)
{
  size_t page_size = getpagesize();
  scans++;
  written_pages_look_again();
  VECTOR_EACH (Segment*, each, &segments) {
    Segment* segment = *each;
    if (!segment->was_scanned && segment->owns_pages)
      written_pages_keep_small(segment->image.home, segment->image.size);
    segment->was_scanned = true;
    const char* end = segment->image.home + segment->image.size;
    for (size_t i = 0; i < segment->page_count && common_bytes_of(segment); i++)
      if (is_common(segment, i) && written_pages_include(segment->first_page + i * page_size, end))
        swap_page(segment, i);
  }
}

/* For each switch since the last review. */
static size_t scanning_cost(const Segment* segment)
{
  return (SCAN_BYTES + segment->page_count * SCAN_BYTES_PER_PAGE) * scans / (switches - last_review);
}

static bool is_worth_scanning(const Segment* segment)
{
  return segment->image.size > scanning_cost(segment);
}

/* False if too little could be common to pay for the check at each switch. */
static bool make_agreed_pages_common(void)
{
  size_t most = common_bytes;
  VECTOR_EACH (Page*, page, &swapped)
    most += (*page)->size;
  if (most < CHECK_BYTES)
    return false;
  bool* agreed = NEW_ARRAY(bool, swapped.count);
  size_t gain = common_bytes;
  for (size_t i = 0; i < swapped.count; i++) {
    const Page* page = swapped.items[i];
    agreed[i] = is_worth_scanning(page->segment) && page_is_agreed(page, rank_in_place, rank_capacity);
    gain += agreed[i] ? page->size : 0;
  }
  size_t kept = 0;
  for (size_t i = 0; i < swapped.count; i++)
    if (gain >= CHECK_BYTES && agreed[i] && page_make_common(swapped.items[i]))
      common_bytes += swapped.items[i]->size;
    else
      swapped.items[kept++] = swapped.items[i];
  swapped.count = kept;
  free(agreed);
  return gain >= CHECK_BYTES;
}

static COLD void review(void)
{
  uint64_t longest_period = MAX(REVIEW_SWITCHES, REVIEW_ROUNDS * (uint64_t)rank_capacity);
  review_period = MIN(MAX(2 * review_period, switches_to_agree()), longest_period);
  next_review = switches + review_period;
  bool is_worth_checking = make_agreed_pages_common();
  VECTOR_EACH (Segment*, each, &segments) {
    Segment* segment = *each;
    if (segment->is_remapped)
      continue;
    if (!is_worth_checking || !is_worth_scanning(segment))
      swap_all_pages(segment);
    if (segment->is_remapped || !would_remap(segment, segment->swapped_bytes + scanning_cost(segment)))
      segment->heavy_since = 0;
    else if (!segment->heavy_since)
      segment->heavy_since = switches;
    else if (switches >= segment->heavy_since + switches_to_agree())
      start_remapping(segment);
  }
  last_review = switches;
  scans = 0;
}

static size_t total_size;

size_t segments_size(void)
{
  return total_size;
}

void segments_add(const SegmentImage* image, bool owns_pages)
{
  total_size += image->size;
  gap_start = gap_end = 0;
  Segment* segment = segment_new(image, owns_pages, rank_capacity);
  VECTOR_PUSH(&segments, segment);
  Segment** place = &segments.items[segments.count - 1];
  for (; place > segments.items && place[-1]->image.home > image->home; place--)
    *place = place[-1];
  *place = segment;
  common_bytes += image->size;
  next_review = review_period = 0;
}

void segments_set_rank_count(int count)
{
  VECTOR_EACH (Segment*, each, &segments) {
    Segment* segment = *each;
    for (size_t i = 0; !segment->is_remapped && i < segment->page_count; i++)
      if (segment->pages[i])
        swap_page(segment, i);
  }
  VECTOR_EACH (Segment*, segment, &segments)
    segment_add_ranks(*segment, rank_capacity, count);
  rank_capacity = count;
  next_review = review_period = 0;
}

void segments_switch_to(int rank_id)
{
  if (rank_id == rank_in_place)
    return;
  bool is_review_due = ++switches >= next_review;
  if (common_bytes && (written_pages_may_be_new() || is_review_due))
    swap_written_pages();
  if (UNLIKELY(is_review_due))
    review();
  VECTOR_EACH (Page*, page, &swapped)
    page_switch(*page, rank_in_place, rank_id);
  VECTOR_EACH (Segment*, segment, &remapped)
    segment_remap(*segment, rank_in_place, rank_id);
  rank_in_place = rank_id;
}

void segments_prefetch(int rank_id)
{
  VECTOR_EACH (Page*, page, &swapped)
    prefetch_lines((*page)->copies[rank_id], 3);
}

void segments_each(void (*visit)(char* start, size_t size, void* context), void* context)
{
  VECTOR_EACH (Segment*, segment, &segments)
    if ((*segment)->image.size >= SURE_REMAP_BYTES) /* it may hold large arrays that no switch has yet seen written */
      visit((*segment)->image.home, (*segment)->image.size, context);
    else if ((*segment)->swapped_start)
      visit((*segment)->swapped_start, (*segment)->swapped_end - (*segment)->swapped_start, context);
}

static size_t count_starting_before(uintptr_t end)
{
  size_t low = 0;
  for (size_t high = segments.count; low < high;) {
    size_t middle = (low + high) / 2;
    if ((uintptr_t)segments.items[middle]->image.home < end)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool segments_hold(const void* address)
{
  size_t count = count_starting_before((uintptr_t)address + 1);
  const Segment* segment = count ? segments.items[count - 1] : NULL;
  return segment && (uintptr_t)address - (uintptr_t)segment->image.home < segment->image.size;
}

static void make_copies(Segment* segment, int rank_id, uintptr_t first, uintptr_t end)
{
  size_t page_size = getpagesize();
  uintptr_t origin = (uintptr_t)segment->first_page;
  for (size_t i = (first - origin) / page_size; !segment->is_remapped && origin + i * page_size < end; i++) {
    swap_page(segment, i);
    if (!segment->is_remapped)
      page_make_copy(segment->pages[i], rank_id);
  }
}

static bool stays_in_place(int rank_id, const void* start, size_t size)
{
  return ((uintptr_t)start >= gap_start && (uintptr_t)start + size < gap_end) || rank_id == rank_in_place;
}

NOINLINE bool segments_span_shift(int rank_id, const void* start, size_t size, ptrdiff_t* shift)
{
  *shift = 0;
  if (stays_in_place(rank_id, start, size))
    return true;
  uintptr_t first = (uintptr_t)start, end = first + MAX(size, 1);
  size_t count = count_starting_before(end);
  Segment* segment = count ? segments.items[count - 1] : NULL;
  uintptr_t home = segment ? (uintptr_t)segment->image.home : 0, home_end = segment ? home + segment->image.size : 0;
  if (first >= home_end) {
    gap_start = home_end;
    gap_end = count < segments.count ? (uintptr_t)segments.items[count]->image.home : UINTPTR_MAX;
    return true;
  }
  if (first < home)
    return false;
  make_copies(segment, rank_id, first, MIN(end, home_end));
  *shift = segment_shift(segment, rank_id);
  return end <= home_end;
}

/* A run that overruns its segment is the program's error, and goes to the owner's copy like any other. */
static NOINLINE void* shifted_address(int rank_id, const void* address, size_t size)
{
  ptrdiff_t shift;
  if (!segments_span_shift(rank_id, address, size, &shift) && !shift)
    segments_span_shift(rank_id, address, 1, &shift);
  return (void*)((uintptr_t)address + shift);
}

void* segments_address(int rank_id, const void* address, size_t size)
{
  return LIKELY(stays_in_place(rank_id, address, size)) ? (void*)address : shifted_address(rank_id, address, size);
}
