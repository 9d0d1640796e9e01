steps:
  regex:
    main:
      - calls: [{ id: imports, tool: grep_search, input: { pattern: import.*chalk, path: src } }]
      - text: I found the imports.
  filtered:
    main:
      - calls:
          - { id: typed, tool: grep_search, input: { pattern: export function, path: src, include: "*.ts" } }
          - { id: scripts, tool: grep_search, input: { pattern: export function, include: "*.js" } }
          - { id: unfiltered, tool: grep_search, input: { pattern: export function, path: src } }
      - text: I found the functions.
  project:
    main:
      - calls: [{ id: everywhere, tool: grep_search, input: { pattern: DANGEROUS_PATTERNS } }]
      - text: I found the definition.
  edges:
    main:
      - calls:
          - { id: nothing, tool: grep_search, input: { pattern: no such words } }
          - { id: partial, tool: grep_search, input: { pattern: GEROUS_PAT, path: docs } }
          - { id: dashes, tool: grep_search, input: { pattern: --force, path: docs } }
          - { id: quoted, tool: grep_search, input: { pattern: 'say "it''s [$]HOME', path: docs } }
          - { id: anchored, tool: grep_search, input: { pattern: "^row some [0-9]$", path: docs } }
          - { id: many, tool: grep_search, input: { pattern: row some, path: docs } }
          - { id: tooMany, tool: grep_search, input: { pattern: ^row, path: docs } }
      - text: That was all of them.
