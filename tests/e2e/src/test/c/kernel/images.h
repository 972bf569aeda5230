/* Device code written by hand, so that it can be wrong in chosen ways. */
#pragma once

#include <stdint.h>
#include <string.h>

#define PTX_FOR(architecture) ".version 8.0\n.target sm_" #architecture "\n.address_size 64\n"

#define KERNEL(name, body)                                                                                             \
    ".visible .entry " name "(.param .u32 value, .param .u64 out) {\n"                                                 \
    ".reg .b32 %r<2>;\n.reg .b64 %rd<1>;\n" body "ret;\n}\n"

#define STORE_VALUE "ld.param.u32 %r0, [value];\nld.param.u64 %rd0, [out];\nst.global.u32 [%rd0], %r0;\n"

enum entry_kind { ENTRY_PTX = 1, ENTRY_MACHINE_CODE = 2 };

struct fatbin_entry {
    uint16_t kind, version;
    uint32_t header_bytes;
    uint64_t payload_bytes;
    uint32_t unused[3], architecture;
    uint64_t name, flags, more_unused[2];
    char payload[1024];
};

struct fatbin {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t entries_bytes;
    struct fatbin_entry entries[2];
};

static inline void add_entry(struct fatbin *fatbin, enum entry_kind kind, int architecture, const char *text) {
    struct fatbin_entry *entry = &fatbin->entries[fatbin->entries_bytes / sizeof *entry];
    fatbin->magic = 0xba55ed50;
    fatbin->version = 1;
    fatbin->header_bytes = 16;
    fatbin->entries_bytes += sizeof *entry;
    *entry = (struct fatbin_entry){
        .kind = kind, .header_bytes = 64, .payload_bytes = sizeof entry->payload, .architecture = architecture};
    strcpy(entry->payload, text);
}
