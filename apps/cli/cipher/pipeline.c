#include "pipeline.h"

#include <pthread.h>
#include <string.h>

#include <openssl/crypto.h>

/* Room past a piece: for bytes that were held back, and then padding or a tag. */
enum { SLACK = 2 * SABLE_CIPHER_MAX_BLOCK_SIZE, TAG_SIZE = SABLE_CIPHER_TAG_SIZE };

typedef struct piece {
  uint8_t *bytes;
  size_t size;
  size_t most_used; /* to wipe */
  bool last;
} piece;

/* The pieces of input and of output take turns. */
enum { INPUT = 0, OUTPUT = 2, EXPECTED = 4, PIECE_COUNT };

typedef struct pipeline {
  const cipher_pass *pass;
  sable_cipher *cipher;
  sable_cipher *verifying_cipher;
  piece pieces[PIECE_COUNT];
  size_t turn;
  /* Any read may end in GCM's tag, so this many bytes lie past each piece and begin the next. */
  size_t trailer_size;
  uint64_t done;
  int read_status;
  int write_status;
} pipeline;

static piece *piece_of(pipeline *p, size_t role, size_t turn) {
  return &p->pieces[role + turn % 2];
}

static void set_size(piece *to, size_t size) {
  to->size = size;
  to->most_used = size > to->most_used ? size : to->most_used;
}

/* True ciphertext begins so once in 2^64 messages. */
static int check_unsalted(const cipher_pass *pass, const piece *first) {
  static const char salted[] = "Salted__";
  if (pass->settings->direction == SABLE_DECRYPT && first->size >= strlen(salted) &&
      memcmp(first->bytes, salted, strlen(salted)) == 0)
    return CLI_FAIL("%s begins with \"%s\", so openssl made its key from a password; 'openssl enc "
                    "-d -P' prints the key and the IV, and 'tail -c +17' drops the salt",
                    pass->source->name, salted);
  return CLI_DONE;
}

static int read_piece(pipeline *p, piece *to, const piece *previous) {
  const size_t carried = previous ? p->trailer_size : 0;
  const size_t wanted = p->pass->settings->piece_size + p->trailer_size - carried;
  if (previous)
    memcpy(to->bytes, previous->bytes + previous->size, carried);
  size_t size = 0;
  const int status = cipher_source_read(p->pass->source, to->bytes + carried, wanted, &size);
  set_size(to, carried + size);
  CLI_TRY(status);
  if (!previous)
    CLI_TRY(check_unsalted(p->pass, to));
  if (to->size < p->trailer_size)
    return CLI_FAIL("%s has %zu bytes, too few to end in GCM's tag of %d", p->pass->source->name,
                    size, TAG_SIZE);
  to->size -= p->trailer_size;
  to->last = size < wanted;
  return CLI_DONE;
}

static sable_status finish(const pipeline *p, sable_stream *stream, sable_cipher *cipher,
                           piece *out, const piece *in) {
  uint8_t *end = out->bytes + out->size;
  size_t written = 0;
  sable_status status = SABLE_OK;
  if (p->trailer_size) {
    status = sable_cipher_check_tag(cipher, in->bytes + in->size, TAG_SIZE);
  } else if (p->pass->settings->info->mode == SABLE_MODE_GCM) {
    status = sable_cipher_make_tag(cipher, end, TAG_SIZE);
    written = TAG_SIZE;
  } else {
    status = sable_cipher_finish(stream, cipher,
                                 sable_host_buffer(end, SABLE_CIPHER_MAX_BLOCK_SIZE), &written);
  }
  out->size += written;
  return status;
}

static int transform(const pipeline *p, sable_stream *stream, sable_cipher *cipher, piece *out,
                     const piece *in) {
  set_size(out, sable_cipher_update_size(cipher, in->size));
  sable_status status =
      in->size == 0 ? SABLE_OK
                    : sable_cipher_update(stream, cipher, sable_host_buffer(out->bytes, out->size),
                                          NULL, sable_host_buffer(in->bytes, in->size));
  if (status == SABLE_OK && in->last)
    status = finish(p, stream, cipher, out, in);
  if (status == SABLE_ERROR_DATA || status == SABLE_ERROR_KEY)
    return CLI_FAIL("%s: %s", p->pass->source->name, sable_last_error());
  return cli_check(status);
}

static int compute(pipeline *p, piece *out, const piece *in) {
  const cipher_pass *pass = p->pass;
  CLI_TRY(transform(p, pass->stream, p->cipher, out, in));
  if (pass->verifier) {
    piece *expected = &p->pieces[EXPECTED];
    CLI_TRY(transform(p, pass->verifier, p->verifying_cipher, expected, in));
    if (expected->size != out->size || memcmp(expected->bytes, out->bytes, out->size) != 0)
      return CLI_FAIL("%s and the CPU disagree after byte %llu; run 'sable selftest' on it",
                      sable_device_name(sable_stream_device(pass->stream)),
                      (unsigned long long)p->done);
  }
  if (pass->copies_input) {
    set_size(out, in->size + (in->last ? p->trailer_size : 0));
    memcpy(out->bytes, in->bytes, out->size);
  }
  p->done += in->size;
  return CLI_DONE;
}

static void *read_next(void *state) {
  pipeline *p = state;
  const piece *current = piece_of(p, INPUT, p->turn);
  if (!current->last)
    p->read_status = read_piece(p, piece_of(p, INPUT, p->turn + 1), current);
  return NULL;
}

static void *write_previous(void *state) {
  pipeline *p = state;
  const piece *out = piece_of(p, OUTPUT, p->turn + 1);
  p->write_status = cipher_sink_write(p->pass->sink, out->bytes, out->size);
  if (p->write_status != CLI_DONE)
    p->pass->source->abandoned = true;
  return NULL;
}

/* Small pieces are not worth a thread; and where there is none to be had, they do without. */
static int take_turn(pipeline *p) {
  enum { SMALLEST_THREADED = 64 << 10 };
  void *(*const sides[2])(void *) = {write_previous, read_next};
  const piece *in = piece_of(p, INPUT, p->turn);
  pthread_t threads[2];
  bool started[2];
  for (size_t i = 0; i < 2; i++) {
    started[i] =
        in->size >= SMALLEST_THREADED && pthread_create(&threads[i], NULL, sides[i], p) == 0;
    if (!started[i])
      (void)sides[i](p);
  }
  const int status = compute(p, piece_of(p, OUTPUT, p->turn), in);
  if (status != CLI_DONE)
    p->pass->source->abandoned = true;
  for (size_t i = 0; i < 2; i++)
    if (started[i])
      (void)pthread_join(threads[i], NULL);
  CLI_TRY(status);
  CLI_TRY(p->write_status);
  return p->read_status;
}

static int flow(pipeline *p) {
  const cipher_pass *pass = p->pass;
  CLI_TRY(cli_check(sable_cipher_copy(&p->cipher, pass->cipher)));
  if (pass->verifier)
    CLI_TRY(cli_check(sable_cipher_copy(&p->verifying_cipher, pass->cipher)));
  for (size_t i = 0; i < (pass->verifier ? PIECE_COUNT : EXPECTED); i++) {
    void *memory = NULL;
    CLI_TRY(cli_check(sable_pinned_alloc(sable_stream_device(pass->stream), &memory,
                                         pass->settings->piece_size + SLACK)));
    p->pieces[i].bytes = memory;
  }
  CLI_TRY(read_piece(p, piece_of(p, INPUT, 0), NULL));
  for (bool last = false; !last; p->turn++) {
    if (!cli_progress(NULL, p->done >> 20, pass->source->size >> 20))
      return CLI_FAILED;
    last = piece_of(p, INPUT, p->turn)->last;
    CLI_TRY(take_turn(p));
  }
  (void)write_previous(p);
  return p->write_status;
}

int cipher_run_pass(const cipher_pass *pass) {
  const bool has_tag =
      pass->settings->info->mode == SABLE_MODE_GCM && pass->settings->direction == SABLE_DECRYPT;
  pipeline p = {.pass = pass, .trailer_size = has_tag ? TAG_SIZE : 0};
  const int status = flow(&p);
  const size_t capacity = pass->settings->piece_size + SLACK;
  for (size_t i = 0; i < PIECE_COUNT && p.pieces[i].bytes; i++) {
    const size_t used = p.pieces[i].most_used + SLACK;
    OPENSSL_cleanse(p.pieces[i].bytes, used < capacity ? used : capacity);
    sable_pinned_free(sable_stream_device(pass->stream), p.pieces[i].bytes);
  }
  sable_cipher_free(p.verifying_cipher);
  sable_cipher_free(p.cipher);
  return status;
}
