#include "formats/perf/binaries.h"

#include "code/archive.h"
#include "formats/compressed.h"
#include "names.h"
#include "paths.h"

#include <errno.h>
#include <unistd.h>

/* One search for a recorded file. */
typedef struct finder {
    tl_binaries *binaries;
    tl_capture *capture;
    const char *path;
    const char *build_id;
    bool is_kernel;
    tl_binary *found;
    const char *problem;
    tl_build *counted; /* This is set for a binary that a file of counts names. */
} finder;

void tl_binaries_release(tl_binaries *self)
{
    tl_table_release(&self->build_ids);
    tl_table_release(&self->found);
    tl_table_release(&self->archives);
}

void tl_binaries_note(tl_binaries *self, const char *path, const char *build_id)
{
    self->capture->pool.failed |=
        !tl_table_put(&self->build_ids, TL_TEXT_KEY(path, 0), (void *)build_id);
}

bool tl_binary_is_kernel(const tl_binary *binary)
{
    return binary->segment_count && binary->type != ET_REL &&
           (tl_name_after(tl_base_name(binary->path), "vmlinux") || binary->type == ET_CORE ||
            tl_binary_link_base(binary) >> (binary->machine == EM_AARCH64 ? 63 : 31));
}

tl_binary *tl_binaries_open_local(tl_binaries *self, const char *path)
{
    int problem;
    tl_binary *file =
        access(path, R_OK) ? NULL : tl_capture_open_binary(self->capture, path, &problem);
    /* Code is loaded as it is needed, but lists of symbols and the like are parsed whole. */
    bool is_data = file && !file->elf && !tl_archive_recognise(file->bytes, file->size);
    return is_data && !tl_binary_load(file, 0, file->size) ? NULL : file;
}

const tl_binary *tl_binaries_open_data(tl_binaries *self, const char *path)
{
    tl_pool *pool = &self->capture->pool;
    const char *symfs = self->capture->search.symfs;
    if (!symfs)
        return tl_binaries_open_local(self, path);
    const tl_binary *file =
        tl_binaries_open_local(self, tl_pool_format(pool, "%s/%s", symfs, path + (*path == '/')));
    return file ? file
                : tl_binaries_open_local(self,
                                         tl_pool_format(pool, "%s/%s", symfs, tl_base_name(path)));
}

static const tl_archive_entries *entries_of(tl_binaries *self, const tl_binary *archive)
{
    tl_pool *pool = &self->capture->pool;
    tl_key key = TL_KEY((uintptr_t)archive->bytes);
    tl_archive_entries *entries = tl_table_get(&self->archives, key);
    if (entries || !tl_archive_recognise(archive->bytes, archive->size) ||
        !(entries = tl_pool_new(pool, sizeof *entries)))
        return entries;
    *entries = tl_archive_list(pool, archive->path, archive->size);
    pool->failed |= !tl_table_put(&self->archives, key, entries);
    return entries;
}

static bool is_counted_content(const finder *self, const tl_binary *binary)
{
    tl_build own = tl_build_of(binary);
    return !*own.id && own.size == self->counted->size &&
           tl_build_has_content_of(&own, self->counted);
}

static void consider(finder *self, tl_binary *binary)
{
    tl_pool *pool = &self->capture->pool;
    if (*self->build_id && !tl_build_id_is(binary->build_id, self->build_id)) {
        self->problem = tl_pool_format(
            pool, "%s has build ID %s, not the recorded %s, so it is refused", binary->path,
            *binary->build_id ? binary->build_id : "(none)", self->build_id);
        /* Counts are often of several builds with one path, and seldom need their files. */
        if (!self->counted)
            tl_capture_warn(self->capture, "build_id_mismatch", "%s", self->problem);
    } else if (self->counted && !*self->build_id && !is_counted_content(self, binary)) {
        self->problem = tl_pool_format(pool, "%s is not the file that was counted", binary->path);
    } else if (self->binaries->needs_arm && binary->elf && binary->machine != EM_ARM &&
               binary->machine != EM_AARCH64) {
        self->problem = tl_pool_format(pool, "%s is not Arm code", binary->path);
    } else {
        self->found = binary;
    }
}

static void try_path(finder *self, const char *path, bool needs_elf)
{
    if (self->found || !path || access(path, F_OK))
        return;
    int problem = 0;
    tl_binary *binary = tl_capture_open_binary(self->capture, path, &problem);
    if (binary && !binary->elf && strstr(tl_base_name(self->path), ".ko"))
        binary = tl_capture_expand_binary(self->capture, binary);
    if (binary && (binary->elf || !needs_elf || tl_archive_recognise(binary->bytes, binary->size)))
        consider(self, binary);
    else if (!binary && problem != EISDIR)
        self->problem = tl_pool_format(&self->capture->pool, "%s: %s", path, strerror(problem));
}

/* The kernel knows a module by its file's name, with an underscore for each dash. */
static bool have_one_name(const char *one_path, const char *other_path)
{
    const char *one = tl_base_name(one_path);
    const char *other = tl_base_name(other_path);
    bool is_module = strstr(one, ".ko");
    for (; *one && *other; one++, other++)
        if (*one != *other && !(is_module && strchr("-_", *one) && strchr("-_", *other)))
            return false;
    return *one == *other;
}

/* A build ID counts for more than a name. */
static void try_user_files(finder *self)
{
    for (int by_name = 0; by_name < 2; by_name++) {
        for (size_t i = 0; i < self->capture->user_files.count && !self->found; i++) {
            tl_user_file *file = &self->capture->user_files.items[i];
            const tl_binary *binary = file->binary;
            bool is_same_size = self->counted && self->counted->size == binary->size;
            bool matches = !by_name
                               ? is_same_size || tl_build_id_is(binary->build_id, self->build_id)
                           : self->is_kernel ? tl_binary_is_kernel(binary)
                                             : have_one_name(binary->path, self->path);
            if (!matches || (!self->counted && (file->is_plain || file->has_base)) ||
                binary->type == ET_CORE)
                continue;
            file->is_used = true;
            consider(self, file->binary);
        }
    }
}

/* simpleperf calls a library in an archive "ARCHIVE!/ENTRY". */
static void try_archive(finder *self, const tl_binary *archive, const char *name)
{
    const tl_archive_entries *entries = archive ? entries_of(self->binaries, archive) : NULL;
    for (size_t i = 0; entries && i < entries->count && !self->found; i++) {
        const tl_archive_entry *entry = &entries->items[i];
        if (strcmp(entry->name, name) != 0)
            continue;
        tl_binary *library = tl_capture_add_binary(
            self->capture, tl_pool_format(&self->capture->pool, "%s!/%s", archive->path, name),
            NULL, 0);
        if (library) {
            tl_binary_take_part(library, &self->capture->pool, archive, entry->offset, entry->size);
            consider(self, library);
        }
    }
}

static void try_caches(finder *self)
{
    static const char *const endings[] = {"/elf", "/vdso", ""};
    tl_text path = {0};
    for (size_t cache = 0; cache < TL_CACHES; cache++)
        for (size_t i = 0; i < TL_COUNT(endings); i++)
            if (tl_search_cache_path(&self->capture->search, cache, self->build_id, endings[i],
                                     &path))
                try_path(self, tl_text_string(&path), true);
    self->capture->pool.failed |= path.failed;
    tl_text_release(&path);
}

static void search(finder *self)
{
    tl_pool *pool = &self->capture->pool;
    const char *symfs = self->capture->search.symfs;
    const char *path = self->path;
    const char *inside = strstr(path, "!/");
    if (inside && !self->found)
        try_archive(self,
                    tl_binaries_open_data(self->binaries,
                                          tl_pool_format(pool, "%.*s", (int)(inside - path), path)),
                    inside + 2);
    if (symfs) {
        const char *whole = self->is_kernel ? "vmlinux" : path + (*path == '/');
        const char *bare = self->is_kernel ? "boot/vmlinux" : tl_base_name(path);
        try_path(self, tl_pool_format(pool, "%s/%s", symfs, whole), false);
        if (!self->problem)
            try_path(self, tl_pool_format(pool, "%s/%s", symfs, bare), true);
    }
    try_caches(self);
    if (!symfs && *path == '/')
        try_path(self, path, true);
    if (!self->found)
        try_path(self, tl_search_code(&self->capture->search, self->build_id), true);
}

/* A file can have been recorded under several paths, and then it is a binary for each. */
static tl_binary *with_name(tl_capture *capture, tl_binary *file, const char *name)
{
    tl_binary *binary = file;
    if (file->name != file->path && strcmp(file->name, name) != 0 &&
        (binary = tl_capture_add_binary(capture, file->path, NULL, 0)))
        tl_binary_take_part(binary, &capture->pool, file, 0, file->size);
    if (binary)
        binary->name = tl_pool_format(&capture->pool, "%s", name);
    return binary;
}

tl_binary *tl_binaries_find(tl_binaries *self, const char *path, const char *build_id,
                            const char *name)
{
    tl_capture *capture = self->capture;
    if (!build_id && !(build_id = tl_table_get(&self->build_ids, TL_TEXT_KEY(path, 0))))
        build_id = "";
    tl_text both = {0};
    tl_text_format(&both, "%s %s", build_id, path);
    tl_key key = TL_TEXT_KEY(tl_text_string(&both), 0);
    tl_binary *binary = tl_table_get(&self->found, key);
    if (!binary) {
        finder one = {self, capture, path, build_id[strspn(build_id, "0")] ? build_id : "",
                      .is_kernel = !strcmp(path, TL_KERNEL_PATH)};
        try_user_files(&one);
        search(&one);
        binary = one.found ? one.found : tl_capture_add_binary(capture, path, NULL, 0);
        if (binary && !one.found) {
            binary->problem = one.problem ? one.problem : "not found";
            binary->remedy = one.is_kernel ? "give_kernel" : "give_code";
            snprintf(binary->build_id, sizeof binary->build_id, "%s", one.build_id);
        }
        binary = binary ? with_name(capture, binary, name ? name : path) : NULL;
        capture->pool.failed |= both.failed || !tl_table_put(&self->found, key, binary);
    }
    tl_text_release(&both);
    return binary;
}

tl_binary *tl_binaries_find_build(tl_capture *capture, tl_build *build, const char *name,
                                  const char *last_path, const char **problem)
{
    tl_binaries binaries = {.capture = capture};
    finder one = {&binaries,
                  capture,
                  *name == '[' ? last_path : name,
                  build->id,
                  .is_kernel = !strcmp(name, "[kernel]"),
                  .counted = build};
    try_user_files(&one);
    /* A snapshot's file has no path on another machine, so it comes before any copy. */
    if (!strcmp(name, last_path))
        try_path(&one, last_path, true);
    search(&one);
    try_path(&one, last_path, true);
    tl_binaries_release(&binaries);
    *problem = one.problem ? one.problem : "not found";
    return one.found && one.found->elf ? one.found : NULL;
}

tl_binary *tl_binaries_look_inside(tl_binaries *self, tl_binary *binary, uint64_t *offset)
{
    const tl_archive_entries *entries = entries_of(self, binary);
    for (size_t i = 0; entries && i < entries->count; i++) {
        const tl_archive_entry *entry = &entries->items[i];
        if (*offset - entry->offset >= entry->size)
            continue;
        *offset -= entry->offset;
        return tl_binaries_find(
            self, tl_pool_format(&self->capture->pool, "%s!/%s", binary->name, entry->name), NULL,
            NULL);
    }
    return binary;
}
