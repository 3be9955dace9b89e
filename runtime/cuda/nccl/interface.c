#include "cuda/nccl/interface.h"

#include "core/error.h"

#include <net/if.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The list has prefixes between commas. A leading ^ turns it round, and = asks for whole names. */
static bool is_chosen(const char *name, const char *list) {
    const bool excludes = *list == '^';
    list += excludes;
    const bool is_exact = *list == '=';
    list += is_exact;
    for (size_t length = 0; *list; list += length + (list[length] == ',')) {
        length = strcspn(list, ",");
        if (length && strncmp(name, list, length) == 0 && !(is_exact && name[length]))
            return !excludes;
    }
    return excludes;
}

static opf_address first_of(const struct ifaddrs *interfaces, const char *list,
                            const char *family) {
    const bool takes_v4 = !family || strcmp(family, "AF_INET6") != 0;
    const bool takes_v6 = !family || strcmp(family, "AF_INET") != 0;
    for (const struct ifaddrs *each = interfaces; each; each = each->ifa_next) {
        if (!each->ifa_addr || !(each->ifa_flags & IFF_RUNNING) || !is_chosen(each->ifa_name, list))
            continue;
        if (each->ifa_addr->sa_family == AF_INET && takes_v4)
            return (opf_address){.v4 = *(const struct sockaddr_in *)each->ifa_addr};
        if (each->ifa_addr->sa_family == AF_INET6 && takes_v6)
            return (opf_address){.v6 = *(const struct sockaddr_in6 *)each->ifa_addr};
    }
    return (opf_address){.any.sa_family = AF_UNSPEC};
}

opf_address opf_choose_address(const struct ifaddrs *interfaces, const char *names,
                               const char *family) {
    static const char *const by_default[] = {"ib", "^docker,lo,virbr", "docker", "lo"};
    if (names && *names)
        return first_of(interfaces, names, family);
    opf_address found = {.any.sa_family = AF_UNSPEC};
    for (size_t i = 0; i < OPF_COUNT(by_default) && found.any.sa_family == AF_UNSPEC; i++)
        found = first_of(interfaces, by_default[i], family);
    return found;
}

opf_address opf_own_address(void) {
    struct ifaddrs *interfaces = NULL;
    if (getifaddrs(&interfaces) != 0)
        return (opf_address){.any.sa_family = AF_UNSPEC};
    const opf_address found =
        opf_choose_address(interfaces, getenv("NCCL_SOCKET_IFNAME"), getenv("NCCL_SOCKET_FAMILY"));
    freeifaddrs(interfaces);
    return found;
}
