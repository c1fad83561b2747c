/* kcore shows the code at one moment, and a text poke says what its bytes were before. So where the
 * kernel or a module is placed, the old bytes of all its later pokes go on top of it at once. */
#include "formats/perf/kernel.h"

#include "formats/perf/modules.h"
#include "formats/perf/records.h"

typedef struct poke {
    const tl_perf_change *change;
    struct load *owner;   /* This is NULL for the kernel's own code. */
    struct poke *earlier; /* This is the owner's poke before it. */
} poke;

/* A module, or code that the kernel has made and given a symbol. */
typedef struct load {
    const tl_perf_change *change;
    tl_binary *binary;
    poke *latest_poke;
} load;

/* The pokes at one address that no load has claimed yet, in order of time. */
typedef struct poke_site {
    uint64_t address;
    poke **pokes;
    size_t count;
} poke_site;

typedef TL_VECTOR(poke_site) poke_sites;

typedef struct placer {
    tl_kernel_files files;
    tl_pool *pool;
    tl_tasks *tasks;
    TL_VECTOR(load) loads;
    TL_VECTOR(poke) pokes;
    load kernel;
    tl_table patches; /* Pokes that write the same bytes at one place share a placement. */
} placer;

static bool is_kernel_itself(const tl_perf_change *change)
{
    return change->type != TL_PERF_KSYMBOL && change->name &&
           !strncmp(change->name, TL_KERNEL_PATH, strlen(TL_KERNEL_PATH));
}

static void add_fixed(placer *self, tl_placement content)
{
    content.binary = self->files.binary;
    content.base = content.file.address - self->files.shift;
    content.base_is_offset = false;
    const tl_placement *placement = tl_capture_add_code(self->files.capture, content);
    if (placement)
        tl_pool_add(self->pool, &self->tasks->fixed, placement);
}

static void place_own_code(placer *self, const tl_perf_change *mapping)
{
    tl_binary *binary = self->files.binary;
    const tl_binary *kcore = self->files.kcore;
    /* A mapping from address 0 says only that the addresses were hidden. */
    const uint64_t upper_half = UINT64_C(1) << 63;
    if (mapping && !binary->segment_count && (mapping->address || mapping->length > upper_half))
        add_fixed(self, (tl_placement){
                            .file = {TL_KERNEL_PATH,
                                     .address = mapping->address ? mapping->address : upper_half,
                                     .length = mapping->length}});
    for (size_t i = 0; i < binary->segment_count; i++) {
        const tl_elf_segment *segment = &binary->segments[i];
        add_fixed(self,
                  tl_placement_of_file(binary, segment->offset,
                                       segment->address + self->files.shift, segment->length));
    }
    for (size_t i = 0; kcore && i < kcore->segment_count; i++) {
        const tl_elf_segment *segment = &kcore->segments[i];
        if (!i || segment->address != segment[-1].address)
            add_fixed(self, tl_kcore_part(&self->files, segment->address, segment->length));
    }
    self->tasks->has_kernel = mapping || binary->segment_count || kcore;
}

static void gather(placer *self, const tl_perf_changes *changes)
{
    for (size_t i = 0; i < self->files.modules.count; i++) {
        const tl_perf_change *listed = self->files.modules.items[i];
        bool is_mapped = false;
        for (size_t k = 0; k < changes->count; k++)
            is_mapped |= changes->items[k]->address == listed->address &&
                         changes->items[k]->type != TL_PERF_TEXT_POKE &&
                         !strcmp(tl_module_name(self->pool, changes->items[k]), listed->name);
        if (!is_mapped)
            tl_pool_add(self->pool, &self->loads, (load){.change = listed});
    }
    for (size_t i = 0; i < changes->count; i++) {
        const tl_perf_change *change = changes->items[i];
        /* simpleperf maps "[bpf]" over every address, which says nothing. */
        if (change->type == TL_PERF_TEXT_POKE)
            tl_pool_add(self->pool, &self->pokes, (poke){.change = change});
        else if (change->address && !is_kernel_itself(change))
            tl_pool_add(self->pool, &self->loads, (load){.change = change});
    }
}

static int by_address_and_time(const void *one, const void *other)
{
    const poke *a = *(poke *const *)one;
    const poke *b = *(poke *const *)other;
    return a->change->address != b->change->address
               ? TL_COMPARE(a->change->address, b->change->address)
               : TL_COMPARE(a, b);
}

static poke_sites list_sites(placer *self)
{
    TL_VECTOR(poke *) sorted = {0};
    for (size_t i = 0; i < self->pokes.count; i++)
        tl_pool_add(self->pool, &sorted, &self->pokes.items[i]);
    tl_vector_sort(&sorted, by_address_and_time);
    poke_sites sites = {0};
    for (size_t first = 0, end = 0; first < sorted.count; first = end) {
        uint64_t address = sorted.items[first]->change->address;
        while (end < sorted.count && sorted.items[end]->change->address == address)
            end++;
        tl_pool_add(self->pool, &sites, (poke_site){address, sorted.items + first, end - first});
    }
    return sites;
}

/* Gives a load the pokes in its range that come after it, or else all those that make new code. */
static void claim_pokes(const poke_sites *sites, load *owner, bool only_later)
{
    const tl_perf_change *range = owner->change;
    size_t at;
    TL_COUNT_WHILE(at, sites->count, i, sites->items[i].address < range->address);
    for (; at < sites->count && sites->items[at].address - range->address < range->length; at++) {
        for (poke_site *site = &sites->items[at]; site->count; site->count--) {
            poke *latest = site->pokes[site->count - 1];
            if (only_later && latest->change->time < range->time)
                break;
            if (only_later || !latest->change->old_bytes)
                latest->owner = owner;
        }
    }
}

/* A poke belongs to the latest load at its address. One that makes new code may also come first. */
static void find_owners(placer *self)
{
    poke_sites sites = list_sites(self);
    for (size_t i = self->loads.count; i-- > 0;)
        claim_pokes(&sites, &self->loads.items[i], true);
    for (size_t i = 0; i < self->loads.count; i++)
        claim_pokes(&sites, &self->loads.items[i], false);
    for (size_t i = 0; i < self->pokes.count; i++) {
        poke *each = &self->pokes.items[i];
        load *owner = each->owner ? each->owner : &self->kernel;
        each->earlier = owner->latest_poke;
        owner->latest_poke = each;
    }
}

static void put_bytes(placer *self, const poke *at, const uint8_t *bytes, uint64_t time)
{
    const tl_perf_change *change = at->change;
    const load *owner = at->owner;
    tl_binary *binary = owner ? owner->binary : self->files.binary;
    tl_key key = TL_KEY((uintptr_t)binary, change->address);
    memcpy(&key.words[2], bytes, (size_t)TL_MIN(change->length, sizeof key.words[2]));
    const tl_placement *patch = tl_table_get(&self->patches, key);
    if (binary && (!patch || patch->size != change->length ||
                   memcmp(patch->bytes, bytes, (size_t)change->length) != 0)) {
        patch = tl_placement_new(
            self->pool, (tl_placement){{.address = change->address, .length = change->length},
                                       bytes,
                                       change->length,
                                       binary,
                                       .base = change->address - (owner ? owner->change->address
                                                                        : self->files.shift)});
        self->pool->failed |= !tl_table_put(&self->patches, key, (void *)patch);
    }
    tl_history_put_whole(&self->tasks->kernel, &self->tasks->store, patch,
                         (tl_change){time, .latest = time});
}

/* The placements of one load must share an era, so they count as part of the present one. */
static uint64_t present_time(const placer *self)
{
    const tl_era *era = tl_vector_last(&self->tasks->kernel);
    return era ? era->start.earliest : 0;
}

static void put_old_bytes(placer *self, const load *owner)
{
    for (const poke *at = owner->latest_poke; at; at = at->earlier)
        put_bytes(self, at, at->change->old_bytes ? at->change->old_bytes : at->change->new_bytes,
                  present_time(self));
}

static tl_placements symbol_placements(placer *self, load *symbol)
{
    const tl_perf_change *change = symbol->change;
    tl_placements all = {0};
    tl_binary *binary = symbol->binary =
        tl_capture_add_binary(self->files.capture, change->name, NULL, 0);
    if (!binary)
        return all;
    binary->name = change->is_bpf ? "[bpf]" : "[kernel]";
    binary->problem = "the kernel made this code as it ran, and kcore does not have it";
    binary->shown_base = change->address;
    self->pool->failed |=
        !tl_vector_add(&binary->listed, (tl_symbol){0, change->length, .name = change->name});

    /* kcore is copied first, so it cannot have code that took the place of other code. */
    tl_placement content = tl_kcore_part(&self->files, change->address, change->length);
    content.binary = binary;
    const tl_era *era = tl_vector_last(&self->tasks->kernel);
    if (era && tl_layout_compare(&era->layout, &content, change->address,
                                 tl_placement_last(&content)) == TL_OVERLAP_REPLACES)
        content = (tl_placement){{.address = change->address, .length = change->length},
                                 .binary = binary};
    tl_pool_add(self->pool, &all, tl_capture_add_code(self->files.capture, content));
    return all;
}

static void place_load(placer *self, load *next)
{
    uint64_t time = next->change->time;
    tl_placements all = next->change->type == TL_PERF_KSYMBOL ? symbol_placements(self, next)
                        : next->binary
                            ? tl_module_placements(&self->files, next->change, next->binary)
                            : (tl_placements){0};
    for (size_t i = 0; i < all.count; i++) {
        tl_history_put_whole(&self->tasks->kernel, &self->tasks->store, all.items[i],
                             (tl_change){time, .latest = time});
        time = present_time(self);
    }
    put_old_bytes(self, next);
}

void tl_kernel_place(tl_binaries *binaries, const tl_perf_changes *changes, const char *folder,
                     const tl_text *kallsyms)
{
    tl_capture *capture = binaries->capture;
    placer self = {{binaries, .capture = capture}, &capture->pool, .tasks = capture->tasks};
    const tl_perf_change *mapping = NULL;
    for (size_t i = 0; i < changes->count && !mapping; i++)
        mapping = is_kernel_itself(changes->items[i]) ? changes->items[i] : NULL;
    tl_kernel_files_find(&self.files, mapping, folder, kallsyms);
    if (self.files.binary) {
        place_own_code(&self, mapping);
        gather(&self, changes);
        find_owners(&self);
    }
    for (size_t i = 0; i < self.loads.count; i++)
        if (self.loads.items[i].change->type != TL_PERF_KSYMBOL)
            self.loads.items[i].binary = tl_module_find(&self.files, self.loads.items[i].change);

    put_old_bytes(&self, &self.kernel);
    size_t loaded = 0;
    for (size_t i = 0; i <= self.pokes.count; i++) {
        const poke *next = i < self.pokes.count ? &self.pokes.items[i] : NULL;
        while (loaded < self.loads.count &&
               (!next || self.loads.items[loaded].change->time <= next->change->time))
            place_load(&self, &self.loads.items[loaded++]);
        if (next)
            put_bytes(&self, next, next->change->new_bytes, next->change->time);
    }
    tl_table_release(&self.patches);
    tl_kernel_files_release(&self.files);
}
