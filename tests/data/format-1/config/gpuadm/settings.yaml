format: 1
theme: mine
symbols: ascii
mouse: true
view: nodes
keys:
  table: {down: none, up: none, top: none, bottom: none, page-down: none, page-up: none,
    detail-down: none, detail-up: none, open: none, describe: none, yaml: none, fix: none,
    filter: none, next-match: none, previous-match: none, sort-next: none, sort-previous: none,
    sort-invert: none, faults: none, mark: none, reload: none, back: none}
  global: {command: none, help: none, next-tab: none, previous-tab: none, quit: none}
  always: {redraw: none, interrupt: none}
  dialog: {submit: none, next: none, previous: none, pick-next: none, pick-previous: none,
    cancel: none}
  review: {commit: none, allow: none, down: none, up: none, page-down: none, page-up: none,
    back: none}
  editor: {save: none, find: none, find-next: none, undo: none, external: none, down: none,
    up: none, page-down: none, page-up: none, back: none}
  prompt: {run: none, complete: none, earlier: none, later: none, cancel: none}
  tabs: {profiles: none, tolerations: none, images: none, runtimes: none, troubleshoot: none,
    nodes: none, queues: none, simulate: none, history: none, compatibility: none, workloads: none,
    pods: none, events: none, replay: none, lsf: none, determined: none}
  profiles: {new: none, edit: none, toggle: none, delete: none, tolerate: none, copy: none,
    simulate: none, detect: none, migrate: none, move: none, matrix: none}
  tolerations: {new: none, edit: none, remove: none}
  images: {import: none, edit: none, toggle: none, delete: none, recommend: none, profile: none,
    matrix: none}
  runtimes: {add: none, edit: none, copy: none, toggle: none, delete: none, recommend: none,
    move: none, matrix: none}
  troubleshoot: {logs: none, options: none, events: none, fit: none, why: none, audit: none}
  nodes: {cordon: none, uncordon: none, taint: none, untaint: none, try-drain: none, try-add: none,
    top: none}
  queues: {quota: none, new: none, default: none, workloads: none, admit: none}
  simulate: {size: none, workload: none, drain: none, add-nodes: none, top: none}
  history: {undo: none}
  pods: {logs: none, previous: none, options: none}
  events: {warnings: none}
  replay: {scenario: none, all-policies: none, pooled-fit: none}
  lsf: {check: none, install: none, hosts: none}
  determined: {check: none, simulate: none, pools: none, add-pool: none, up: none, down: none}
