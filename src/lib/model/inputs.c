#include "model/inputs.h"

#include "error.h"
#include "model/interrupt.h"
#include "support/output.h"

#include <errno.h>
#include <sys/stat.h>

typedef bool file_test(const tl_file *file, const void *argument);

/* Returns the first of the open files that passes a test, or NULL. */
static const tl_file *find_file(const tl_capture *capture, file_test *test, const void *argument)
{
    for (size_t i = 0; i < capture->files.count; i++)
        if (test(capture->files.items[i], argument))
            return capture->files.items[i];
    for (size_t i = 0; i < capture->binaries.count; i++) {
        const tl_binary *binary = capture->binaries.items[i];
        for (size_t k = 0; k < TL_COUNT(binary->debug_files); k++)
            if (binary->debug_files[k] && test(binary->debug_files[k], argument))
                return binary->debug_files[k];
    }
    return NULL;
}

static bool has_problem(const tl_file *file, const void *unused)
{
    (void)unused;
    return file->problem;
}

int tl_capture_check_inputs(const tl_capture *capture, int status, tl_error *error)
{
    const tl_file *file = find_file(capture, has_problem, NULL);
    if (!file)
        return status ? status : tl_capture_check_interrupt(capture, error);
    if (file->problem == ENOMEM)
        return tl_fail_memory(error);
    return tl_fail(error, TL_ERROR_IO, "%s: %s", file->path,
                   file->problem == ESTALE ? "it changed while it was being read"
                                           : strerror(file->problem));
}

static bool is_same_file(const char *path, const struct stat *other)
{
    struct stat own;
    return !stat(path, &own) && own.st_dev == other->st_dev && own.st_ino == other->st_ino;
}

static bool is_read_from(const tl_file *file, const void *output)
{
    return is_same_file(strcmp(file->path, "-") ? file->path : "/dev/stdin", output);
}

static bool is_input(const tl_capture *capture, const char *path)
{
    struct stat output;
    if (!strcmp(path, "-") || stat(path, &output) || !S_ISREG(output.st_mode))
        return false;
    if (find_file(capture, is_read_from, &output))
        return true;
    for (size_t i = 0; i < capture->closed_files.count; i++)
        if (is_same_file(capture->closed_files.items[i], &output))
            return true;
    return false;
}

int tl_capture_check_output(const tl_capture *capture, const char *path, tl_error *error)
{
    if (is_input(capture, path))
        return tl_fail(error, TL_ERROR_IO, "%s is one of the inputs, so it is not replaced", path);
    int problem = tl_output_check(path);
    return problem ? tl_fail(error, TL_ERROR_IO, "%s: %s", path, strerror(problem)) : TL_OK;
}
