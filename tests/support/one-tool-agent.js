// The smallest agent: it answers the prompt in its arguments, with one tool, through a provider's official SDK.
import { readFileSync } from "node:fs";

const { AGENT_MODEL: model = "some-model", AGENT_RULE: rule = "Be brief.", AGENT_STREAM: stream } = process.env;
const system = `${rule}\nYou work in ${process.cwd()}. It is ${new Date().toISOString()}.`;
const tool = { name: "read_file", description: "Gives the text of a file." };
const schema = { type: "object", properties: { path: { type: "string" } }, required: ["path"] };
const messages = [{ role: "user", content: process.argv[2] }];
const read = ({ path }) => readFileSync(path, "utf8");

async function anthropicTurn() {
  const client = new (await import("@anthropic-ai/sdk")).default({ maxRetries: 1 });
  const body = { model, system, messages, max_tokens: 500, tools: [{ ...tool, input_schema: schema }] };
  const { content } = await (stream ? client.messages.stream(body).finalMessage() : client.messages.create(body));
  const calls = content.filter(({ type }) => type === "tool_use");
  if (calls.length === 0) return content.map(({ text }) => text ?? "").join("");
  const results = calls.map(({ id, input }) => ({ type: "tool_result", tool_use_id: id, content: read(input) }));
  messages.push({ role: "assistant", content }, { role: "user", content: results });
  return anthropicTurn();
}

async function openaiTurn() {
  const { completions } = new (await import("openai")).default({ maxRetries: 1 }).chat;
  const tools = [{ type: "function", function: { ...tool, parameters: schema } }];
  const body = { model, tools, messages: [{ role: "system", content: system }, ...messages] };
  const { choices } = await (stream ? completions.stream(body).finalChatCompletion() : completions.create(body));
  const { content, tool_calls } = choices[0].message;
  if (!tool_calls?.length) return content;
  messages.push({ role: "assistant", content, tool_calls });
  for (const call of tool_calls) {
    messages.push({ role: "tool", tool_call_id: call.id, content: read(JSON.parse(call.function.arguments)) });
  }
  return openaiTurn();
}

/** The provider keeps the conversation, so each request holds only what is new. */
async function responsesTurn(input = messages, previous_response_id = undefined) {
  const { responses } = new (await import("openai")).default({ maxRetries: 1 });
  const tools = [{ type: "function", ...tool, parameters: schema, strict: false }];
  const body = { model, tools, instructions: system, input, previous_response_id };
  const { id, output, output_text } = await (stream ? responses.stream(body).finalResponse() : responses.create(body));
  const results = output
    .filter(({ type }) => type === "function_call")
    .map((call) => ({ type: "function_call_output", call_id: call.call_id, output: read(JSON.parse(call.arguments)) }));
  return results.length ? responsesTurn(results, id) : output_text;
}

async function geminiTurn() {
  const tools = [{ functionDeclarations: [{ ...tool, parametersJsonSchema: schema }] }];
  const { chats } = new (await import("@google/genai")).GoogleGenAI({});
  const chat = chats.create({ model, config: { systemInstruction: system, tools } });
  for (let message = process.argv[2]; ; ) {
    const parts = [];
    for await (const chunk of stream ? await chat.sendMessageStream({ message }) : [chat.sendMessage({ message })]) {
      parts.push(...chunk.candidates[0].content.parts);
    }
    const calls = parts.flatMap(({ functionCall }) => functionCall ?? []);
    if (calls.length === 0) return parts.map(({ text, thought }) => (thought ? "" : text)).join("");
    message = calls.map(({ id, name, args }) => ({ functionResponse: { id, name, response: { output: read(args) } } }));
  }
}

const { OPENAI_API_KEY, GEMINI_API_KEY, ANTHROPIC_API_KEY, AGENT_BACKEND } = process.env;
const turns = { anthropic: anthropicTurn, openai: openaiTurn, "openai-responses": responsesTurn, gemini: geminiTurn };
// Only the length: redaction would hide whether this is the real key.
console.log(`key length ${(OPENAI_API_KEY ?? GEMINI_API_KEY ?? ANTHROPIC_API_KEY).length}`);
console.log(`answer: ${await turns[AGENT_BACKEND ?? (OPENAI_API_KEY ? "openai" : "anthropic")]()}`);
