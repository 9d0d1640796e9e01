# Recorded from a live run, for --tier replay.
format: 2
runs:
  - target: reader
    backend: anthropic
    exchanges:
      - step: ask
        request:
          kind: main
          backend: anthropic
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
        response:
          id: msg_1
          type: message
          role: assistant
          model: some-model
          content:
            - type: thinking
              thinking: I need the file.
              signature: c2lnbmF0dXJl
            - type: tool_use
              id: toolu_1
              name: read_file
              input:
                path: note.txt
          stop_reason: tool_use
          stop_sequence: null
          usage:
            input_tokens: 30
            output_tokens: 7
            cache_creation_input_tokens: 4
            cache_read_input_tokens: 0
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
              signatures: 1
              thinking: true
            - role: tool
              text: The word is ${tokens.word}.
              id: toolu_1
              isError: false
        response:
          id: msg_3
          type: message
          role: assistant
          model: some-model
          content:
            - type: text
              text: "It says: The word is ${tokens.word}."
          stop_reason: max_tokens
          stop_sequence: null
          usage:
            input_tokens: 30
            output_tokens: 7
            cache_creation_input_tokens: 4
            cache_read_input_tokens: 0
