/* What file operations cost in simulated time. Both functions call back, never before returning. */
#pragma once

#include "storage/file.h"

/* One contiguous, non-empty access by a rank on `client`. */
void storage_charge_access(StorageFile* file, SimHost* client, Direction direction, int64_t offset, int64_t size,
                           SimCallback done, void* data);
/* One request to the metadata server that `client` would ask about `path`. */
void storage_charge_metadata(const char* path, SimHost* client, SimCallback done, void* data);
