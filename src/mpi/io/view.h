/* File views, and the regions of a file that accesses through them touch.
 * A position counts bytes of data in the view; an offset counts bytes of the file. */
#pragma once

#include "mpi/core/info.h"
#include "mpi/io/representation.h"

typedef struct File File;

/* Holds references to its types. */
typedef struct View {
  MPI_Offset displacement;
  Datatype* etype; /* these two as the user gave them */
  Datatype* filetype;
  Datatype* tile;       /* the filetype as it lies in the file */
  MPI_Count etype_size; /* in the file */
  const Representation* representation;
} View;

/* The data of a view from position `start` up to `end`. */
typedef struct Region {
  Datatype* tile;
  MPI_Offset displacement;
  MPI_Count start;
  MPI_Count end;
} Region;

View view_of_bytes(void);
void view_clear(View* view);
/* The region of `size` bytes that begins `etypes` into the view. It borrows the view's tile. */
int view_region(const View* view, MPI_Offset etypes, MPI_Count size, Region* region);
/* The first etype that lies wholly at or after the end of the file. */
int view_find_end(File* file, MPI_Offset* etypes);

static inline MPI_Count region_size(const Region* region)
{
  return region->end - region->start;
}

/* These need a region that is not empty. */
MPI_Offset region_offset(const Region* region, MPI_Count position);
/* The offset just past the byte before `position`. */
MPI_Offset region_offset_after(const Region* region, MPI_Count position);
/* The first position, from `position` on, whose byte lies at or after `offset`; or the region's end. */
MPI_Count region_search(const Region* region, MPI_Count position, MPI_Offset offset);

/* Collective. */
int file_set_view(File* file, MPI_Offset displacement, Datatype* etype, Datatype* filetype, const char* representation,
                  const Info* info);
int file_get_view(const File* file, MPI_Offset* displacement, Datatype** etype, Datatype** filetype,
                  char* representation);
int file_get_byte_offset(const File* file, MPI_Offset etypes, MPI_Offset* offset);
int file_get_type_extent(const File* file, Datatype* type, MPI_Count* extent);
