// The modes, around any round function; device/cipher_arguments.h defines them.
//
// A mode is what comes before the cipher and what comes after it. Neighbouring threads take
// neighbouring items, so that whole warps read and write whole lines. The groups stay resident,
// each with one long stretch of the items, so their tables are filled once.

enum { BLOCK_BYTES = 4 * BLOCK_WORDS };

typedef struct Block {
  uint32_t words[BLOCK_WORDS];
} Block;

typedef struct Task {
  GLOBAL uint8_t *out;
  GLOBAL const uint8_t *in;
  GLOBAL uint8_t *extra;
  GLOBAL const uint64_t *offsets;
  const sbl_cipher_arguments *arguments;
  uint32_t mode;
} Task;

// ---- Blocks in memory ----

FUNCTION Block combine(Block left, Block right) {
  UNROLL
  for (uint32_t i = 0; i < BLOCK_WORDS; i++)
    left.words[i] ^= right.words[i];
  return left;
}

FUNCTION Block block_of(const uint32_t *words) {
  Block block;
  UNROLL
  for (uint32_t i = 0; i < BLOCK_WORDS; i++)
    block.words[i] = words[i];
  return block;
}

// Bytes `first` to `end` of a block; the rest are zero.
RARE_FUNCTION Block load_bytes(GLOBAL const uint8_t *from, uint32_t first, uint32_t end) {
  Block block = {{0}};
  UNROLL
  for (uint32_t i = 0; i < BLOCK_BYTES; i++)
    if (i >= first && i < end)
      block.words[i / 4] |= (uint32_t)from[i] << 8 * (i % 4);
  return block;
}

RARE_FUNCTION void store_bytes(GLOBAL uint8_t *to, Block block, uint32_t first, uint32_t end) {
  UNROLL
  for (uint32_t i = 0; i < BLOCK_BYTES; i++)
    if (i >= first && i < end)
      to[i] = (uint8_t)(block.words[i / 4] >> 8 * (i % 4));
}

FUNCTION Block load_extra(Task task, uint32_t index) {
  Block block;
  load_words(block.words, task.extra + (uint64_t)index * BLOCK_BYTES, BLOCK_WORDS);
  return block;
}

FUNCTION Block load_input(Task task, uint64_t offset) {
  if (!task.arguments->aligned)
    return load_bytes(task.in + offset, 0, BLOCK_BYTES);
  Block block;
  load_words(block.words, task.in + offset, BLOCK_WORDS);
  return block;
}

FUNCTION void store_output(Task task, uint64_t offset, Block block) {
  if (task.arguments->aligned)
    store_words(task.out + offset, block.words, BLOCK_WORDS);
  else
    store_bytes(task.out + offset, block, 0, BLOCK_BYTES);
}

// ---- Blocks as numbers. Only ciphers of 16 bytes use these. ----

typedef struct Number {
  uint64_t low;
  uint64_t high;
} Number;

FUNCTION Number number_of(Block block) {
  const uint32_t *top = block.words + BLOCK_WORDS - 2;
  const Number number = {block.words[0] | (uint64_t)block.words[1] << 32,
                         top[0] | (uint64_t)top[1] << 32};
  return number;
}

FUNCTION Block block_of_number(Number number) {
  const uint32_t words[4] = {(uint32_t)number.low, (uint32_t)(number.low >> 32),
                             (uint32_t)number.high, (uint32_t)(number.high >> 32)};
  return block_of(words);
}

FUNCTION Block add(Block block, uint32_t amount) {
  Number number = number_of(block);
  number.low += amount;
  number.high += number.low < amount;
  return block_of_number(number);
}

FUNCTION Block reverse_bytes(Block block) {
  Block reversed;
  UNROLL
  for (uint32_t i = 0; i < BLOCK_WORDS; i++)
    reversed.words[i] = swap_bytes(block.words[BLOCK_WORDS - 1 - i]);
  return reversed;
}

// ---- CTR ----

FUNCTION Block counter_at(Task task, uint32_t item) {
  Block first = block_of(task.arguments->iv);
  if (!task.arguments->wraps_at_32)
    return reverse_bytes(add(reverse_bytes(first), item));
  first.words[BLOCK_WORDS - 1] = swap_bytes(swap_bytes(first.words[BLOCK_WORDS - 1]) + item);
  return first;
}

FUNCTION void apply_keystream(Task task, uint32_t item, Block keystream) {
  const uint64_t start = (uint64_t)item * BLOCK_BYTES;
  const uint64_t offset = start - task.arguments->skip;
  if (item > 0 && item + 1 < task.arguments->count) {
    store_output(task, offset, combine(keystream, load_input(task, offset)));
    return;
  }
  const uint32_t first = item ? 0 : task.arguments->skip;
  const uint32_t end = (uint32_t)min(task.arguments->size - start, (uint64_t)BLOCK_BYTES);
  store_bytes(task.out + (int64_t)offset,
              combine(keystream, load_bytes(task.in + (int64_t)offset, first, end)), first, end);
}

// ---- CBC, a message for each thread ----

// Neighbouring threads are a whole message apart, so each reads and writes several blocks at once.
enum { BURST_BLOCKS = THREAD_ITEMS > 2 ? 1 : 4 };

typedef struct Message {
  Block queue[BURST_BLOCKS]; // a burst's inputs leave at the front, and its results join the back
  Block previous;            // of the ciphertext
} Message;

FUNCTION uint64_t message_start(Task task, uint32_t item) {
  return task.arguments->has_offsets ? task.offsets[item] : item * task.arguments->size;
}

FUNCTION Block before_message_block(Task task, uint32_t item, uint32_t step, Message *message) {
  if (step == 0)
    message->previous = load_extra(task, item);
  if (step % BURST_BLOCKS == 0) {
    const uint64_t burst = message_start(task, item) + (uint64_t)step * BLOCK_BYTES;
    const uint64_t end = message_start(task, item + 1);
    UNROLL
    for (uint32_t i = 0; i < BURST_BLOCKS; i++)
      if (burst + i * BLOCK_BYTES < end)
        message->queue[i] = load_input(task, burst + i * BLOCK_BYTES);
  }
  return DECRYPT ? message->queue[0] : combine(message->queue[0], message->previous);
}

FUNCTION void advance_message(Message *message, Block block) {
  const Block result = DECRYPT ? combine(block, message->previous) : block;
  message->previous = DECRYPT ? message->queue[0] : block;
  UNROLL
  for (uint32_t i = 1; i < BURST_BLOCKS; i++)
    message->queue[i - 1] = message->queue[i];
  message->queue[BURST_BLOCKS - 1] = result;
}

FUNCTION void after_message_block(Task task, uint32_t item, uint32_t step, const Message *message) {
  if ((step + 1) % BURST_BLOCKS != 0)
    return;
  const uint64_t burst =
      message_start(task, item) + (uint64_t)(step + 1 - BURST_BLOCKS) * BLOCK_BYTES;
  const uint64_t end = message_start(task, item + 1);
  UNROLL
  for (uint32_t i = 0; i < BURST_BLOCKS; i++)
    if (burst + i * BLOCK_BYTES < end)
      store_output(task, burst + i * BLOCK_BYTES, message->queue[i]);
}

// ---- XTS (IEEE 1619): tweaks are polynomials modulo x^128 + x^7 + x^2 + x + 1 ----

// For a power of at most 32.
FUNCTION Block times_power_of_x(Block tweak, uint32_t power) {
  const Number number = number_of(tweak);
  const uint64_t overflow = number.high >> 32 >> (32 - power);
  const Number product = {number.low << power ^ overflow ^ overflow << 1 ^ overflow << 2 ^
                              overflow << 7,
                          number.high << power | number.low >> 32 >> (32 - power)};
  return block_of_number(product);
}

// Only the left factor may be secret.
RARE_FUNCTION Block multiply_tweaks(Block left, Block right) {
  Block product = {{0}};
  Number bits = number_of(right);
  NO_UNROLL
  for (uint32_t i = 0; i < 128; i++) {
    if (bits.low & 1)
      product = combine(product, left);
    left = times_power_of_x(left, 1);
    bits.low = bits.low >> 1 | bits.high << 63;
    bits.high >>= 1;
  }
  return product;
}

FUNCTION uint32_t sector_blocks(Task task) {
  return (uint32_t)task.arguments->size / BLOCK_BYTES;
}

FUNCTION uint32_t sector_segments(Task task) {
  return ((uint32_t)task.arguments->size - 1) / (SBL_SEGMENT_BLOCKS * BLOCK_BYTES) + 1;
}

FUNCTION uint32_t sector_stretches(Task task) {
  return (sector_segments(task) - 1) / SBL_STRETCH_SEGMENTS + 1;
}

// From the tweak of a sector's first block, those of one stretch's segments.
RARE_FUNCTION void write_tweaks(GLOBAL uint8_t *tweaks, Block tweak, uint32_t stretch,
                                uint32_t segment_count) {
  const uint32_t first = stretch * SBL_STRETCH_SEGMENTS;
  Block power = {{0, 1}}; // x^32, a segment's step
  for (uint32_t rest = first; rest; rest /= 2) {
    if (rest & 1)
      tweak = multiply_tweaks(tweak, power);
    power = multiply_tweaks(power, power);
  }
  for (uint32_t i = first; i < segment_count && i < first + SBL_STRETCH_SEGMENTS; i++) {
    store_words(tweaks + i * BLOCK_BYTES, tweak.words, BLOCK_WORDS);
    tweak = times_power_of_x(tweak, SBL_SEGMENT_BLOCKS);
  }
}

typedef struct SectorPlace {
  uint64_t offset;
  Block tweak;
} SectorPlace;

// With a stolen tail, the last whole block goes through the cipher twice: encryption takes its
// own tweak first and then the tail's, and decryption the other way round.
FUNCTION SectorPlace place_in_sector(Task task, uint32_t item) {
  const bool second = task.mode == SBL_KERNEL_XTS_TAILS;
  const uint32_t length = sector_blocks(task);
  const uint32_t sector = second ? item : item / length;
  const uint32_t block = second ? length - 1 : item - sector * length;
  const bool stealing = task.arguments->size % BLOCK_BYTES && block == length - 1;
  const uint32_t power = block + (stealing && second != DECRYPT);
  const Block segment_tweak =
      load_extra(task, sector * sector_segments(task) + power / SBL_SEGMENT_BLOCKS);
  const SectorPlace place = {(uint64_t)sector * (uint32_t)task.arguments->size +
                                 block * BLOCK_BYTES,
                             times_power_of_x(segment_tweak, power % SBL_SEGMENT_BLOCKS)};
  return place;
}

FUNCTION Block before_sector_block(Task task, uint32_t item) {
  const SectorPlace place = place_in_sector(task, item);
  if (task.mode == SBL_KERNEL_XTS)
    return combine(place.tweak, load_input(task, place.offset));
  const uint32_t tail = (uint32_t)task.arguments->size % BLOCK_BYTES;
  return combine(place.tweak, combine(load_bytes(task.in + place.offset + BLOCK_BYTES, 0, tail),
                                      load_bytes(task.out + place.offset, tail, BLOCK_BYTES)));
}

FUNCTION void after_sector_block(Task task, uint32_t item, Block block) {
  const SectorPlace place = place_in_sector(task, item);
  if (task.mode == SBL_KERNEL_XTS_TAILS) {
    const uint32_t tail = (uint32_t)task.arguments->size % BLOCK_BYTES;
    GLOBAL uint8_t *last = task.out + place.offset;
    store_bytes(last + BLOCK_BYTES, load_bytes(last, 0, tail), 0, tail);
  }
  store_output(task, place.offset, combine(block, place.tweak));
}

// ---- All modes ----

// Known to be false, where it is, when the kernel is compiled.
FUNCTION bool is_mode(Task task, uint32_t mode) {
  return SBL_KERNEL_HAS_MODE(mode, DECRYPT, HAS_CTR, HAS_XTS) && task.mode == mode;
}

FUNCTION Block before_cipher(Task task, uint32_t item, uint32_t step, Message *message) {
  if (is_mode(task, SBL_KERNEL_CTR))
    return counter_at(task, item);
  if (is_mode(task, SBL_KERNEL_CBC_MESSAGES))
    return before_message_block(task, item, step, message);
  if (is_mode(task, SBL_KERNEL_XTS_TWEAKS))
    return add(block_of(task.arguments->iv), item / sector_stretches(task));
  if (is_mode(task, SBL_KERNEL_XTS) || is_mode(task, SBL_KERNEL_XTS_TAILS))
    return before_sector_block(task, item);
  return load_input(task, (uint64_t)item * BLOCK_BYTES);
}

FUNCTION void after_cipher(Task task, uint32_t item, uint32_t step, Block block, Message *message) {
  if (is_mode(task, SBL_KERNEL_CBC_MESSAGES))
    advance_message(message, block);
  if (local_index() % ITEM_THREADS != 0)
    return;
  const uint64_t offset = (uint64_t)item * BLOCK_BYTES;
  if (is_mode(task, SBL_KERNEL_CTR)) {
    apply_keystream(task, item, block);
  } else if (is_mode(task, SBL_KERNEL_CBC_MESSAGES)) {
    after_message_block(task, item, step, message);
  } else if (is_mode(task, SBL_KERNEL_XTS_TWEAKS)) {
    const uint64_t sector = item / sector_stretches(task);
    write_tweaks(task.extra + sector * sector_segments(task) * BLOCK_BYTES, block,
                 item % sector_stretches(task), sector_segments(task));
  } else if (is_mode(task, SBL_KERNEL_XTS) || is_mode(task, SBL_KERNEL_XTS_TAILS)) {
    after_sector_block(task, item, block);
  } else if (is_mode(task, SBL_KERNEL_CBC_DECRYPT)) {
    const Block previous =
        item ? load_input(task, offset - BLOCK_BYTES) : block_of(task.arguments->iv);
    store_output(task, offset, combine(block, previous));
  } else {
    store_output(task, offset, block);
  }
}

// A kernel's whole body. Every thread runs every round of its group, with or without an item.
FUNCTION void run_task(Task task, LOCAL uint32_t *memory, GLOBAL const uint32_t *tables) {
  prepare(memory, tables);
  synchronize_group();
  const uint32_t count = task.arguments->count;
  const uint32_t row = local_size() / ITEM_THREADS;
  const uint32_t bursts = (task.arguments->step_count - 1) / BURST_BLOCKS + 1;
  const uint32_t step_count = is_mode(task, SBL_KERNEL_CBC_MESSAGES) ? bursts * BURST_BLOCKS : 1;
  const uint32_t tile_size = row * THREAD_ITEMS;
  const uint32_t group_items = ((count - 1) / tile_size / group_count() + 1) * tile_size;
  const uint32_t end = min(count, (group_index() + 1) * group_items);
#ifdef HAS_COUNTER_MEMO
  CounterMemo memo = {false};
#endif
  NO_UNROLL
  for (uint32_t tile = group_index() * group_items; tile < end; tile += tile_size) {
    const uint32_t first = tile + local_index() / ITEM_THREADS;
    Message messages[THREAD_ITEMS] = {{{{{0}}}}};
    NO_UNROLL
    for (uint32_t step = 0; step < step_count; step++) {
      uint32_t blocks[THREAD_ITEMS][BLOCK_WORDS] = {{0}};
      UNROLL
      for (uint32_t i = 0; i < THREAD_ITEMS; i++) {
        if (first + i * row >= count)
          continue;
        const Block block = before_cipher(task, first + i * row, step, &messages[i]);
        UNROLL
        for (uint32_t word = 0; word < BLOCK_WORDS; word++)
          blocks[i][word] = block.words[word];
      }
#ifdef HAS_COUNTER_MEMO
      crypt(blocks, memory, task.arguments, is_mode(task, SBL_KERNEL_CTR), &memo);
#else
      crypt(blocks, memory, task.arguments);
#endif
      UNROLL
      for (uint32_t i = 0; i < THREAD_ITEMS; i++)
        if (first + i * row < count)
          after_cipher(task, first + i * row, step, block_of(blocks[i]), &messages[i]);
    }
  }
  synchronize_group();
  for (uint32_t i = local_index(); i < LOCAL_WORDS; i += local_size())
    memory[i] = 0; // it may hold keys, and the next kernel could read it
}
