/* Run under Valgrind, which reports any branch or address that depends on a record's bytes. */
#include <stdlib.h>
#include <string.h>

#include <valgrind/memcheck.h>

#include "provider/tls_padding.h"

static bool strips(size_t size, size_t mac_size, size_t ssl3_block_size) {
  enum { LAST = 7 };
  uint8_t record[512];
  uint8_t mac[TLS_MAX_MAC_SIZE] = {0};
  size_t text_size = 0;
  memset(record, LAST, size);
  VALGRIND_MAKE_MEM_UNDEFINED(record, size);
  bool good = tls_strip_padding(&text_size, mac, mac_size, record, size, ssl3_block_size);
  VALGRIND_MAKE_MEM_DEFINED(&good, sizeof good);
  VALGRIND_MAKE_MEM_DEFINED(&text_size, sizeof text_size);
  return good && text_size == size - mac_size - LAST - 1;
}

int main(void) {
  const bool passed = RUNNING_ON_VALGRIND && strips(512, 48, 0) && strips(32, 20, 0) &&
                      strips(16, 0, 0) && strips(64, 20, 16);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
