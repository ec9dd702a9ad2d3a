format: 1
description: No colours at all
roles:
  text: default
  muted: default
  heading: bold
  accent: default
  good: default
  warning: bold
  error: bold
  added: bold
  removed: default
  meter: default
  yaml-key: default
  border: default
  brand: reverse bold
  active-tab: bold underline
  selected: reverse
  input: underline
  match: reverse
