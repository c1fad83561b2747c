#include "formats/perf/binaries.h"

#include "model/tasks.h"
#include "names.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char kernel_name[] = "[kernel.kallsyms]";

typedef struct finding {
    const char *path; /* as recorded */
    const char *build_id;
    tl_module *module;
    const char *problem;
} finding;

void tl_binaries_release(tl_binaries *self)
{
    tl_table_release(&self->build_ids);
    tl_table_release(&self->found);
}

void tl_binaries_note(tl_binaries *self, const char *path, const char *build_id)
{
    self->capture->pool.failed |=
        !tl_table_put(&self->build_ids, tl_hash_text(path), (void *)build_id);
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A recording that does not give an ID's length pads it with zeros. */
static bool has_build_id(const tl_module *module, const char *recorded)
{
    const char *rest = *module->build_id ? tl_name_after(recorded, module->build_id) : NULL;
    return rest && !rest[strspn(rest, "0")];
}

static bool is_kernel(const tl_module *module)
{
    return module->elf &&
           (tl_name_after(base_name(module->path), "vmlinux") || module->type == ET_CORE ||
            tl_user_file_link_base(module) >> (module->machine == EM_AARCH64 ? 63 : 31));
}

static void consider(tl_binaries *self, finding *found, tl_module *module)
{
    tl_capture *capture = self->capture;
    if (*found->build_id && module->type != ET_CORE && !has_build_id(module, found->build_id)) {
        found->problem = tl_pool_format(
            &capture->pool, "%s has build ID %s, not the recorded %s, so it is refused",
            module->path, *module->build_id ? module->build_id : "(none)", found->build_id);
        tl_capture_warn(capture, "build_id_mismatch", "%s", found->problem);
    } else if (self->needs_arm && module->elf && module->machine != EM_ARM &&
               module->machine != EM_AARCH64) {
        found->problem =
            tl_pool_format(&capture->pool, "%s is not Arm code; give --symfs", module->path);
    } else if (module->type == ET_REL) {
        found->problem = "a kernel module is not relocated; record with --kcore";
    } else {
        found->module = module;
    }
}

static void try_path(tl_binaries *self, finding *found, const char *path, bool needs_elf)
{
    int problem = 0;
    tl_module *module = found->module || access(path, F_OK)
                            ? NULL
                            : tl_capture_open_module(self->capture, path, &problem);
    if (module && (module->elf || !needs_elf))
        consider(self, found, module);
    else if (!module && problem && problem != EISDIR)
        found->problem = tl_pool_format(&self->capture->pool, "%s: %s", path, strerror(problem));
}

static void try_given(tl_binaries *self, finding *found, bool kernel)
{
    for (int by_name = 0; by_name < 2; by_name++) {
        for (size_t i = 0; i < self->given->count && !found->module; i++) {
            tl_user_file *given = self->given->items[i];
            bool named = kernel ? is_kernel(given->module) && given->module->type != ET_CORE
                                : !strcmp(base_name(given->module->path), base_name(found->path));
            if (given->is_binary || given->has_base ||
                !(by_name ? named : has_build_id(given->module, found->build_id)))
                continue;
            given->used = true;
            consider(self, found, given->module);
        }
    }
}

static void search(tl_binaries *self, finding *found, bool kernel)
{
    const tl_capture_options *options = &self->capture->options;
    tl_pool *pool = &self->capture->pool;
    try_given(self, found, kernel);
    if (options->symfs) {
        try_path(self, found,
                 tl_pool_format(pool, "%s/%s", options->symfs,
                                kernel ? "vmlinux" : found->path + (*found->path == '/')),
                 false);
        if (!found->problem)
            try_path(self, found,
                     tl_pool_format(pool, "%s/%s", options->symfs,
                                    kernel ? "boot/vmlinux" : base_name(found->path)),
                     true);
    }
    const char *caches[] = {options->build_id_cache,
                            options->symfs ? tl_pool_format(pool, "%s/.debug", options->symfs)
                                           : NULL};
    for (size_t i = 0; i < 2 && strlen(found->build_id) > 2; i++) {
        static const char *const endings[] = {"/elf", "/vdso", ""};
        for (size_t k = 0; caches[i] && k < 3; k++)
            try_path(self, found,
                     tl_pool_format(pool, "%s/.build-id/%.2s/%s%s", caches[i], found->build_id,
                                    found->build_id + 2, endings[k]),
                     true);
    }
    if (!options->symfs && *found->path == '/')
        try_path(self, found, found->path, true);
}

static const finding *find(tl_binaries *self, const char *path, const char *build_id)
{
    tl_pool *pool = &self->capture->pool;
    bool kernel = !strcmp(path, kernel_name);
    if (!build_id && !(build_id = tl_table_get(&self->build_ids, tl_hash_text(path))))
        build_id = "";
    uint64_t key = tl_hash(tl_hash_text(path), tl_hash_text(build_id));
    finding *found = tl_table_get(&self->found, key);
    if (found || !(found = tl_pool_new(pool, sizeof *found)))
        return found;
    *found = (finding){path, build_id[strspn(build_id, "0")] ? build_id : "", NULL, NULL};
    pool->failed |= !tl_table_put(&self->found, key, found);
    search(self, found, kernel);
    if (found->module) {
        found->problem = NULL;
        return found;
    }
    if (!found->problem)
        found->problem = kernel                    ? "not found; give its vmlinux with --elf"
                         : !strncmp(path, "//", 2) ? "it is not a file, but code made at run time"
                                                   : "not found; give it with --elf or --symfs";
    found->module = tl_list_add_new(&self->capture->modules, pool, sizeof *found->module);
    if (found->module)
        tl_module_init(found->module, pool, &(tl_file){.path = path});
    return found->module ? found : NULL;
}

static void show_to_all(tl_binaries *self, const tl_user_file *given, uint64_t time)
{
    tl_list mappings = {0};
    tl_user_file_place(self->capture, given, &mappings);
    for (size_t i = 0; i < mappings.count; i++)
        tl_tasks_map(self->capture->tasks, time, TL_KERNEL_PROCESS, mappings.items[i]);
}

void tl_binaries_map(tl_binaries *self, uint64_t time, uint32_t process, tl_code_file part,
                     const char *build_id)
{
    const char *symbol = tl_name_after(part.path, kernel_name);
    const finding *found = find(self, symbol ? kernel_name : part.path, build_id);
    if (!found)
        return;
    if (symbol && found->module->segment_count) {
        /* The record's file offset is where that symbol was at run time. */
        uint64_t linked =
            part.offset ? tl_module_symbol(found->module, *symbol ? symbol : "_text") : 0;
        show_to_all(self,
                    &(tl_user_file){found->module, .has_base = linked,
                                .base = tl_user_file_link_base(found->module) + part.offset - linked},
                    time);
        return;
    }
    part.problem = found->problem;
    const tl_mapping *mapping = tl_capture_add_mapping(self->capture, found->module, part);
    if (mapping)
        tl_tasks_map(self->capture->tasks, time, process, mapping);
}

void tl_binaries_place_unused(tl_binaries *self)
{
    tl_capture *capture = self->capture;
    for (size_t i = 0; i < self->given->count; i++) {
        const tl_user_file *given = self->given->items[i];
        if (given->has_base || (!given->used && is_kernel(given->module)))
            show_to_all(self, given, UINT64_MAX);
        else if (!given->used)
            tl_capture_warn(capture, "unused_elf",
                            "%s: no mapping in %s has its build ID or its name; to place it "
                            "yourself, give %s@BASE",
                            given->module->path, capture->path, given->module->path);
    }
    finding kcore = {.build_id = ""};
    try_path(self, &kcore, tl_pool_format(&capture->pool, "%s/kcore_dir/kcore", capture->path),
             true);
    if (kcore.module)
        show_to_all(self, &(tl_user_file){.module = kcore.module}, UINT64_MAX);
}
