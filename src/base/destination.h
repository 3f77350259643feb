/* Where a file that is written to a path will land, and whether it may. */
#ifndef SBL_BASE_DESTINATION_H
#define SBL_BASE_DESTINATION_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

#include "sable/file.h"

typedef struct sbl_destination {
  char path[PATH_MAX];   /* not itself a link */
  char folder[PATH_MAX]; /* of that path; ends in a slash */
  bool exists;
  struct stat existing;
} sbl_destination;

/* Follows links, and applies the rules of sable_file_check_output. */
sable_status sbl_destination_find(sbl_destination *destination, const char *path,
                                  sable_file_kind kind, bool force);

/* Refuses an output that is this input, under any name. */
sable_status sbl_destination_check_apart(const char *path, const char *input_path);

/* Reports errno. */
sable_status sbl_cannot_write(const char *path);

#endif
