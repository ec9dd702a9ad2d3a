#include "tui/console/widgets/mouse.h"

void hotspots_clear(struct hotspots *spots)
{
    arena_release(&spots->arena);
    *spots = (struct hotspots){ 0 };
}

static void add(struct hotspots *spots, struct hotspot spot)
{
    vec_push(&spots->arena, &spots->list, spot);
}

void on_click(struct hotspots *spots, struct rect area, key_handler *run, int argument)
{
    add(spots, (struct hotspot){ area, PRESS_CLICK, run, argument });
}

void on_wheel(struct hotspots *spots, struct rect area, key_handler *run, int rows)
{
    add(spots, (struct hotspot){ area, PRESS_WHEEL_DOWN, run, rows });
    add(spots, (struct hotspot){ area, PRESS_WHEEL_UP, run, -rows });
}

const struct hotspot *hotspot_at(const struct hotspots *spots, const struct key *key)
{
    const struct hotspot *found = NULL;

    vec_each(spot, &spots->list)
        if (spot->gesture == key->code && key->x >= spot->area.x &&
            key->x < spot->area.x + spot->area.width && key->y >= spot->area.y &&
            key->y < spot->area.y + spot->area.height)
            found = spot;
    return found;
}
