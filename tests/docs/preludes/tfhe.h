/* Zeros stand in for the words of TFHE-rs. tests/tfhe/raw.c computes on real ones. */
sable_tfhe_params foreign = {.struct_size = sizeof foreign};
sable_tfhe_params_named(&foreign, "4bit-classic");
foreign.keyswitch_bits = 64;
sable_tfhe_raw_sizes sizes = {.struct_size = sizeof sizes};
sable_tfhe_raw_sizes_of(&sizes, &foreign);
const size_t keyswitch_size = sizes.keyswitch_key;
const size_t bootstrap_size = sizes.bootstrap_key;
const size_t size = sizes.block;
const void *keyswitch = calloc(1, keyswitch_size);
const void *bootstrap = calloc(1, bootstrap_size);
const void *words = calloc(1, size);
