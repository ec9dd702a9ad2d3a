#include "core/source/live/proxy.h"

#include "core/base/strings.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <limits.h>
#include <stdlib.h>

struct endpoint {
    const char *host, *port; /* in lower case and without brackets; the port may be "" */
};

struct address {
    unsigned char bytes[sizeof(struct in6_addr)];
    int bits; /* 0 if the text was no address */
};

/* "" if the URL, which need have no scheme, lacks that part or is malformed. */
static const char *url_part(struct arena *arena, const char *url, CURLUPart which)
{
    CURLU *parts = curl_url();
    char *part = NULL;
    const char *copy;

    if (curl_url_set(parts, CURLUPART_URL, url, CURLU_GUESS_SCHEME | CURLU_NON_SUPPORT_SCHEME) ==
        CURLUE_OK)
        curl_url_get(parts, which, &part, 0);
    copy = arena_strdup(arena, text_or(part, ""));
    curl_free(part);
    curl_url_cleanup(parts);
    return copy;
}

const char *url_authority(struct arena *arena, const char *url)
{
    const char *host = url_part(arena, url, CURLUPART_HOST);
    const char *port = url_part(arena, url, CURLUPART_PORT);

    return *port ? arena_printf(arena, "%s:%s", host, port) : host;
}

const char *url_host(struct arena *arena, const char *url)
{
    const char *authority = url_authority(arena, url);

    if (ends_with(authority, ":443") || ends_with(authority, ":6443"))
        return url_part(arena, url, CURLUPART_HOST);
    return authority;
}

/* An entry of NO_PROXY is no URL: its host may be a wildcard, or IPv6 without brackets. */
static struct endpoint endpoint_parse(struct arena *arena, const char *text)
{
    char *host = lowered(arena, text), *colon = strrchr(host, ':'), *bracket = strchr(host, ']');
    bool has_port = colon && (bracket ? colon > bracket : colon == strchr(host, ':'));

    if (has_port)
        *colon = '\0';
    if (bracket)
        *bracket = '\0';
    return (struct endpoint){ host + (*host == '['), has_port ? colon + 1 : "" };
}

static struct address address_parse(const char *text)
{
    struct address address = { 0 };

    if (inet_pton(AF_INET, text, address.bytes) == 1)
        address.bits = CHAR_BIT * sizeof(struct in_addr);
    else if (inet_pton(AF_INET6, text, address.bytes) == 1)
        address.bits = CHAR_BIT * sizeof(struct in6_addr);
    return address;
}

static bool is_within(struct address address, struct address network, int64_t prefix)
{
    if (!address.bits || address.bits != network.bits || prefix < 0 || prefix > address.bits)
        return false;
    for (int bit = 0; bit < prefix; bit++)
        if ((address.bytes[bit / CHAR_BIT] ^ network.bytes[bit / CHAR_BIT]) &
            (0x80 >> bit % CHAR_BIT))
            return false;
    return true;
}

/* One entry of NO_PROXY: *, a network, or an address or a domain with an optional port. */
static bool exempts(struct arena *arena, const char *entry, struct endpoint server)
{
    struct address address = address_parse(server.host);
    struct endpoint pattern = endpoint_parse(arena, entry);
    size_t length = strcspn(entry, "/");
    int64_t prefix;

    if (streq(entry, "*"))
        return true;
    if (entry[length])
        return parse_integer(entry + length + 1, &prefix) &&
               is_within(address, address_parse(arena_strndup(arena, entry, length)), prefix);
    if (!*pattern.host || (*pattern.port && !streq(pattern.port, server.port)))
        return false;
    if (address.bits)
        return is_within(address, address_parse(pattern.host), address.bits);
    pattern.host += starts_with(pattern.host, "*.");
    return streq(server.host, pattern.host) ||
           ends_with(server.host, *pattern.host == '.' ? pattern.host
                                                       : arena_printf(arena, ".%s", pattern.host));
}

bool url_is_loopback(const char *url)
{
    struct arena scratch = { 0 };
    struct endpoint server = endpoint_parse(&scratch, url_authority(&scratch, url));
    bool loopback = streq(server.host, "localhost") || exempts(&scratch, "127.0.0.0/8", server) ||
                    exempts(&scratch, "::1", server);

    arena_release(&scratch);
    return loopback;
}

static const char *variable(struct arena *arena, const char *name)
{
    return text_or(getenv(name), text_or(getenv(lowered(arena, name)), ""));
}

static const char *from_environment(struct arena *arena, const char *url)
{
    bool secure = starts_with(url, "https://");
    struct endpoint server = endpoint_parse(arena, url_authority(arena, url));
    string_list entries = strings_split(arena, variable(arena, "NO_PROXY"), ',');

    server.port = text_or(server.port, secure ? "443" : "80");
    vec_each(entry, &entries)
        if (exempts(arena, trimmed(arena, *entry), server))
            return "";
    return url_is_loopback(url) ? "" : variable(arena, secure ? "HTTPS_PROXY" : "HTTP_PROXY");
}

const char *proxy_for(struct arena *arena, const char *server, const char *configured)
{
    const char *proxy = *configured ? configured : from_environment(arena, server);

    /* Behind `ssh -D`, only the far end may know the server's name. */
    return starts_with(proxy, "socks5:")
               ? arena_printf(arena, "socks5h%s", proxy + strlen("socks5"))
               : proxy;
}

const char *proxy_label(struct arena *arena, const char *proxy)
{
    /* libcurl would take part of a password with an unescaped "/" for the host. */
    const char *at = strrchr(proxy, '@');

    return text_or(url_authority(arena, at ? at + 1 : proxy), "(not a valid URL)");
}
