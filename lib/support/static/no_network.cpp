// libxml2's HTTP and FTP clients refer to the resolver, which would bring NSS into a static program. We
// never fetch anything, and NSS reads files on the root that a pending fence has frozen.
#include <netdb.h>

int getaddrinfo(const char*, const char*, const addrinfo*, addrinfo**) {
    return EAI_FAIL;
}

void freeaddrinfo(addrinfo*) noexcept {}

hostent* gethostbyname(const char*) {
    return nullptr;
}
