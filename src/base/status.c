#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_SIZE = 1024, LARGEST_STRUCT = 16384 };

static _Thread_local char last_error[MESSAGE_SIZE];

const char *sable_last_error(void) {
  return last_error;
}

const char *sable_version(void) {
  return SBL_VERSION;
}

void sbl_set_error(const char *format, ...) {
  char message[MESSAGE_SIZE] = "";
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  /* Messages quote users' text, which must not break the line or steer a terminal. */
  for (char *c = message; *c; c++)
    if ((unsigned char)*c < ' ' || *c == '\x7f')
      *c = ' ';
  memcpy(last_error, message, sizeof message);
}

static sable_status stated_size(size_t *size, const void *theirs) {
  memcpy(size, theirs, sizeof *size);
  /* No struct is its size alone: that is the size of a pointer to it, and would drop every field.
   */
  if (*size <= sizeof *size || *size > LARGEST_STRUCT)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "struct_size is %zu; set it to the size of the struct",
                    *size);
  return SABLE_OK;
}

sable_status sbl_struct_read(void *ours, size_t our_size, const void *theirs) {
  memset(ours, 0, our_size);
  if (theirs) {
    size_t size = 0;
    SBL_TRY(stated_size(&size, theirs));
    for (size_t i = our_size; i < size; i++)
      if (((const unsigned char *)theirs)[i])
        return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                        "a struct sets a field that Sable %s does not know; upgrade the library",
                        SBL_VERSION);
    memcpy(ours, theirs, size < our_size ? size : our_size);
  }
  memcpy(ours, &our_size, sizeof our_size);
  return SABLE_OK;
}

sable_status sbl_struct_write(void *theirs, const void *ours, size_t our_size) {
  size_t size = 0;
  SBL_TRY(stated_size(&size, theirs));
  memset(theirs, 0, size);
  memcpy(theirs, ours, size < our_size ? size : our_size);
  memcpy(theirs, &size, sizeof size);
  return SABLE_OK;
}
