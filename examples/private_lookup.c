/* Finds a record by its id. The server learns neither the records, nor the id that is asked for,
 * nor whether it is there.
 * Usage: private_lookup [DEVICE [PARAMETERS]], by default "auto" and "default". */
#include <stdio.h>

#include <sable/integer.h>

enum { COUNT = 6 };

typedef struct directory {
  sable_server_key *key;
  sable_integers *ids; /* all different */
  sable_integers *rooms;
} directory;

/* The server's part. `id` has one element, and so is compared with every record. SABLE_OK is 0, so
 * the first failure ends a chain. */
static int search(sable_stream *stream, sable_integers **found, sable_integers **room,
                  const directory *staff, const sable_integers *id) {
  sable_integers *matches = NULL;
  sable_integers *rooms_or_zeros = NULL;
  const int failed =
      sable_integers_compare(stream, &matches, staff->key, staff->ids, SABLE_EQUAL, id) ||
      sable_integers_select(stream, &rooms_or_zeros, staff->key, matches, staff->rooms, NULL) ||
      sable_integers_sum(stream, found, staff->key, matches) ||
      sable_integers_sum(stream, room, staff->key, rooms_or_zeros);
  sable_integers_free(rooms_or_zeros);
  sable_integers_free(matches);
  return failed;
}

/* The owner's part. */
static int ask(sable_stream *stream, const sable_secret_key *secret, const directory *staff,
               unsigned clear_id) {
  sable_integers *id = NULL;
  sable_integers *found = NULL;
  sable_integers *room = NULL;
  unsigned clear_found = 0;
  unsigned clear_room = 0;
  const int failed =
      sable_integers_encrypt(stream, &id, secret, SABLE_UNSIGNED, 20, &clear_id, sizeof clear_id,
                             1) ||
      search(stream, &found, &room, staff, id) ||
      sable_integers_decrypt(stream, &clear_found, sizeof clear_found, 1, secret, found) ||
      sable_integers_decrypt(stream, &clear_room, sizeof clear_room, 1, secret, room);
  if (!failed && clear_found)
    printf("%u is in room %u.\n", clear_id, clear_room);
  else if (!failed)
    printf("%u is not listed.\n", clear_id);
  sable_integers_free(room);
  sable_integers_free(found);
  sable_integers_free(id);
  return failed;
}

int main(int argc, char **argv) {
  const uint32_t ids[COUNT] = {104729, 350377, 611953, 224737, 882377, 479909};
  const uint16_t rooms[COUNT] = {101, 214, 37, 420, 305, 118};

  sable_tfhe_params params = {.struct_size = sizeof params};
  sable_stream *stream = NULL;
  sable_secret_key *secret = NULL;
  directory staff = {0};
  const int failed =
      sable_stream_open(&stream, argc > 1 ? argv[1] : "auto") ||
      sable_tfhe_params_named(&params, argc > 2 ? argv[2] : "default") ||
      sable_tfhe_secret_key_generate(&secret, &params) ||
      sable_tfhe_server_key_generate(&staff.key, secret, NULL) ||
      sable_integers_encrypt(stream, &staff.ids, secret, SABLE_UNSIGNED, 20, ids, 4, COUNT) ||
      sable_integers_encrypt(stream, &staff.rooms, secret, SABLE_UNSIGNED, 10, rooms, 2, COUNT) ||
      ask(stream, secret, &staff, 224737) || ask(stream, secret, &staff, 224738);
  if (failed)
    (void)fprintf(stderr, "%s\n", sable_last_error());

  sable_integers_free(staff.rooms);
  sable_integers_free(staff.ids);
  sable_server_key_free(staff.key);
  sable_secret_key_free(secret);
  sable_stream_free(stream);
  return failed;
}
