/* Most of a file is ciphertext, where a change reaches no new code. These aim at the fields. */
#include <string.h>

#include "base/bytes.h"
#include "base/container_layout.h"
#include "base/memory.h"
#include "base/size.h"
#include "fuzz.h"

enum { MAX_SECTIONS = 64, FIELDS_SIZE = 128, SMALL_SIZE = 2048, GROWTH = 64 };

static size_t below(size_t bound) {
  return bound ? test_random() % bound : 0;
}

/* Moves a number a little, or to the edge of some type. */
static void change_number(uint8_t *bytes, size_t size) {
  const size_t width = sbl_size_min(size, below(3) ? sizeof(uint32_t) : sizeof(uint64_t));
  uint8_t *field = bytes + (below(size - width + 1) & (below(2) ? ~(size_t)3 : ~(size_t)0));
  uint64_t value = 0;
  memcpy(&value, field, width);
  const uint64_t power = UINT64_C(1) << below(8 * width);
  const uint64_t values[] = {value + 1, value - 1, value * 2,  value / 2, value ^ power,
                             power,     power - 1, UINT64_MAX, 0,         below(24)};
  memcpy(field, &values[below(SBL_COUNT_OF(values))], width);
}

static void change_in_place(uint8_t *bytes, size_t size) {
  if (size > 0 && below(2))
    change_number(bytes, size);
  else if (size > 0)
    LLVMFuzzerMutate(bytes, size, size);
}

/* There is room for GROWTH more bytes. */
static size_t change_content(uint8_t *bytes, size_t size) {
  if (below(8) == 0)
    return LLVMFuzzerMutate(bytes, size, size + GROWTH);
  const bool whole = size <= FIELDS_SIZE || below(size <= SMALL_SIZE ? 1 : 4) == 0;
  change_in_place(bytes, whole ? size : FIELDS_SIZE);
  return size;
}

typedef struct part {
  uint32_t tag;
  const uint8_t *bytes;
  size_t size;
} part;

/* The first part is the parameters, and the others are sections. */
typedef struct container {
  sbl_file_header header;
  part parts[MAX_SECTIONS + 1];
  size_t part_count;
} container;

/* Heeds no checksum, and stops at the first section that is not whole. */
static bool take_apart(container *file, sbl_decoder input) {
  const uint8_t *header = sbl_take_bytes(&input, sizeof file->header);
  if (!header)
    return false;
  memcpy(&file->header, header, sizeof file->header);
  const size_t params_size = file->header.params_size;
  file->parts[file->part_count++] = (part){0, sbl_take_bytes(&input, params_size), params_size};
  if (!sbl_take_bytes(&input, SBL_CHECKSUM_SIZE) || input.overrun)
    return false;
  while (file->part_count < MAX_SECTIONS) {
    part section = {.tag = sbl_take_u32(&input)};
    sbl_take_u32(&input);
    section.size = sbl_take_u64(&input);
    sbl_take_bytes(&input, SBL_CHECKSUM_SIZE);
    section.bytes = sbl_take_bytes(&input, section.size);
    if (input.overrun || section.tag == SBL_END_TAG)
      break;
    file->parts[file->part_count++] = section;
  }
  return true;
}

static sbl_encoder put_together(container *file) {
  sbl_encoder output = {0};
  uint8_t identity[SBL_CHECKSUM_SIZE];
  file->header.params_size = (uint32_t)file->parts[0].size;
  assert_ok(sbl_header_checksum(identity, &file->header, file->parts[0].bytes));
  sbl_put_bytes(&output, &file->header, sizeof file->header);
  sbl_put_bytes(&output, file->parts[0].bytes, file->parts[0].size);
  sbl_put_bytes(&output, identity, sizeof identity);
  for (uint32_t i = 1; i <= file->part_count; i++) {
    const part section = i < file->part_count ? file->parts[i] : (part){.tag = SBL_END_TAG};
    sbl_section_header header = {.tag = section.tag, .index = i - 1, .size = section.size};
    assert_ok(sbl_section_checksum(header.checksum, identity, &header, section.bytes));
    sbl_put_bytes(&output, &header, sizeof header);
    sbl_put_bytes(&output, section.bytes, section.size);
  }
  return output;
}

/* Repeats, drops or overwrites a section. */
static void rearrange(container *file, size_t index) {
  part *at = &file->parts[index];
  const size_t after = file->part_count - index - 1;
  if (below(3) == 0) {
    memmove(at + 1, at, (after + 1) * sizeof *at);
    file->part_count++;
  } else if (below(2) == 0) {
    memmove(at, at + 1, after * sizeof *at);
    file->part_count--;
  } else {
    *at = file->parts[below(file->part_count)];
  }
}

size_t mutate_container(uint8_t *bytes, size_t size, size_t capacity) {
  container file = {0};
  if (below(32) == 0 || !take_apart(&file, (sbl_decoder){bytes, size, false}))
    return LLVMFuzzerMutate(bytes, size, capacity);
  /* The first section describes the others. Only a key is of use with other parameters. */
  const size_t first = file.header.kind <= SABLE_FILE_SERVER_KEY ? below(2) : 1;
  const size_t index = below(2) && first < file.part_count ? first : below(file.part_count);
  part *chosen = &file.parts[index];
  uint8_t *copy = memcpy(sbl_alloc(chosen->size + GROWTH, 1), chosen->bytes, chosen->size);
  if (below(32) == 0)
    change_number((uint8_t *)&file.header, offsetof(sbl_file_header, nonce));
  else if (index > 0 && below(16) == 0)
    rearrange(&file, index);
  else
    *chosen = (part){chosen->tag, copy, change_content(copy, chosen->size)};
  const sbl_encoder output = put_together(&file);
  size = sbl_size_min(output.size, capacity);
  memcpy(bytes, output.bytes, size);
  sbl_free(output.bytes);
  sbl_free(copy);
  return size;
}

size_t mutate_seal(uint8_t *bytes, size_t size, size_t capacity) {
  static const uint8_t magic[] = {0x5e, 0xa1, 0x10};
  if (below(8) == 0)
    return LLVMFuzzerMutate(bytes, size, capacity);
  uint8_t *const end = bytes + size;
  uint8_t *chosen = bytes;
  size_t count = 1;
  for (uint8_t *at = bytes; (at = memmem(at, (size_t)(end - at), magic, sizeof magic)); at++)
    if (below(++count) == 0)
      chosen = at;
  change_in_place(chosen, sbl_size_min((size_t)(end - chosen), FIELDS_SIZE));
  return size;
}
