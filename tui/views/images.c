#include "tui/views/view.h"

static const struct action actions[] = {
    { "import", 'n', "image import", ACTION_DIALOG },
    { "edit", 'e', "image edit", ACTION_ROW | ACTION_DIALOG },
    { "toggle", 't', "image toggle", ACTION_MARKED },
    { "delete", CTRL_KEY('d'), "image delete", ACTION_MARKED },
    { "recommend", 'r', "image recommend", ACTION_ROW | ACTION_DIALOG },
    { "profile", 'p', "profile create --for-image", ACTION_ROW | ACTION_DIALOG },
    { "matrix", 'M', "compatibility" },
    { 0 },
};

const struct view_type images_view = {
    .name = "images",
    .alias = "is",
    .title = "Images",
    .tab = '3',
    .list = "image list",
    .detail = "image show",
    .actions = actions,
};
