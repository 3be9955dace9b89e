/* The address at which the other hosts reach this one, chosen by the rule that NCCL documents for
 * its own sockets. Wherever NCCL can start, it will do. */
#ifndef OPF_CUDA_NCCL_INTERFACE_H
#define OPF_CUDA_NCCL_INTERFACE_H

#include <ifaddrs.h>
#include <netinet/in.h>

typedef union opf_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} opf_address;

/* names and family are the values of NCCL_SOCKET_IFNAME and NCCL_SOCKET_FAMILY, or NULL. If no
 * interface suits, the address's family is AF_UNSPEC. */
opf_address opf_choose_address(const struct ifaddrs *interfaces, const char *names,
                               const char *family);

/* The same for this host and this process's variables. */
opf_address opf_own_address(void);

#endif
