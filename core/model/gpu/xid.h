/* What to do first about one of the errors that NVIDIA's driver reports, by its catalogue. */
#pragma once

/* From the mildest to the worst. */
enum xid_action {
    XID_NONE,
    XID_FOLLOWS_ANOTHER,
    XID_RESTART_APPLICATION,
    XID_INSPECT, /* also any that is not in the catalogue */
    XID_RESET_GPU,
    XID_REBOOT,
};

enum xid_action xid_action(int code);
/* A sentence without its full stop, such as "Reset the GPU". */
const char *xid_advice(int code);
