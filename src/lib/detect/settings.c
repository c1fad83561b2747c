#include "detect/settings.h"

enum { GLANCE = 4 << 10, STUDY = 96 << 10, LEAST_ITM_BYTES = 4, MOST_VALUES = 12 };

/* Registers by their place in the descriptors. */
enum { TRCCONFIGR, TRCIDR0, TRCIDR2, TRCIDR8 };
enum { ETMCR, ETMIDR, ETMCCER };

/* A field of a register that changes decoding. */
typedef struct setting {
    const char *name;
    unsigned register_index;
    unsigned shift;
    uint32_t mask;
    unsigned shown_by; /* TL_SEEN_ bits, one of which makes it worth trying */
    bool needs_code;   /* packets are the same either way */
    size_t value_count;
    uint32_t values[MOST_VALUES];
} setting;

static const setting etm4_settings[] = {
    {"VMID size", TRCIDR2, 10, 0x1f, TL_SEEN_VMID, false, 3, {1, 2, 4}},
    {"commits in cycle counts", TRCIDR0, 29, 1, TL_SEEN_CYCLES, false, 2, {1, 0}},
    {"conditional trace", TRCCONFIGR, 8, 7, TL_SEEN_DAMAGE, false, 2, {0, 7}},
    {"speculation depth",
     TRCIDR8,
     0,
     UINT32_MAX,
     TL_SEEN_SPECULATION | TL_SEEN_CYCLES,
     false,
     12,
     {0, 255, 120, 78, 64, 32, 24, 16, 12, 8, 6, 4}},
    {"return stack", TRCCONFIGR, 12, 1, TL_SEEN_ANYTHING, true, 2, {0, 1}},
    {"WFI and WFE as waypoints", TRCIDR2, 31, 1, TL_SEEN_ANYTHING, true, 2, {0, 1}},
    {0},
};

#define OLDER_SETTINGS                                                               \
    {"cycle counts", ETMCR, 12, 1, TL_SEEN_ANYTHING, false, 2, {0, 1}},              \
        {"context ID size", ETMCR, 14, 3, TL_SEEN_ANYTHING, false, 4, {0, 3, 1, 2}}, \
        {"timestamp size", ETMCCER, 29, 1, TL_SEEN_TIME, false, 2, {1, 0}},          \
    {                                                                                \
        "timestamp encoding", ETMCCER, 28, 1, TL_SEEN_TIME, false, 2,                \
        {                                                                            \
            1, 0                                                                     \
        }                                                                            \
    }

static const setting etm3_settings[] = {
    OLDER_SETTINGS,
    {"branch encoding", ETMIDR, 20, 1, TL_SEEN_ANYTHING, false, 2, {0, 1}},
    {"data trace", ETMCR, 2, 3, TL_SEEN_DAMAGE, false, 3, {0, 3, 1}},
    {0},
};

static const setting ptm_settings[] = {
    OLDER_SETTINGS,
    {"return stack", ETMCR, 29, 1, TL_SEEN_ANYTHING, true, 2, {0, 1}},
    {"barriers as waypoints", ETMCCER, 24, 1, TL_SEEN_ANYTHING, true, 2, {0, 1}},
    {0},
};

static const setting no_settings[] = {{0}};

/* In order of preference. Each starts as its latest version, which allows every packet. */
static const struct candidate {
    const char *protocol;
    const setting *settings;
    uint32_t registers[5];
} candidates[] = {
    {"etmv4", etm4_settings, {0x11, 0x28018ee1, 0x488, 0, 0x4100f463}},
    {"ete", etm4_settings, {0x11, 0x28018ea1, 0x1088, 0, 0x47735a13}},
    {"etmv3", etm3_settings, {0, 0x4104f250, 0x34400000}},
    {"ptm", ptm_settings, {0, 0x411cf310, 0x34c00000}},
    {"stm", no_settings, {0}},
    {"itm", no_settings, {0}},
};

static const struct candidate *candidate_of(const tl_protocol *protocol)
{
    size_t found = 0;
    while (found + 1 < TL_COUNT(candidates) &&
           strcmp(candidates[found].protocol, protocol->name) != 0)
        found++;
    return &candidates[found];
}

tl_guess tl_guess_usual(const tl_protocol *protocol)
{
    tl_guess guess = {.protocol = protocol};
    for (const tl_register_spec *spec = protocol->registers; spec && spec->name; spec++) {
        guess.registers[guess.register_count] =
            (tl_register){spec->name, candidate_of(protocol)->registers[guess.register_count]};
        guess.register_count++;
    }
    return guess;
}

tl_decoder_options tl_guess_options(const tl_guess *guess, const tl_decoder_options *base)
{
    tl_decoder_options options = base ? *base : (tl_decoder_options){0};
    options.size = sizeof options;
    options.protocol = guess->protocol;
    options.registers = guess->registers;
    options.register_count = guess->register_count;
    return options;
}

typedef struct search {
    const tl_decoder_options *base; /* NULL to judge by the packets alone */
    tl_bytes bytes;
    tl_evidence parsed; /* what the packets alone say of the best guess */
    tl_verdict best;
} search;

static int64_t score(const tl_evidence *evidence)
{
    return evidence->packets + evidence->code;
}

/* Returns whether the guess is the best so far. */
static bool try_guess(search *self, const tl_guess *guess, const setting *changed)
{
    tl_decoder_options options = tl_guess_options(guess, self->base);
    tl_evidence parsed =
        changed && changed->needs_code ? self->parsed : tl_weigh_packets(&options, self->bytes);
    tl_evidence evidence = parsed;
    if (self->base)
        tl_weigh_elements(&options, self->bytes, &evidence);

    tl_verdict *best = &self->best;
    best->evidence.failed |= evidence.failed;
    if (!changed || score(&evidence) > score(&best->evidence)) {
        evidence.failed = best->evidence.failed;
        *best = (tl_verdict){.guess = *guess, .evidence = evidence};
        self->parsed = parsed;
        return true;
    }
    if (score(&evidence) == score(&best->evidence) && evidence.digest != best->evidence.digest &&
        !best->doubt) {
        best->rival = *guess;
        best->doubt = changed->name;
    }
    return false;
}

static bool try_setting(search *self, const setting *field)
{
    bool improved = false;
    for (size_t i = 0; i < field->value_count; i++) {
        tl_guess guess = self->best.guess;
        uint64_t *value = &guess.registers[field->register_index].value;
        uint64_t old = *value;
        *value = (old & ~((uint64_t)field->mask << field->shift)) | (uint64_t)field->values[i]
                                                                        << field->shift;
        if (*value != old)
            improved |= try_guess(self, &guess, field);
    }
    return improved;
}

/* Changes one setting at a time for as long as that helps. */
static tl_verdict climb(const tl_guess *start, const tl_decoder_options *base, tl_bytes bytes)
{
    search self = {.base = base, .bytes = bytes};
    try_guess(&self, start, NULL);
    for (bool improved = true; improved;) {
        improved = false;
        for (const setting *field = candidate_of(start->protocol)->settings; field->name; field++) {
            unsigned shown = self.best.evidence.seen & field->shown_by;
            bool worth =
                base ? shown
                     : shown && !field->needs_code && self.best.evidence.seen & TL_SEEN_DAMAGE;
            if (worth && !(start->fixed >> field->register_index & 1))
                improved |= try_setting(&self, field);
        }
    }
    return self.best;
}

static tl_verdict glance(const struct candidate *candidate, tl_bytes bytes)
{
    tl_guess guess = tl_guess_usual(tl_protocol_find(candidate->protocol));
    tl_bytes start = tl_from_sync(guess.protocol, bytes, GLANCE);
    return start.size ? climb(&guess, NULL, start) : (tl_verdict){.guess = guess};
}

/* ITM, the last candidate, needs no sync packet, and so has less to show for a good fit. */
static double quality_of(const tl_verdict *verdict, size_t index)
{
    const tl_evidence *evidence = &verdict->evidence;
    bool itm = index + 1 == TL_COUNT(candidates);
    if (evidence->packets <= 0 || !(evidence->seen & TL_SEEN_START) ||
        (itm && evidence->bytes < LEAST_ITM_BYTES))
        return 0;
    return (double)evidence->packets / (double)(evidence->bytes + (itm ? 8 : 0)) * (itm ? 0.97 : 1);
}

double tl_guess_quality(tl_bytes bytes, bool *synced)
{
    double best = 0;
    for (size_t i = 0; i < TL_COUNT(candidates) && best < 0.98; i++) {
        tl_verdict verdict = glance(&candidates[i], bytes);
        double quality = quality_of(&verdict, i);
        if (quality > best)
            *synced = i + 1 < TL_COUNT(candidates);
        best = quality > best ? quality : best;
    }
    return best;
}

tl_verdict tl_guess_settings(const tl_guess *start, const tl_decoder_options *base, tl_bytes bytes)
{
    return climb(start, base, tl_from_sync(start->protocol, bytes, STUDY));
}

tl_verdict tl_guess_protocol(const tl_decoder_options *base, tl_bytes bytes)
{
    tl_verdict glances[TL_COUNT(candidates)];
    double top = 0;
    for (size_t i = 0; i < TL_COUNT(candidates); i++) {
        glances[i] = glance(&candidates[i], bytes);
        top = quality_of(&glances[i], i) > top ? quality_of(&glances[i], i) : top;
    }

    tl_verdict best = {0};
    for (size_t i = 0; i < TL_COUNT(candidates) && top > 0; i++) {
        bool a_profile =
            base->core.profile == TL_PROFILE_A && glances[i].evidence.seen & TL_SEEN_LARGE_CORE;
        if (quality_of(&glances[i], i) < top * 0.9 ||
            (!a_profile && best.guess.protocol && !strcmp(candidates[i].protocol, "ete")))
            continue;
        tl_guess usual = tl_guess_usual(glances[i].guess.protocol);
        tl_verdict verdict = tl_guess_settings(&glances[i].guess, base, bytes);
        if (memcmp(usual.registers, glances[i].guess.registers, sizeof usual.registers) != 0) {
            tl_verdict other = tl_guess_settings(&usual, base, bytes);
            verdict = score(&other.evidence) >= score(&verdict.evidence) ? other : verdict;
        }
        /* Protocols can start at different sync points, so what counts is the score for each byte.
         */
        int64_t lead = score(&verdict.evidence) * (int64_t)best.evidence.bytes -
                       score(&best.evidence) * (int64_t)verdict.evidence.bytes;
        if (!best.guess.protocol || lead > 0) {
            best = verdict;
        } else if (!lead && verdict.evidence.digest != best.evidence.digest) {
            best.rival = verdict.guess;
            best.doubt = "protocol";
        }
    }
    return best;
}
