replies:
  main:
    - text: I am a coding agent.
    - text: I can change code.
    - text: Hello once more.
    - text: Hello to you too.
