# `make help` lists the targets.

MAKEFLAGS += --no-builtin-rules

VERSION := 0.1.0
PREFIX  ?= /usr/local
JOBS    ?= $(shell getconf _NPROCESSORS_ONLN)
# Sub-makes run after packages are installed, and in parallel unless the caller chose otherwise.
SUBMAKE  = $(MAKE) --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

LIBRARIES := ncursesw yaml-0.1 libcurl jansson libpcre2-8
WARNINGS  := -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wshadow -Wcast-qual \
             -Wwrite-strings -Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition \
             -Wformat=2 -Wundef -Wvla -Wno-missing-field-initializers
LANGUAGE  := -std=c11 -D_GNU_SOURCE -iquote . -DGPUADM_VERSION='"$(VERSION)"' \
             $(filter-out -D_XOPEN_SOURCE% -D_DEFAULT_SOURCE, \
               $(shell pkg-config --cflags $(LIBRARIES) libarchive 2>/dev/null))
CFLAGS    ?= -O2 -g
# FORTIFY needs the optimiser, and a packager's flags may bring their own level of it.
FORTIFY   := $(if $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS))$(filter -O0,$(CFLAGS)),, \
               -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
HARDENING := $(FORTIFY) -fPIE -fno-plt -fstack-protector-strong -fstack-clash-protection \
             $(if $(filter x86_64%,$(shell $(CC) -dumpmachine 2>/dev/null)),-fcf-protection)
HARD_LINK := -pie -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed
SANITIZE  := -O0 -g -fsanitize=address,undefined -fno-sanitize-recover=all -Werror
# At its usual 225,000 steps a function, the analyzer takes six times as long.
ANALYZER  := -Xclang -analyzer-config -Xclang max-nodes=30000
LIBS      := $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lm -pthread
TEST_LIBS := $(shell pkg-config --libs cmocka vterm libarchive 2>/dev/null) -lutil -lpthread

SOURCES   := $(sort $(shell find core forms tui -name '*.c'))
GENERATED := build/generated/demo_files.c build/generated/theme_files.c \
             build/generated/shell_files.c
LIBRARY   := $(filter-out tui/main.c,$(SOURCES)) $(GENERATED)
SUPPORT   := $(wildcard tests/support/*.c)
# Each of these is a program, the slowest first. `make test ONLY=cli/` runs those whose path
# holds that text.
TESTS     := $(wildcard $(foreach suite,cluster cli screen unit,tests/$(suite)/*.c))
CHOSEN    := $(foreach test,$(TESTS),$(if $(findstring $(or $(ONLY),tests/),$(test)),$(test)))
ARTIST    := build/checked/tests/screenshots/draw
WRITER    := build/checked/tests/manual/write
FUZZERS   := $(patsubst %.c,build/fuzz/%,$(wildcard tests/fuzz/*.c))
FUZZ_SECONDS ?= 180
C_FILES   := $(sort $(shell find core forms tui tests -name '*.[ch]'))
SCRIPTS    = $(shell grep -rlE '^.!/.*(ba)?sh$$' .build .ci tests tui) tui/commands/completion/bash.bash

# cmocka hands every test a state that ours do not need.
build/checked/tests/%.o build/lint/tests/%.ok: WARNINGS += -Wno-unused-parameter

# Leak checks and coverage need the handlers that this skips.
build/release/tui/main.o: LANGUAGE += -DGPUADM_QUICK_EXIT

release = $(patsubst %.c,build/release/%.o,$(1))
checked = $(patsubst %.c,build/checked/%.o,$(1))

.PHONY: all demo install uninstall dist deb test test-programs test-installs coverage bench lint \
        lint-all fuzz docs screenshots format clean help have-packages
.DELETE_ON_ERROR:
.SECONDARY:

all: build/gpuadm ## Build build/gpuadm

demo: ## Install what is missing, build, and open the console on the built-in cluster
	@.build/packages install build
	+@$(SUBMAKE) all
	build/gpuadm --demo

# Through the environment, any path arrives whole.
export PREFIX DESTDIR

install: ## Build, and install under DESTDIR and PREFIX, which is /usr/local
	+@$(SUBMAKE) all
	@.build/install add

uninstall: ## Remove what install put there
	@.build/install remove

dist: ## Pack the sources as build/gpuadm-VERSION.tar.gz
	@.build/dist gpuadm-$(VERSION)

deb: ## Pack the program as build/gpuadm_VERSION_ARCHITECTURE.deb
	@.build/packages install build deb
	+@$(SUBMAKE) all
	@.build/deb $(VERSION)

test: ## Install what is missing and run the tests, under ASan and UBSan
	@.build/packages install build test
	+@$(SUBMAKE) test-programs
	@tests/tools/run $(CHOSEN:%.c=build/checked/%)

test-programs: build/checked/gpuadm $(WRITER) $(CHOSEN:%.c=build/checked/%)

test-installs: ## Check the package, an install from a clone, and the tarball with clang
	@tests/tools/installs $(VERSION)

coverage: ## Report which lines of core/ and forms/ the tests run
	@.ci/coverage

bench: ## Measure speed and memory; ONLY=fit runs the benchmarks whose name holds that text
	@.build/packages install build test bench
	+@$(SUBMAKE) all $(patsubst tests/%.c,build/%,$(wildcard tests/bench/*.c))
	@tests/bench/run $(ONLY)

lint: ## Check layout, includes, scripts, warnings and clang-tidy's findings
	@.build/packages install build test lint
	@clang-format --dry-run --Werror $(C_FILES)
	shellcheck $(SCRIPTS)
	.ci/check-includes
	+@$(SUBMAKE) -k lint-all

lint-all: $(patsubst %.c,build/lint/%.ok,$(filter %.c,$(C_FILES)))

fuzz: ## Run libFuzzer on each parser, for FUZZ_SECONDS each
	@.build/packages install build fuzz
	+@$(SUBMAKE) all $(FUZZERS)
	tests/fuzz/run $(FUZZ_SECONDS) $(FUZZERS)

docs: ## Write the man page, the reference and the list of keys from the program's tables
	@.build/packages install build test
	+@$(SUBMAKE) $(WRITER)
	$(WRITER) docs

screenshots: ## Draw screenshots/ from the real program
	@.build/packages install build test
	+@$(SUBMAKE) build/checked/gpuadm $(ARTIST)
	$(ARTIST)

format: ## Lay out all C files
	@clang-format -i $(C_FILES)

clean: ## Remove everything that was built
	rm -rf build

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(firstword $(MAKEFILE_LIST)) | expand -t 16

have-packages:
	@CC='$(firstword $(CC))' .build/packages check build

build/gpuadm: $(call release,tui/main.c $(LIBRARY))
	@echo '  LD    $@'
	@$(CC) $(CFLAGS) $(HARD_LINK) $(LDFLAGS) -o $@ $^ $(LIBS)

build/bench/%: $(call release,tests/bench/%.c $(LIBRARY))
	@mkdir -p $(@D)
	@$(CC) $(CFLAGS) -pie $(LDFLAGS) -o $@ $^ $(LIBS)

build/release/%.o: %.c Makefile | have-packages
	@echo '  CC    $<'
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(HARDENING) -ffile-prefix-map="$$PWD"=. \
	    $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

build/checked/%.o: %.c | have-packages
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(SANITIZE) -MMD -MP -c -o $@ $<

build/checked/all.a: $(call checked,$(LIBRARY) $(SUPPORT))
	@rm -f $@
	@$(AR) qcs $@ $^

build/checked/gpuadm: $(call checked,tui/main.c $(LIBRARY))
	@echo '  LD    $@'
	@$(CC) $(SANITIZE) -o $@ $^ $(LIBS)

$(TESTS:%.c=build/checked/%) $(ARTIST) $(WRITER): %: %.o build/checked/all.a
	@$(CC) $(SANITIZE) -o $@ $^ $(LIBS) $(TEST_LIBS)

build/fuzz/%.o: %.c | have-packages
	@mkdir -p $(@D)
	@clang $(LANGUAGE) $(SANITIZE) -O1 -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZERS): %: %.o $(patsubst %.c,build/fuzz/%.o,$(LIBRARY))
	@clang $(SANITIZE) -fsanitize=fuzzer -o $@ $^ $(LIBS)

build/lint/%.ok: %.c .clang-tidy | have-packages
	@echo '  TIDY  $<'
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(HARDENING) -O2 -Werror -MMD -MP -MT $@ -MF $(@:.ok=.d) -S -o /dev/null $<
	@clang-tidy --quiet $< -- $(LANGUAGE) $(WARNINGS) $(ANALYZER) 2>/dev/null
	@touch $@

# The folders are prerequisites too, so that removing a file is noticed.
build/generated/demo_files.c: core/source/demo $(sort $(wildcard core/source/demo/*.yaml))
build/generated/theme_files.c: themes/ $(sort $(wildcard themes/*.yaml))
build/generated/shell_files.c: $(addprefix tui/commands/completion/,bash.bash zsh.zsh fish.fish)
$(GENERATED): .build/embed
	@mkdir -p $(@D)
	@.build/embed $(basename $(@F)) $(filter %.yaml %sh,$^) >$@

-include $(shell find $(addprefix build/,release checked fuzz lint) -name '*.d' 2>/dev/null)
