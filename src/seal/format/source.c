#include "seal/format/source.h"

#include <inttypes.h>
#include <string.h>

#include "base/size.h"

static const char *const kind_names[] = {
    [SABLE_SEAL_UNKNOWN] = "an unknown object",
    [SABLE_SEAL_PARAMETERS] = "parameters",
    [SABLE_SEAL_PLAINTEXT_OR_SECRET_KEY] = "a plaintext or a secret key",
    [SABLE_SEAL_CIPHERTEXT_OR_PUBLIC_KEY] = "a ciphertext or a public key",
    [SABLE_SEAL_RELIN_KEYS] = "relinearization keys",
    [SABLE_SEAL_GALOIS_KEYS] = "Galois keys"};

static bool is_header(const sbl_seal_header *header) {
  return header->magic == SBL_SEAL_MAGIC && header->header_size == sizeof *header;
}

static sable_status read_header(sbl_seal_header *header, const void *bytes, size_t size) {
  if (!bytes && size > 0)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT, "the bytes to load are NULL");
  if (size < sizeof *header)
    return SBL_FAIL(SABLE_ERROR_FORMAT,
                    "SEAL's object is cut short: its header takes 16 bytes, and there are %zu",
                    size);
  memcpy(header, bytes, sizeof *header);
  if (memcmp(bytes, "XqEQ", 4) == 0)
    return SBL_FAIL(
        SABLE_ERROR_FORMAT,
        "this is an object of SEAL's in Base64, as node-seal saves it; decode it first");
  if (!is_header(header))
    return SBL_FAIL(SABLE_ERROR_FORMAT, "these bytes do not begin as an object of SEAL's does; "
                                        "if TenSEAL serialized them, sable.tenseal loads them");
  if (header->major != 4 && (header->major != 3 || header->minor < 6))
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED, "SEAL %u.%u wrote this; Sable reads 3.6 to 4.x",
                    header->major, header->minor);
  if (header->compression > SABLE_SEAL_ZSTD)
    return SBL_SEAL_DAMAGED("%u is no kind of compression", header->compression);
  if (header->size < sizeof *header)
    return SBL_SEAL_DAMAGED("its size is less than its header's");
  return SABLE_OK;
}

static uint64_t word_at(const sbl_seal_source *source, size_t offset) {
  uint64_t word = 0;
  memcpy(&word, source->start + offset, sizeof word);
  return word;
}

static bool has_header_at(const sbl_seal_source *source, size_t offset) {
  sbl_seal_header header;
  memcpy(&header, source->start + offset, sizeof header);
  return is_header(&header);
}

/* No field names the kind, but each kind has its first nested object in a place of its own. Keys
 * have a small count of digits where a plaintext has its scale. */
static sable_seal_kind guess_kind(const sbl_seal_source *source) {
  enum { PRIME_COUNT = 9, FIRST_PRIME = 17, SLOT_COUNT = 32, DIGIT_COUNT = 40, FEW = 1024 };
  enum { PLAINTEXT_ARRAY = 48, OLD_CIPHERTEXT_ARRAY = 65, CIPHERTEXT_ARRAY = 73 };
  if (word_at(source, PRIME_COUNT) < FEW && has_header_at(source, FIRST_PRIME))
    return SABLE_SEAL_PARAMETERS;
  if (word_at(source, DIGIT_COUNT) < FEW && __builtin_popcountll(word_at(source, SLOT_COUNT)) == 1)
    return word_at(source, SLOT_COUNT) == 1 ? SABLE_SEAL_RELIN_KEYS : SABLE_SEAL_GALOIS_KEYS;
  if (has_header_at(source, PLAINTEXT_ARRAY))
    return SABLE_SEAL_PLAINTEXT_OR_SECRET_KEY;
  if (has_header_at(source, source->header.major == 3 ? OLD_CIPHERTEXT_ARRAY : CIPHERTEXT_ARRAY))
    return SABLE_SEAL_CIPHERTEXT_OR_PUBLIC_KEY;
  return SABLE_SEAL_UNKNOWN;
}

/* The header has been read. The source is to be closed, also after a failure. */
static sable_status open_body(sbl_seal_source *source, const uint8_t *bytes, size_t size) {
  const size_t body_size = sbl_size_min(size, source->header.size) - sizeof source->header;
  SBL_TRY(sbl_seal_inflater_create(&source->inflater, source->header.compression,
                                   bytes + sizeof source->header, body_size));
  SBL_TRY(
      sbl_seal_inflate(source->inflater, source->start, sizeof source->start, &source->start_size));
  source->kind = guess_kind(source);
  return SABLE_OK;
}

static sable_status check_end(sbl_seal_source *source) {
  uint8_t extra = 0;
  size_t extra_size = 0;
  SBL_TRY(sbl_seal_inflate(source->inflater, &extra, 1, &extra_size));
  if (extra_size > 0 || source->position < source->start_size)
    return SBL_SEAL_DAMAGED("it goes on after its last field");
  if (!sbl_seal_inflater_finished(source->inflater))
    return SBL_SEAL_DAMAGED("its compressed data does not end where it does");
  return SABLE_OK;
}

sable_status sbl_seal_parse(sbl_seal_input input, sbl_seal_parser *parser, void *result) {
  sbl_seal_source source = {0};
  SBL_TRY(read_header(&source.header, input.bytes, input.size));
  const uint64_t size = source.header.size;
  if (size > input.size)
    return SBL_FAIL(SABLE_ERROR_FORMAT,
                    "SEAL's object is cut short: it takes %" PRIu64 " bytes, and there are %zu",
                    size, input.size);
  if (size < input.size && !input.used)
    return SBL_FAIL(SABLE_ERROR_FORMAT, "%" PRIu64 " bytes follow SEAL's object",
                    input.size - size);
  sable_status status = open_body(&source, input.bytes, input.size);
  if (status == SABLE_OK)
    status = parser(&source, result);
  if (status == SABLE_OK)
    status = check_end(&source);
  sbl_seal_inflater_free(source.inflater);
  if (status == SABLE_OK && input.used)
    *input.used = size;
  return status;
}

sable_status sbl_seal_expect(const sbl_seal_source *source, sable_seal_kind kind,
                             const char *wanted) {
  if (source->kind == kind)
    return SABLE_OK;
  if (source->kind == SABLE_SEAL_UNKNOWN)
    return SBL_SEAL_DAMAGED("it does not hold %s, nor anything else that Sable knows", wanted);
  return SBL_FAIL(SABLE_ERROR_FORMAT, "SEAL's object holds %s, not %s", kind_names[source->kind],
                  wanted);
}

sable_status sbl_seal_take(sbl_seal_source *source, void *out, size_t size) {
  size_t early = 0;
  if (source->position < source->start_size) {
    early = sbl_size_min(size, source->start_size - source->position);
    memcpy(out, source->start + source->position, early);
  }
  size_t late = 0;
  SBL_TRY(sbl_seal_inflate(source->inflater, (uint8_t *)out + early, size - early, &late));
  if (early + late < size)
    return SBL_SEAL_DAMAGED("it ends before its last field");
  source->position += size;
  return SABLE_OK;
}

sable_status sbl_seal_enter(sbl_seal_source *source, uint64_t *end) {
  const uint64_t start = source->position;
  sbl_seal_header header;
  SBL_SEAL_TAKE(source, header);
  if (!is_header(&header) || header.major != source->header.major ||
      header.compression != SABLE_SEAL_UNCOMPRESSED)
    return SBL_SEAL_DAMAGED("a part of it has a wrong header");
  *end = sbl_size_add(start, header.size);
  return SABLE_OK;
}

sable_status sbl_seal_leave(const sbl_seal_source *source, uint64_t end) {
  if (source->position != end)
    return SBL_SEAL_DAMAGED("a part of it has another size than its header says");
  return SABLE_OK;
}

sable_status sable_seal_identify(sable_seal_object_info *info, const void *bytes, size_t size) {
  SBL_REQUIRE(info);
  sbl_seal_source source = {0};
  SBL_TRY(read_header(&source.header, bytes, size));
  const sable_status status = open_body(&source, bytes, size);
  sbl_seal_inflater_free(source.inflater);
  SBL_TRY(status);
  const sable_seal_object_info ours = {.struct_size = sizeof ours,
                                       .kind = source.kind,
                                       .kind_name = kind_names[source.kind],
                                       .major_version = source.header.major,
                                       .minor_version = source.header.minor,
                                       .compression = source.header.compression,
                                       .size = source.header.size};
  return sbl_struct_write(info, &ours, sizeof ours);
}
