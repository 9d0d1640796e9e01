steps:
  json:
    main:
      - calls: [{ id: page, tool: web_fetch, input: { url: "${steps.web.url}/json" } }]
      - text: I have the title.
  html:
    main:
      - calls: [{ id: markup, tool: web_fetch, input: { url: "${steps.web.url}/page" } }]
      - text: It is about lunch.
  edges:
    main:
      - calls:
          - { id: moved, tool: web_fetch, input: { url: "${steps.web.url}/moved?from=here&to=there" } }
          - { id: gone, tool: web_fetch, input: { url: "${steps.web.url}/gone" } }
          - { id: broken, tool: web_fetch, input: { url: "${steps.web.url}/broken" } }
          - { id: long, tool: web_fetch, input: { url: "${steps.web.url}/long" } }
          - { id: limited, tool: web_fetch, input: { url: "${steps.web.url}/long", max_length: 200 } }
      - text: Some of them failed.
