/* All of Sable. Each header below is the contract of one feature, and all follow these rules.
 *
 * Arguments
 * - First comes what the call works through or changes: a stream, a device, a writer, a cipher.
 *   Then come the outputs, and then the inputs, which include every `const` handle. A length
 *   follows its buffer: a `size` is in bytes, and a `count` in elements.
 * - A file that a call writes is an output. Only `_save` has its path last, as `_load` does.
 * - A pointer may be NULL only where its header says so, and for `options`, which gives defaults.
 *
 * Names
 * - A handle `sable_x` has a `sable_x_free`, which allows NULL. Devices and the contexts of
 *   sable/rlwe.h are borrowed, and have none.
 * - `_describe` fills in a struct of yours, and `sable_x_of` gives the `sable_x` of its input.
 * - `_plain` takes an encoded plaintext, and `_clear` takes C numbers.
 * - `_public` takes the public key in place of the secret one. `_with` and `_as` take more choices.
 * - `_save` and `_load` take paths, but in sable/seal.h bytes, as SEAL's own do.
 *
 * Failures, beside what sable/status.h says
 * - A NULL pointer, a wrong length, or an object on another device is SABLE_ERROR_ARGUMENT.
 * - A clear value that cannot be encrypted or encoded is SABLE_ERROR_DATA.
 * - An object of another key, or of another scheme than a call is named for, is SABLE_ERROR_KEY.
 * - An operation that the object's scheme or the server key lacks is SABLE_ERROR_UNSUPPORTED.
 * - Statuses are for programs. Messages are for people, and their wording may change.
 *
 * Later versions
 * - A struct that begins with `struct_size` may gain fields, whose zeros will mean what it does
 *   today. Clear it and set its size, also to receive it: `sable_x x = {.struct_size = sizeof x};`.
 *   A new field never lies in today's padding, so that may hold anything.
 *   sable_cipher_info may gain fields too, and is the library's. All other structs are final.
 * - An enum may gain values, sable_status included. Those that it has keep their numbers. */
#ifndef SABLE_SABLE_H
#define SABLE_SABLE_H

#include "sable/bfv.h"
#include "sable/bootstrap.h"
#include "sable/cipher.h"
#include "sable/ckks.h"
#include "sable/cuda_memory.h"
#include "sable/device.h"
#include "sable/expression.h"
#include "sable/file.h"
#include "sable/function.h"
#include "sable/gates.h"
#include "sable/integer.h"
#include "sable/key.h"
#include "sable/lookup.h"
#include "sable/matrix.h"
#include "sable/ring.h"
#include "sable/rlwe.h"
#include "sable/seal.h"
#include "sable/seed.h"
#include "sable/status.h"
#include "sable/table.h"
#include "sable/table_keys.h"
#include "sable/tfhe.h"
#include "sable/tfhe_raw.h"
#include "sable/torus.h"
#include "sable/transcipher.h"
#include "sable/vector.h"

#endif
