/* The ciphers that the provider offers, as X(symbol, family, name, aliases). The names and OIDs
 * are those of OpenSSL's own providers. */
#ifndef PROVIDER_ALGORITHM_LIST_H
#define PROVIDER_ALGORITHM_LIST_H

#define OID_AES ":2.16.840.1.101.3.4.1"
#define OID_CAMELLIA ":0.3.4401.5.3.1.9"
#define OID_CAMELLIA_CBC ":1.2.392.200011.61.1.1.1"

#define PLAIN_ALGORITHMS(X)                                                                        \
  X(aes_128_ecb, AES, "AES-128-ECB", OID_AES ".1")                                                 \
  X(aes_192_ecb, AES, "AES-192-ECB", OID_AES ".21")                                                \
  X(aes_256_ecb, AES, "AES-256-ECB", OID_AES ".41")                                                \
  X(aes_128_cbc, AES, "AES-128-CBC", ":AES128" OID_AES ".2")                                       \
  X(aes_192_cbc, AES, "AES-192-CBC", ":AES192" OID_AES ".22")                                      \
  X(aes_256_cbc, AES, "AES-256-CBC", ":AES256" OID_AES ".42")                                      \
  X(aes_128_ctr, AES, "AES-128-CTR", "")                                                           \
  X(aes_192_ctr, AES, "AES-192-CTR", "")                                                           \
  X(aes_256_ctr, AES, "AES-256-CTR", "")                                                           \
  X(aes_128_xts, AES, "AES-128-XTS", ":1.3.111.2.1619.0.1.1")                                      \
  X(aes_256_xts, AES, "AES-256-XTS", ":1.3.111.2.1619.0.1.2")                                      \
  X(camellia_128_ecb, CAMELLIA, "CAMELLIA-128-ECB", OID_CAMELLIA ".1")                             \
  X(camellia_192_ecb, CAMELLIA, "CAMELLIA-192-ECB", OID_CAMELLIA ".21")                            \
  X(camellia_256_ecb, CAMELLIA, "CAMELLIA-256-ECB", OID_CAMELLIA ".41")                            \
  X(camellia_128_cbc, CAMELLIA, "CAMELLIA-128-CBC", ":CAMELLIA128" OID_CAMELLIA_CBC ".2")          \
  X(camellia_192_cbc, CAMELLIA, "CAMELLIA-192-CBC", ":CAMELLIA192" OID_CAMELLIA_CBC ".3")          \
  X(camellia_256_cbc, CAMELLIA, "CAMELLIA-256-CBC", ":CAMELLIA256" OID_CAMELLIA_CBC ".4")          \
  X(camellia_128_ctr, CAMELLIA, "CAMELLIA-128-CTR", OID_CAMELLIA ".9")                             \
  X(camellia_192_ctr, CAMELLIA, "CAMELLIA-192-CTR", OID_CAMELLIA ".29")                            \
  X(camellia_256_ctr, CAMELLIA, "CAMELLIA-256-CTR", OID_CAMELLIA ".49")                            \
  X(bf_ecb, BLOWFISH, "BF-ECB", "")                                                                \
  X(bf_cbc, BLOWFISH, "BF-CBC", ":BF:BLOWFISH:1.3.6.1.4.1.3029.1.2")                               \
  X(cast5_ecb, CAST5, "CAST5-ECB", "")                                                             \
  X(cast5_cbc, CAST5, "CAST5-CBC", ":CAST-CBC:CAST:1.2.840.113533.7.66.10")                        \
  X(des_ecb, DES, "DES-ECB", ":1.3.14.3.2.6")                                                      \
  X(des_cbc, DES, "DES-CBC", ":DES:1.3.14.3.2.7")                                                  \
  X(des_ede_ecb, DES3, "DES-EDE-ECB", ":DES-EDE:1.3.14.3.2.17")                                    \
  X(des_ede_cbc, DES3, "DES-EDE-CBC", "")                                                          \
  X(des_ede3_ecb, DES3, "DES-EDE3-ECB", ":DES-EDE3")                                               \
  X(des_ede3_cbc, DES3, "DES-EDE3-CBC", ":DES3:1.2.840.113549.3.7")                                \
  X(idea_ecb, IDEA, "IDEA-ECB", "")                                                                \
  X(idea_cbc, IDEA, "IDEA-CBC", ":IDEA:1.3.6.1.4.1.188.7.1.1.2")

#define GCM_ALGORITHMS(X)                                                                          \
  X(aes_128_gcm, AES, "AES-128-GCM", ":id-aes128-GCM" OID_AES ".6")                                \
  X(aes_192_gcm, AES, "AES-192-GCM", ":id-aes192-GCM" OID_AES ".26")                               \
  X(aes_256_gcm, AES, "AES-256-GCM", ":id-aes256-GCM" OID_AES ".46")

#define ALL_ALGORITHMS(X) PLAIN_ALGORITHMS(X) GCM_ALGORITHMS(X)

#endif
