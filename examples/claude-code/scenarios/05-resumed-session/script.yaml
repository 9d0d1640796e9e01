replies:
  main:
    - { text: Noted., times: 3 }
