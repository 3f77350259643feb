/* How Sable reports failure. The library never aborts, exits or prints. */
#ifndef SABLE_STATUS_H
#define SABLE_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

/* What a call that can fail returns. On failure a handle that it was to create is set to NULL,
 * nothing needs to be freed, and the objects that it was given stay usable. */
typedef enum sable_status {
  SABLE_OK = 0,
  SABLE_ERROR_ARGUMENT = 1,    /* the call breaks its header's contract */
  SABLE_ERROR_UNSUPPORTED = 2, /* valid, but this build, device or scheme cannot do it */
  SABLE_ERROR_INSECURE = 3,    /* weak parameters without the opt-in */
  SABLE_ERROR_NO_DEVICE = 4,   /* the device that was asked for is not there */
  SABLE_ERROR_DEVICE = 5,      /* the device or its driver failed */
  SABLE_ERROR_MEMORY = 6,      /* host or device memory ran out */
  SABLE_ERROR_SYSTEM = 7,      /* the operating system refused: a file, or random bytes */
  SABLE_ERROR_FORMAT = 8,      /* a file is damaged, cut short, too new or of another kind */
  SABLE_ERROR_KEY = 9,         /* the data belongs to another key or scheme, or fails its tag */
  SABLE_ERROR_DATA = 10,       /* clear data is malformed or outside its type */
  SABLE_ERROR_QUERY = 11,      /* a query is malformed or does not fit its table */
  SABLE_ERROR_NOISE = 12,      /* the result would not decrypt reliably */
  SABLE_ERROR_CANCELLED = 13   /* a progress callback asked to stop */
} sable_status;

/* One line that names the cause of this thread's latest failure and, where there is one, the
 * mend. Never NULL; valid until the thread's next call into Sable. */
const char *sable_last_error(void);

/* The library's version, as "major.minor.patch". */
const char *sable_version(void);

#ifdef __cplusplus
}
#endif
#endif
