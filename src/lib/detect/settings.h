/* Working out a source's protocol and registers by trying the candidates. */
#ifndef TRACELOOM_DETECT_SETTINGS_H
#define TRACELOOM_DETECT_SETTINGS_H

#include "detect/evidence.h"

/* A protocol with a value for each of its registers, in the descriptor's order. */
typedef struct tl_guess {
    const tl_protocol *protocol;
    tl_register registers[TL_PROTOCOL_REGISTERS];
    size_t register_count;
    unsigned fixed; /* bit n: register n was given */
} tl_guess;

/* Starts from the commonest settings. */
tl_guess tl_guess_usual(const tl_protocol *protocol);

/* The options point into the guess. */
tl_decoder_options tl_guess_options(const tl_guess *guess, const tl_decoder_options *base);

/* From 0 to 1: how well the likeliest protocol explains the first packets. */
double tl_guess_quality(tl_bytes bytes, bool *synced);

typedef struct tl_verdict {
    tl_guess guess;
    tl_evidence evidence;
    /* A guess that fits as well and gives another result, and what it differs in; or NULL. */
    tl_guess rival;
    const char *doubt;
} tl_verdict;

/* Settles the registers that are not fixed. `base` has the image and the core. */
tl_verdict tl_guess_settings(const tl_guess *start, const tl_decoder_options *base, tl_bytes bytes);

/* The same among all protocols. The guess has no protocol if none fits. */
tl_verdict tl_guess_protocol(const tl_decoder_options *base, tl_bytes bytes);

#endif
