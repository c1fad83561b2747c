#include "code/source_map.h"

#include "error.h"

static const char *copy_folder(tl_pool *pool, const char *path, size_t length)
{
    while (length && path[length - 1] == '/')
        length--;
    return tl_pool_copy(pool, path, length);
}

int tl_source_map_read(tl_source_map *map, tl_pool *pool, const char *const *words, tl_error *error)
{
    for (; words && *words; words++) {
        const char *equals = strchr(*words, '=');
        if (!equals || equals == *words || !equals[1])
            return tl_fail(error, TL_ERROR_ARGUMENT,
                           "the source map \"%s\" is not OLD=NEW, with a path on each side",
                           *words);
        tl_source_move move = {copy_folder(pool, *words, (size_t)(equals - *words)),
                               copy_folder(pool, equals + 1, strlen(equals + 1))};
        if (!move.from || !move.to || !tl_pool_add(pool, map, move))
            return tl_fail_memory(error);
    }
    return TL_OK;
}

const char *tl_source_map_apply(const tl_source_map *map, const char *path, tl_text *room)
{
    const tl_source_move *best = NULL;
    size_t longest = 0;
    for (size_t i = 0; i < map->count; i++) {
        size_t length = strlen(map->items[i].from);
        if (length >= longest && !strncmp(path, map->items[i].from, length) &&
            (path[length] == '/' || !path[length])) {
            best = &map->items[i];
            longest = length;
        }
    }
    if (!best)
        return path;
    tl_text_format(room, "%s%s", best->to, path + longest);
    return tl_text_string(room);
}
