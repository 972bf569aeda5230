#include "elf_image.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct image {
    struct link_map *map;
    struct address_range whole;
    /* What the loader made read-only after relocating it. */
    struct address_range sealed;
};

static int read_segments(struct dl_phdr_info *info, size_t info_bytes, void *argument) {
    (void)info_bytes;
    struct image *image = argument;
    if (info->dlpi_addr != image->map->l_addr) {
        return 0;
    }
    uintptr_t page_mask = ~((uintptr_t)getpagesize() - 1);
    image->whole.start = info->dlpi_addr;
    for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
        uintptr_t start = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) { /* These ascend. */
            image->whole.end = start + segment->p_memsz;
        } else if (segment->p_type == PT_GNU_RELRO) {
            image->sealed = (struct address_range){start & page_mask, (start + segment->p_memsz) & page_mask};
        }
    }
    return 1;
}

static struct image image_of(void *library) {
    struct image image = {0};
    if (dlinfo(library, RTLD_DI_LINKMAP, &image.map) == 0) {
        dl_iterate_phdr(read_segments, &image);
    }
    return image;
}

struct address_range elf_address_range(void *library) {
    return image_of(library).whole;
}

static uintptr_t dynamic_value(const struct image *image, Elf64_Sxword tag) {
    for (const Elf64_Dyn *entry = image->map->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag) {
            return entry->d_un.d_val;
        }
    }
    return 0;
}

/* The loader relocates these on some architectures only. */
static const void *dynamic_table(const struct image *image, Elf64_Sxword tag) {
    uintptr_t address = dynamic_value(image, tag);
    return (const void *)(address < image->map->l_addr ? address + image->map->l_addr : address);
}

static void redirect(const struct image *image, const Elf64_Rela *relocations, size_t bytes,
                     const struct import *replacements) {
    const Elf64_Sym *symbols = dynamic_table(image, DT_SYMTAB);
    const char *names = dynamic_table(image, DT_STRTAB);
    for (const Elf64_Rela *relocation = relocations; relocation < relocations + bytes / sizeof *relocation;
         relocation++) {
        size_t symbol = ELF64_R_SYM(relocation->r_info);
        for (const struct import *import = replacements; symbol != STN_UNDEF && import->name; import++) {
            if (strcmp(import->name, names + symbols[symbol].st_name) == 0) {
                *(void **)(image->map->l_addr + relocation->r_offset) = import->function;
            }
        }
    }
}

static bool protect(struct address_range range, int protection) {
    return range.start == range.end || mprotect((void *)range.start, range.end - range.start, protection) == 0;
}

bool elf_redirect_imports(void *library, const struct import *replacements) {
    struct image image = image_of(library);
    if (image.whole.end == 0 || !protect(image.sealed, PROT_READ | PROT_WRITE)) {
        return false;
    }
    redirect(&image, dynamic_table(&image, DT_JMPREL), dynamic_value(&image, DT_PLTRELSZ), replacements);
    redirect(&image, dynamic_table(&image, DT_RELA), dynamic_value(&image, DT_RELASZ), replacements);
    return protect(image.sealed, PROT_READ);
}
