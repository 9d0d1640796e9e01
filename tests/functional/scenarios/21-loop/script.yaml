steps:
  once:
    main:
      - calls: [{ id: readme, tool: read_file, input: { file_path: README.md } }]
      - text: That is the title.
  paced:
    main:
      - calls: [{ id: distant, tool: schedule_wakeup, input: { delaySeconds: 90000, reason: No hurry, prompt: Later } }]
      - calls:
          - id: wakeup
            tool: schedule_wakeup
            input: { delaySeconds: 5, reason: The build is running, prompt: "Watch it again (${tokens.next})" }
      - text: I will look again.
  woken:
    main:
      - text: The build is done.
  dozing:
    main:
      - calls: [{ tool: schedule_wakeup, input: { delaySeconds: 600, reason: It is slow, prompt: Watch it again } }]
      - text: I will look later.
  after:
    main:
      - calls: [{ id: stray, tool: schedule_wakeup, input: { delaySeconds: 60, reason: No loop, prompt: Wake up } }]
      - text: Nothing is.
replies:
  main:
    - { text: There is nothing new., standing: true, when: { lacks: Read out the title } }
    - { text: I have looked., standing: true, when: { matches: Look again } }
