/* What the manual's C leaves out: headers, and the check of each status. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include <sable/sable.h>

static inline sable_status checked(sable_status status, const char *page, int line) {
  if (status != SABLE_OK) {
    (void)fprintf(stderr, "%s:%d: %s\n", page, line, sable_last_error());
    exit(EXIT_FAILURE);
  }
  return status;
}

#define CHECKED(call) checked(call, __FILE__, __LINE__)
