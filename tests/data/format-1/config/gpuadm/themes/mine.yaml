format: 1
description: Dark text on white
roles:
  text: 235 on 231
  muted: 241
  heading: bold
  accent: 25
  good: 22
  warning: 94
  error: 124 bold
  added: 22
  removed: 124
  meter: 23
  yaml-key: 25
  border: 243
  brand: 231 on 25 bold
  active-tab: 25 bold underline
  selected: 16 on 153
  input: 16 on 254
  match: 16 on 222
