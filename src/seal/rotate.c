/* Automorphisms, composed of those that have a Galois key. */
#include <inttypes.h>

#include "base/memory.h"
#include "seal/data.h"
#include "seal/keys.h"

static uint32_t longest_route(const sable_seal_context *context) {
  return context->ring->log_size - 1;
}

/* A search by breadth from the identity, over the odd numbers modulo 2N. For the element g,
 * routes[g - 1] is the element before the last step, or 0 if there is no route, and routes[g] is
 * that step's key. */
sable_status sbl_seal_plan_routes(sbl_seal_keys *keys) {
  const uint32_t size = keys->context->params.size;
  uint32_t *queue = sbl_alloc(size, sizeof *queue);
  uint32_t *routes = keys->routes = sbl_alloc(2 * (size_t)size, sizeof *routes);
  if (!queue || !routes) {
    sbl_free(queue);
    return SABLE_ERROR_MEMORY;
  }
  queue[0] = routes[0] = 1;
  size_t done = 0;
  size_t found = 1;
  for (uint32_t length = 0; length < longest_route(keys->context); length++)
    for (const size_t end = found; done < end; done++)
      for (uint32_t key = 0; key < keys->list.count; key++) {
        const uint32_t element = queue[done] * keys->list.keys[key].element & (2 * size - 1);
        if (routes[element - 1] != 0)
          continue;
        routes[element - 1] = queue[done];
        routes[element] = key;
        queue[found++] = element;
      }
  sbl_free(queue);
  return SABLE_OK;
}

static sable_status take_step(sable_stream *stream, sbl_seal_data **made, const sbl_seal_keys *keys,
                              const sbl_seal_data *in, uint32_t index) {
  sable_switch_key key;
  SBL_TRY(sbl_seal_switch_key(stream, &key, keys, index));
  SBL_TRY(sbl_seal_data_create(stream, made, in->context, in->shape));
  const sable_ring_batch batch = sbl_seal_batch_of(in);
  return sable_ring_rotate(stream, (*made)->polynomials, batch.basis, in->polynomials,
                           keys->list.keys[index].element, &key, &batch);
}

/* Automorphisms commute, so the route is taken from its end. */
static sable_status follow_route(sable_stream *stream, sbl_seal_data **made,
                                 const sbl_seal_keys *keys, const sbl_seal_data *in,
                                 uint32_t element) {
  if (element == 1)
    return sbl_seal_data_copy(stream, made, in, in->shape);
  sable_status status = SABLE_OK;
  for (; element != 1 && status == SABLE_OK; element = keys->routes[element - 1]) {
    sbl_seal_data *before = *made;
    *made = NULL;
    status = take_step(stream, made, keys, before ? before : in, keys->routes[element]);
    sbl_seal_data_free(before);
  }
  return status;
}

static sable_status check(const sable_stream *stream, const sbl_seal_keys *keys,
                          const sbl_seal_data *in) {
  SBL_TRY(sbl_seal_data_check(stream, in));
  SBL_TRY(sbl_seal_keys_check(keys, in->context));
  if (in->shape.part_count != 2)
    return SBL_FAIL(SABLE_ERROR_ARGUMENT,
                    "a ciphertext of three polynomials cannot be rotated; relinearize it first");
  if (sbl_seal_is_bfv(&in->context->params) && !sbl_seal_has_batching(in->context))
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "there are no slots to move, as the plain modulus allows no batching");
  return SABLE_OK;
}

static sable_status rotate(sable_stream *stream, sbl_seal_data **made, const sbl_seal_keys *keys,
                           const sbl_seal_data *in, int64_t steps) {
  SBL_TRY(check(stream, keys, in));
  const uint32_t element = sable_ring_rotation_element(in->context->ring, steps);
  if (keys->routes[element - 1] == 0)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "no Galois key rotates by %" PRId64 ", nor do up to %u in a row; make one for "
                    "that step",
                    steps, longest_route(in->context));
  return follow_route(stream, made, keys, in, element);
}

static sable_status reflect(sable_stream *stream, sbl_seal_data **made, const sbl_seal_keys *keys,
                            const sbl_seal_data *in, sable_scheme scheme, const char *name) {
  SBL_TRY(check(stream, keys, in));
  SBL_TRY(sbl_seal_scheme_check(in->context, scheme, name));
  const uint32_t element = 2 * in->context->params.size - 1;
  if (keys->routes[element - 1] == 0)
    return SBL_FAIL(SABLE_ERROR_UNSUPPORTED,
                    "there is no Galois key for %s; make one for step 0, which is element %u", name,
                    element);
  return follow_route(stream, made, keys, in, element);
}

sable_status sable_seal_rotate(sable_stream *stream, sable_seal_ciphertext **out,
                               const sable_seal_galois_keys *keys, const sable_seal_ciphertext *in,
                               int64_t steps) {
  sbl_seal_data *made = NULL;
  return sbl_seal_publish(out, &made,
                          rotate(stream, &made, SBL_SEAL_KEYS(keys), SBL_SEAL_DATA(in), steps));
}

sable_status sable_seal_swap_rows(sable_stream *stream, sable_seal_ciphertext **out,
                                  const sable_seal_galois_keys *keys,
                                  const sable_seal_ciphertext *in) {
  sbl_seal_data *made = NULL;
  return sbl_seal_publish(out, &made,
                          reflect(stream, &made, SBL_SEAL_KEYS(keys), SBL_SEAL_DATA(in),
                                  SABLE_SCHEME_BFV, "swapping rows"));
}

sable_status sable_seal_conjugate(sable_stream *stream, sable_seal_ciphertext **out,
                                  const sable_seal_galois_keys *keys,
                                  const sable_seal_ciphertext *in) {
  sbl_seal_data *made = NULL;
  return sbl_seal_publish(out, &made,
                          reflect(stream, &made, SBL_SEAL_KEYS(keys), SBL_SEAL_DATA(in),
                                  SABLE_SCHEME_CKKS, "conjugation"));
}
