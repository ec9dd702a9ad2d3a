#include "tui/console/panels/external_editor.h"

#include "core/base/file.h"
#include "core/base/process.h"
#include "core/base/words.h"
#include "tui/console/screen.h"

#include <stdlib.h>
#include <unistd.h>

bool edit_elsewhere(struct arena *arena, struct buf *text, struct error *err)
{
    const char *line = text_or(getenv("VISUAL"), text_or(getenv("EDITOR"), "vi"));
    char *path = arena_printf(arena, "%s/gpuadm-XXXXXX.yaml", text_or(getenv("TMPDIR"), "/tmp"));
    struct process process = { .interactive = true };
    int file = mkstemps(path, (int)strlen(".yaml"));
    bool ok;

    if (file < 0)
        return file_failure(err, "create", path);
    close(file);
    ok = words_next(arena, &line, &process.argv, err) &&
         file_replace(path, buf_text(text), text->length, 0600, err);
    vec_push(arena, &process.argv, path);
    buf_truncate(text, 0);
    screen_lend(true);
    ok = ok && process_run(&process, err) &&
         (process.status == 0 ||
          fail(err, ERROR_IO, "%s ended with status %d, so the text is unchanged",
               process.argv.items[0], process.status)) &&
         file_read_text(path, text, err);
    screen_lend(false);
    unlink(path);
    return ok;
}
