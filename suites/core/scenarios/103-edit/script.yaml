steps:
  work:
    main:
      - calls: [{ use: read, input: { path: run.sh } }, { use: read, input: { path: pair.txt } }]
      - calls: [{ use: edit, input: { path: run.sh, old: price=(1+2)*3, new: "price='$& $1 $$ \\1 €'" } }]
      - calls: [{ use: edit, input: { path: run.sh, old: size=small, new: size=large } }]
      - calls:
          - { use: edit, input: { path: pair.txt, old: left, new: port } }
          - { use: edit, input: { path: pair.txt, old: right, new: starboard } }
      - text: The script is changed.
