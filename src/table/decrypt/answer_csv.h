/* Secret bytes that grow, and CSV written into them. */
#ifndef SBL_TABLE_DECRYPT_ANSWER_CSV_H
#define SBL_TABLE_DECRYPT_ANSWER_CSV_H

#include <stddef.h>

#include "sable/status.h"

/* They are wiped when they move, and a zero follows them. It starts as all zeros, and the owner
 * frees `bytes` with sbl_secret_free. */
typedef struct sbl_secret_bytes {
  char *bytes;
  size_t size;
  size_t capacity;
} sbl_secret_bytes;

sable_status sbl_secret_append(sbl_secret_bytes *buffer, const void *bytes, size_t size);

/* Appends text as one field: in quotes if a reader could take it otherwise, and after an apostrophe
 * if a spreadsheet would run it as a formula. */
sable_status sbl_csv_append_text(sbl_secret_bytes *csv, const char *text);

#endif
