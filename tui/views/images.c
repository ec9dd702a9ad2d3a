#include "tui/views/view.h"

static const struct action actions[] = {
    { "import", 'n', "image import", ACTION_DIALOG },
    { "edit", 'e', "image edit", ACTION_ROW | ACTION_DIALOG },
    { "toggle", 't', "image toggle", ACTION_MARKED },
    { "delete", CTRL_KEY('d'), "image delete", ACTION_MARKED,
      "Delete the image, or those that are marked" },
    { "recommend", 'r', "image recommend", ACTION_ROW | ACTION_DIALOG },
    { "profile", 'p', "profile create --for-image", ACTION_ROW | ACTION_DIALOG,
      "Create a profile for what the image recommends" },
    { "matrix", 'M', "compatibility" },
    { 0 },
};

const struct view_type images_view = {
    .name = "images",
    .alias = "is",
    .title = "Images",
    .summary = "Notebook images",
    .kinds = "ImageStream",
    .needs = "OpenShift",
    .tab = '3',
    .list = "image list",
    .detail = "image show",
    .actions = actions,
};
