steps:
  older:
    main:
      - text: Noted.
  tell:
    main:
      - calls: [{ id: manifest, tool: read_file, input: { file_path: package.json } }]
      - text: I have the version. ${tokens.firstAnswer}
  more:
    main:
      - text: A fine colour. ${tokens.lastAnswer}
  ask:
    main:
      - text: I know it.
  fresh:
    main:
      - text: I do not know.
