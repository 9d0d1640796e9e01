# Recorded from a live run, for --tier replay.
format: 1
runs:
  - target: reader
    backend: anthropic
    exchanges:
      - step: ask
        request:
          kind: main
          model: some-model
          system: Be brief.
          tools:
            - name: read_file
              description: Gives the text of a file.
              schema:
                type: object
          kept: 0
          messages:
            - role: user
              text: Read the note
        reply:
          thinking: I need the file.
          calls:
            - id: toolu_1
              tool: read_file
              input:
                path: note.txt
          usage:
            input: 30
            output: 7
            cacheRead: 0
      - step: ask
        request:
          kind: main
          kept: 1
          messages:
            - role: assistant
              text: ""
              calls:
                - id: toolu_1
                  tool: read_file
                  input:
                    path: note.txt
            - role: tool
              text: The word is ${tokens.word}.
              id: toolu_1
              isError: false
        reply:
          text: "It says: The word is ${tokens.word}."
          calls: []
          usage:
            input: 30
            output: 7
            cacheRead: 0
