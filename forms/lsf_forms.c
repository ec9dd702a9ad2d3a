#include "forms/lsf_forms.h"

#include "forms/suggest.h"

/* clang-format off */
#define TREE_FIELDS(host_flags) \
    { "envdir", "Folder", "DIR", \
      "The folder of lsf.conf, or a copy of it (default: $LSF_ENVDIR)", FIELD_PATH }, \
    { "hosts", "Hosts", "A,B", "The LSF hosts that are Kubernetes nodes", \
      .flags = FIELD_REPEATED | (host_flags), PICK_NODES }, \
    { "sudoers", "lsf.sudoers", "FILE", \
      "The sudoers file (default: /etc/lsf.sudoers, unless the folder is a copy)", FIELD_PATH }, \
    { "cluster", "Cluster", "NAME", "Which LSF cluster, if the tree holds several" }
/* clang-format on */

const struct field lsf_check_form[] = { TREE_FIELDS(0), { 0 } };

const struct field lsf_install_form[] = {
    TREE_FIELDS(FIELD_REQUIRED),
    { "template", "Pod template", "FILE",
      "LSF's example-template.yaml, if it is not found in LSF_TOP", FIELD_PATH },
    { 0 },
};
