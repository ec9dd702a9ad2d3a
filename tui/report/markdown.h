/* A page as GitHub's and GitLab's Markdown, for a pull request. */
#pragma once

#include "tui/report/page.h"

/* No text of the page becomes markup, a link or a mention. It ends with an empty line, or is "". */
const char *markdown_text(struct arena *arena, const struct page *page);
