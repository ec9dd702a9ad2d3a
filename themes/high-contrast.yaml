format: 1
description: Bright text on black
roles:
  text: 231 on 16
  muted: 252
  heading: bold
  accent: 123
  good: 120
  warning: 226
  error: 217 bold
  added: 120
  removed: 217
  meter: 123
  yaml-key: 123
  border: 231
  brand: 16 on 231 bold
  active-tab: 226 bold underline
  selected: 16 on 226
  input: 16 on 252
  match: 16 on 123
