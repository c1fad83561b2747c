/* Does the work of `traceloom stats` through OpenCSD's C API, for sources in frames.
 *
 * Usage: peer TRACE CODE OFFSET LENGTH ADDRESS SOURCE...
 * A source is one of these, in which PROFILE is 0 for A and 1 for M:
 *     etmv4:ID:PROFILE:TRCCONFIGR:TRCIDR0:TRCIDR1:TRCIDR2:TRCIDR8
 *     etmv3:ID:PROFILE:ETMCR:ETMIDR:ETMCCER
 *     ptm:ID:PROFILE:ETMCR:ETMIDR:ETMCCER */
#include <inttypes.h>
#include <opencsd/c_api/opencsd_c_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRACE = 1, CODE, OFFSET, LENGTH, ADDRESS, FIRST_SOURCE };
enum { ID, PROFILE, CONTROL, FIRST_FEATURES, MOST_NUMBERS = 7 };

static uint64_t instructions[256];
static uint64_t digests[256];

static ocsd_datapath_resp_t add(const void *user, ocsd_trc_index_t index, uint8_t id,
                                const ocsd_generic_trace_elem *element)
{
    const uint64_t prime = UINT64_C(1099511628211);
    (void)user;
    (void)index;
    if (element->elem_type == OCSD_GEN_TRC_ELEM_INSTR_RANGE) {
        instructions[id] += element->num_instr_range;
        digests[id] = (digests[id] * prime + element->st_addr) * prime + element->en_addr;
    }
    return OCSD_RESP_CONT;
}

static ocsd_err_t add_source(dcd_tree_handle_t tree, char *text)
{
    const int flags = OCSD_CREATE_FLG_FULL_DECODER;
    uint32_t numbers[MOST_NUMBERS] = {0};
    const uint32_t *features = numbers + FIRST_FEATURES;
    char *rest = strchr(text, ':');
    for (size_t i = 0; i < MOST_NUMBERS && rest && *rest; i++)
        numbers[i] = (uint32_t)strtoul(rest + 1, &rest, 0);
    ocsd_core_profile_t profile = numbers[PROFILE] ? profile_CortexM : profile_CortexA;
    uint8_t id;
    if (!strncmp(text, "etmv4", 5)) {
        ocsd_etmv4_cfg config = {.reg_idr0 = features[0],
                                 .reg_idr1 = features[1],
                                 .reg_idr2 = features[2],
                                 .reg_idr8 = features[3],
                                 .reg_configr = numbers[CONTROL],
                                 .reg_traceidr = numbers[ID],
                                 .arch_ver = ARCH_V8,
                                 .core_prof = profile};
        return ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV4I, flags, &config, &id);
    }
    if (!strncmp(text, "ptm", 3)) {
        ocsd_ptm_cfg config = {features[0], numbers[CONTROL], features[1],
                               numbers[ID], ARCH_V7,          profile};
        return ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_PTM, flags, &config, &id);
    }
    ocsd_etmv3_cfg config = {features[0], numbers[CONTROL], features[1],
                             numbers[ID], ARCH_V7,          profile};
    return ocsd_dt_create_decoder(tree, OCSD_BUILTIN_DCD_ETMV3, flags, &config, &id);
}

int main(int count, char **words)
{
    static uint8_t code[16 << 20];
    static uint8_t bytes[1 << 16];
    FILE *file = count > FIRST_SOURCE ? fopen(words[CODE], "rb") : NULL;
    if (!file)
        return 2;
    fseek(file, strtol(words[OFFSET], NULL, 0), SEEK_SET);
    size_t length = strtoul(words[LENGTH], NULL, 0);
    uint32_t code_size =
        (uint32_t)fread(code, 1, length < sizeof code ? length : sizeof code, file);
    fclose(file);
    dcd_tree_handle_t tree =
        ocsd_create_dcd_tree(OCSD_TRC_SRC_FRAME_FORMATTED, OCSD_DFRMTR_FRAME_MEM_ALIGN);
    for (int i = FIRST_SOURCE; i < count; i++)
        if (add_source(tree, words[i]))
            return 1;
    if (ocsd_dt_set_gen_elem_outfn(tree, add, NULL) ||
        ocsd_dt_add_buffer_mem_acc(tree, strtoull(words[ADDRESS], NULL, 0), OCSD_MEM_SPACE_ANY,
                                   code, code_size) ||
        !(file = fopen(words[TRACE], "rb")))
        return 1;
    for (uint32_t at = 0, size, used; (size = (uint32_t)fread(bytes, 1, sizeof bytes, file));
         at += size)
        if (OCSD_DATA_RESP_IS_FATAL(
                ocsd_dt_process_data(tree, OCSD_OP_DATA, at, size, bytes, &used)))
            return fclose(file) | 1;
    ocsd_dt_process_data(tree, OCSD_OP_EOT, 0, 0, NULL, NULL);
    const char *separator = "";
    printf("{\"sources\":[");
    for (size_t id = 0; id < sizeof digests / sizeof *digests; id++) {
        if (!instructions[id])
            continue;
        printf("%s{\"instructions\":%" PRIu64 ",\"path_digest\":\"%016" PRIx64 "\"}", separator,
               instructions[id], digests[id]);
        separator = ",";
    }
    puts("]}");
    ocsd_destroy_dcd_tree(tree);
    return fclose(file);
}
