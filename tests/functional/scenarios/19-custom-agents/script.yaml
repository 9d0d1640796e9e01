kinds:
  reviewer: You review code for this project
  handyman: You do odd jobs for this project
  scribe: You take notes for this user
steps:
  alone:
    main:
      - text: There are four.
  types:
    main:
      - text: There are several.
  review:
    main:
      - calls:
          - id: reviewed
            tool: agent
            input: { type: reviewer, description: Review a file, prompt: "Review src/frontmatter.ts. ${tokens.task}" }
      - text: The review is in.
    reviewer:
      - calls: [{ id: source, tool: read_file, input: { file_path: src/frontmatter.ts } }]
      - text: It splits too eagerly. ${tokens.verdict}
  others:
    main:
      - calls: [{ tool: agent, input: { type: scribe, description: Take a note, prompt: Write note.txt. } }]
      - calls: [{ tool: agent, input: { type: handyman, description: An odd job, prompt: Say hello. } }]
      - text: Both are back.
    scribe:
      - calls: [{ tool: write_file, input: { file_path: note.txt, content: a note } }]
      - text: It is noted.
    handyman:
      - text: Hello.
  overreach:
    main:
      - calls: [{ tool: agent, input: { type: reviewer, description: Mend it, prompt: Write a patch. } }]
      - text: The reviewer has tried.
    reviewer:
      - calls: [{ tool: write_file, input: { file_path: by-reviewer.txt, content: a patch } }]
      - text: I tried to write.
