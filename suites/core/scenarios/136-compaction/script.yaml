# An agent may compact as soon as the context is full, or only at the next message.
steps:
  first:
    main: [{ text: "An early remark: ${tokens.early}." }]
  second:
    main:
      - calls:
          - { use: shell, input: { command: head -n 700 rows.txt } }
          - { use: shell, input: { command: head -n 699 rows.txt } }
          - { use: shell, input: { command: head -n 698 rows.txt } }
          - { use: shell, input: { command: head -n 697 rows.txt } }
      - text: Those were the rows.
  full:
    main:
      - { calls: [{ use: shell, input: { command: wc -l rows.txt } }], usage: { input: 990000 } }
      - { when: { lacks: "${tokens.summary}" }, text: Hardly any., usage: { input: 990000 }, optional: true }
      - { text: There is now., optional: true }
  after:
    main:
      - when: { matches: "${tokens.summary}", lacks: "${tokens.early}" }
        calls: [{ id: compacted, use: shell, input: { command: head -n 1 rows.txt } }]
        expect: { matches: "${tokens.new}" }
        optional: true
      - text: I have noted it.
replies:
  compaction:
    - text: <summary><state_snapshot>We listed rows. ${tokens.summary}</state_snapshot></summary>
      # Some agents work out from this how much the summary has saved.
      usage: { input: 990000 }
      standing: true
