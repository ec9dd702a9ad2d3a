format: 1
description: For terminals with a dark background, which it keeps
roles:
  text: default
  muted: 246
  heading: bold
  accent: 75
  good: 114
  warning: 221
  error: 210 bold
  added: 114
  removed: 210
  meter: 80
  yaml-key: 75
  border: 242
  brand: 16 on 75 bold
  active-tab: 75 bold underline
  selected: 231 on 24
  input: 231 on 237
  match: 16 on 221
