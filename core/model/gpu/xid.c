#include "core/model/gpu/xid.h"

#include "core/base/alloc.h"

static const struct {
    enum xid_action action;
    const char *advice;
    struct {
        int first, last; /* `last` is 0 for a single one */
    } codes[16];
} groups[] = {
    /* clang-format off */
    { XID_RESTART_APPLICATION, "Restart the application",
      { {8}, {11}, {13}, {25}, {31, 32}, {39, 41}, {60}, {68, 72}, {75, 77}, {80}, {82, 86},
        {88, 89}, {94}, {96, 105}, {126, 135}, {139} } },
    { XID_NONE, "Nothing needs doing",
      { {37, 38}, {43, 44}, {63}, {66, 67}, {92, 93}, {106, 107}, {121}, {137}, {141}, {152, 153},
        {157}, {160, 161} } },
    { XID_RESET_GPU, "Reset the GPU",
      { {46}, {48}, {62}, {64}, {95}, {109, 110}, {119, 120}, {136}, {140}, {143}, {155, 156},
        {158} } },
    { XID_REBOOT, "Reboot the node", { {79}, {151} } },
    { XID_INSPECT, "Check the card's power cable", { {54} } },
    { XID_INSPECT, "Check the card's NVLink connections", { {74}, {144, 150} } },
    { XID_FOLLOWS_ANOTHER, "Look in the kernel log for the Xid that came before it", { {45}, {154} } },
    { XID_INSPECT, "Read the kernel log, and run the vendor's diagnostics" },
    /* clang-format on */
};

static size_t group_of(int code)
{
    for (size_t group = 0; group < COUNT_OF(groups); group++)
        for (size_t i = 0; i < COUNT_OF(groups->codes) && groups[group].codes[i].first; i++)
            if (code == groups[group].codes[i].first ||
                (code > groups[group].codes[i].first && code <= groups[group].codes[i].last))
                return group;
    return COUNT_OF(groups) - 1;
}

enum xid_action xid_action(int code)
{
    return groups[group_of(code)].action;
}

const char *xid_advice(int code)
{
    return groups[group_of(code)].advice;
}
