#include "core/support.h"
#include "radix.h"

typedef struct item {
    size_t place;
    uint64_t key;
} item;

static int by_key_and_place(const void *one, const void *other)
{
    const item *a = one;
    const item *b = other;
    return a->key != b->key ? TL_COMPARE(a->key, b->key) : TL_COMPARE(a->place, b->place);
}

TEST(it_gives_the_order_of_a_stable_sort)
{
    static const uint64_t masks[] = {
        0, 1, 0x3ffffc, UINT64_C(0x8000000000000001), UINT64_C(0xff00000fff000000), UINT64_MAX};
    uint64_t seed = 1;
    for (size_t round = 0; round < 10 * TL_COUNT(masks); round++) {
        TL_VECTOR(item) sorted = {0};
        TL_VECTOR(item) expected = {0};
        size_t count = round < TL_COUNT(masks) ? round : test_random(&seed) % 3000;
        for (size_t i = 0; i < count; i++) {
            test_random(&seed);
            item added = {i, ~((seed ^ seed >> 32) & masks[round % TL_COUNT(masks)])};
            assert_true(tl_vector_add(&sorted, added) && tl_vector_add(&expected, added));
        }
        tl_vector_sort_by(&sorted, item, key);
        tl_vector_sort(&expected, by_key_and_place);
        assert_false(sorted.failed);
        if (count)
            assert_memory_equal(sorted.items, expected.items, count * sizeof(item));
        tl_vector_release(&sorted);
        tl_vector_release(&expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_gives_the_order_of_a_stable_sort)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
