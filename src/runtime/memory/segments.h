/* Memory of which each rank has its own copy at one address. The copies of one rank are in place at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* What a rank finds in a segment at first: `filled` bytes, then zeros. */
typedef struct SegmentImage {
  char* home;
  size_t size;
  char* bytes;
  size_t filled;
} SegmentImage;

/* Takes the image of [home, home + size) from `source`, which may be `home`. */
SegmentImage segment_image(char* home, size_t size, const char* source, size_t filled);
/* Takes again a part of the image, from its home. */
void segment_image_refresh(SegmentImage* image, const char* start, size_t size);

/* Makes a segment private. What it holds now stays with the rank in place, which is rank 0 at first. It may be
 * remapped, along with the rest of its first and last page, if `owns_pages`. */
void segments_add(const SegmentImage* image, bool owns_pages);
/* Of all that have been added. */
size_t segments_size(void);
/* Call before ranks with ids below `count` are used. */
void segments_set_rank_count(int count);
void segments_switch_to(int rank_id);
/* Makes a switch to that rank soon after it quicker. */
void segments_prefetch(int rank_id);
/* Whether each rank has its own copy of the byte at this address. */
bool segments_hold(const void* address);
/* The part of rank_address and rank_span_shift (address.h) that concerns segments. */
void* segments_address(int rank_id, const void* address, size_t size);
bool segments_span_shift(int rank_id, const void* start, size_t size, ptrdiff_t* shift);
/* Visits, for each segment, a range that holds all that ranks have changed in it. Allocates nothing. */
void segments_each(void (*visit)(char* start, size_t size, void* context), void* context);
