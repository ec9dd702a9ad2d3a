format: 1
description: Blue and orange in place of green and red, for a dark background
roles:
  text: default
  muted: 246
  heading: bold
  accent: 153
  good: 75
  warning: 229
  error: 214 bold
  added: 75
  removed: 214
  meter: 75
  yaml-key: 153
  border: 242
  brand: 16 on 75 bold
  active-tab: 153 bold underline
  selected: 231 on 24
  input: 231 on 237
  match: 16 on 229
