/* One veilkem scheme under the names of NIST's submissions and of pqm4.
 * SPDX-License-Identifier: Apache-2.0
 *
 * THESE CALLS HANDLE PLAIN KEYS. The secret key, the coins and the shared secret cross this
 * interface unmasked, and the key is masked anew in every decapsulation, where it can be measured.
 * Use them for benchmarks and test harnesses. To protect a device, use <veilkem/veilkem.h>.
 *
 * VEILKEM_NIST_SCHEME picks the scheme, by the name in its size constants. */
#ifndef VEILKEM_NIST_API_H
#define VEILKEM_NIST_API_H

#include <veilkem/sizes.h>

#ifndef VEILKEM_NIST_SCHEME
#define VEILKEM_NIST_SCHEME ML_KEM_768
#endif

/* The descriptor, the name, and how many bytes the reference's key generation draws at once. */
#define VEILKEM_NIST_ROW_ML_KEM_512(pick) pick(veilkem_ml_kem_512, "ML-KEM-512", 64)
#define VEILKEM_NIST_ROW_ML_KEM_768(pick) pick(veilkem_ml_kem_768, "ML-KEM-768", 64)
#define VEILKEM_NIST_ROW_ML_KEM_1024(pick) pick(veilkem_ml_kem_1024, "ML-KEM-1024", 64)
#define VEILKEM_NIST_ROW_KYBER_512(pick) pick(veilkem_kyber_512, "Kyber512", 32)
#define VEILKEM_NIST_ROW_KYBER_768(pick) pick(veilkem_kyber_768, "Kyber768", 32)
#define VEILKEM_NIST_ROW_KYBER_1024(pick) pick(veilkem_kyber_1024, "Kyber1024", 32)
#define VEILKEM_NIST_ROW_LIGHT_SABER(pick) pick(veilkem_light_saber, "LightSaber", 32)
#define VEILKEM_NIST_ROW_SABER(pick) pick(veilkem_saber, "Saber", 32)
#define VEILKEM_NIST_ROW_FIRE_SABER(pick) pick(veilkem_fire_saber, "FireSaber", 32)
#define VEILKEM_NIST_ROW_NEWHOPE_512(pick) pick(veilkem_newhope_512, "NewHope512", 32)
#define VEILKEM_NIST_ROW_NEWHOPE_1024(pick) pick(veilkem_newhope_1024, "NewHope1024", 32)

#define VEILKEM_NIST_PASTE(a, b, c) a##b##c
#define VEILKEM_NIST_JOIN(a, b, c) VEILKEM_NIST_PASTE(a, b, c)
#define VEILKEM_NIST_ROW VEILKEM_NIST_JOIN(VEILKEM_NIST_ROW_, VEILKEM_NIST_SCHEME, )
#define VEILKEM_NIST_SIZE(suffix) VEILKEM_NIST_JOIN(VEILKEM_, VEILKEM_NIST_SCHEME, suffix)
#define VEILKEM_NIST_NAME(descriptor, name, draw) name

#if !VEILKEM_NIST_SIZE(_PUBLIC_KEY_BYTES)
#error "VEILKEM_NIST_SCHEME must name a scheme of <veilkem/sizes.h>, such as ML_KEM_768 or SABER"
#endif

#define CRYPTO_ALGNAME VEILKEM_NIST_ROW(VEILKEM_NIST_NAME)
#define CRYPTO_PUBLICKEYBYTES VEILKEM_NIST_SIZE(_PUBLIC_KEY_BYTES)
#define CRYPTO_SECRETKEYBYTES VEILKEM_NIST_SIZE(_SECRET_KEY_BYTES)
#define CRYPTO_CIPHERTEXTBYTES VEILKEM_NIST_SIZE(_CIPHERTEXT_BYTES)
#define CRYPTO_BYTES VEILKEM_SECRET_BYTES

#ifdef __cplusplus
extern "C" {
#endif

/* Each returns 0, or a veilkem_status and zeroed outputs. Workspace and key are on the stack. */
int crypto_kem_keypair(unsigned char *pk, unsigned char *sk);
int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);

#ifdef __cplusplus
}
#endif

#endif
