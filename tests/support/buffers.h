/* Buffers on the test's device, which the caller frees. */
#ifndef TESTS_SUPPORT_BUFFERS_H
#define TESTS_SUPPORT_BUFFERS_H

#include "support/check.h"

sable_buffer allocated(size_t size);

/* Uniform words, which are ciphertexts of uniform phases. */
sable_buffer random_buffer(size_t size);

#endif
