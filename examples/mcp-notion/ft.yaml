strict: true
servers:
  notion:
    # It is installed with ft's development dependencies. A server of your own starts from ${project}.
    command: [node, "${ft}/node_modules/@notionhq/notion-mcp-server/bin/cli.mjs"]
    env: { BASE_URL: "${steps.api.url}", NOTION_TOKEN: "${tokens.key}" }
    fakes:
      api:
        POST /v1/search: { json: { results: [{ id: "${tokens.page}" }], has_more: false } }
        GET /v1/pages/*: { json: { id: "${tokens.page}", url: "https://notion.test/${tokens.title}" } }
        POST /v1/pages: { json: { id: "${tokens.page}" } }
